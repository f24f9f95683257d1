import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { PROTOCOLS } from './entry.ts'
import { splitThought, ThoughtStream } from './think-tags.ts'

test.each([
  ['\n<think>\nHm.\n</think>\n\nYes.', { reasoning: 'Hm.', text: 'Yes.' }],
  ['<think>a < b</think>Use `</think>`.', { reasoning: 'a < b', text: 'Use `</think>`.' }],
  ['<think>\n\n</think>\n\nYes.', { reasoning: '', text: 'Yes.' }],
  ['<think>\nIt never ends', { reasoning: 'It never ends', text: '' }],
  ['<think>never closed', { reasoning: 'never closed', text: '' }],
  ['The template opened it.\n</think>\n\nYes.', { reasoning: 'The template opened it.', text: 'Yes.' }],
  ['<think> is the tag that Qwen uses.', undefined],
  ['Qwen writes <think>this</think> first.', undefined],
  ['It ends with </think>\nas a rule.', undefined],
  ['Like so:\n```\n</think>\n```\nSee?', undefined],
  ['Like so:\n<think>\nHm\n</think>\nSee?', undefined],
  ['The tag is:\n</think>', undefined],
])('%j is split as %j', (text, thought) => {
  expect(splitThought(text, false)).toEqual(thought)
})

test('wherever a stream is cut, it shows the same reasoning and text, and no tag', async () => {
  const words = fc.array(fc.constantFrom('a', ' ', '\n', '<', '</th', '<think', '想')).map((parts) => parts.join(''))
  const property = fc.property(words, words, fc.integer({ min: 1, max: 9 }), (inner, after, size) => {
    const whole = ` <think>${inner}</think>${after}`
    const stream = new ThoughtStream()
    const pieces = []
    for (let at = 0; at < whole.length; at += size) pieces.push(stream.add(whole.slice(at, at + size)))
    expect(pieces.map(({ reasoning }) => reasoning).join('')).toBe(inner.trimStart())
    expect(pieces.map(({ text }) => text).join('')).toBe(after.trimStart())
  })
  await fc.assert(property, { seed: 7 })
})

test.each(PROTOCOLS)('on %s, reasoning in tags is reasoning, and goes back to its model as it came', async (api) => {
  const k = await startKernel({ files: { 'a.txt': 'a' } })
  k.ctx.settings.set(['providers', 'local'], {
    api,
    baseURL: k.model.urls[api],
    models: [{ id: 'm', contextWindow: 99_000 }],
  })
  const shown = { 'text-delta': '', 'reasoning-delta': '' }
  k.ctx.on('llm/stream', async function* (_, next) {
    for await (const chunk of next()) {
      if (chunk.type in shown) shown[chunk.type] += chunk.text
      yield chunk
    }
  })
  const call = { name: 'read', args: { file_path: 'a.txt' } }
  k.model.script({ text: '<think>Look first.</think> Reading.', calls: [call] }, 'Seen it.\n</think>\n\nIt is a.')
  const agent = await k.agent({ model: 'local/m' })
  await k.turn(agent, 'go')

  expect(logged(agent, 'assistant/message').map(({ message }) => message.content)).toMatchObject([
    [{ type: 'reasoning', text: 'Look first.' }, { type: 'text', text: 'Reading.' }, { type: 'tool-call' }],
    [
      { type: 'reasoning', text: 'Seen it.' },
      { type: 'text', text: 'It is a.' },
    ],
  ])
  expect(shown['reasoning-delta']).toBe('Look first.')
  expect(shown['text-delta']).toMatch(/^Reading\./)
  expect(k.model.requests[1].raw).toContain('<think>\\nLook first.\\n</think>')
})
