import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'

const frame = (delta, finish_reason?) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`
const events = (body) => ({ status: 200, headers: { 'content-type': 'text/event-stream' }, body })
const call = { index: 0, id: 'x', function: { name: 'read', arguments: '{"file_path":"note.txt"}' } }
const thought = (text, signature?) => ({ reasoning_details: [{ type: 'reasoning.text', text, signature }] })

test.each([
  ['in a field of its own', [{ reasoning: 'Look ' }, { reasoning: 'first.' }], '"reasoning":"Look first."'],
  ['in signed details', [thought('Look '), thought('first.', 'signed')], '"text":"Look first.","signature":"signed"'],
  [
    'with an opaque record',
    [{ reasoning_text: 'Look.' }, { reasoning_opaque: 'sealed' }],
    '"reasoning_opaque":"sealed"',
  ],
])('with reasoning %s, a request is the same as pi-ai’s', async (_, deltas, proof) => {
  const k = await startKernel({ files: { 'note.txt': '四十二' } })
  // An id of the catalog goes through pi-ai.
  for (const id of ['plain', 'groq']) {
    const models = [{ id: 'm', reasoning: true, maxTokens: 4000 }]
    k.ctx.settings.set(['providers', id], { api: 'openai-completions', baseURL: k.model.url, models })
    const answer = [...deltas, { content: 'Reading.' }].map((delta) => frame(delta)).join('')
    k.model.script(events(answer + frame({ tool_calls: [call] }, 'tool_calls')), 'Done.')
    await k.turn(await k.agent({ model: `${id}/m`, reasoningEffort: 'max' }), 'go')
  }

  const [, ours, , theirs] = k.model.requests
  expect([ours, theirs].map(({ headers }) => 'x-stainless-lang' in headers)).toEqual([false, true])
  expect(ours.body).toEqual(theirs.body)
  expect(ours.raw).toContain(proof)
})

test('events may be cut anywhere, end their lines with CRLF, and lack the last blank line', async () => {
  const k = await startKernel()
  const bytes = Buffer.from((frame({ content: '四十二' }) + frame({}, 'stop')).replaceAll('\n', '\r\n').trimEnd())
  async function* pieces() {
    for (let at = 0; at < bytes.length; at += 4) yield await sleep(1, bytes.subarray(at, at + 4))
  }
  k.model.script(events(pieces()))
  const agent = await k.agent()

  expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
  expect(textOf(logged(agent, 'assistant/message')[0].message.content)).toBe('四十二')
})

test('a connection that is cut in mid-answer runs no call, and is tried again', async () => {
  const k = await startKernel({ patch: [{ id: 'retry', config: { baseDelayMs: 1 } }] })
  async function* cut() {
    yield frame({ tool_calls: [call] })
    await sleep(20)
    throw new Error('cut')
  }
  k.model.script(events(cut()), 'Whole.')
  const agent = await k.agent()

  expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
  expect(logged(agent, 'request/error')).toMatchObject([{ failure: { code: 'INCOMPLETE' } }])
  expect(logged(agent, 'tool/call')).toEqual([])
})

test('the output limit shrinks to what the window has left', async () => {
  const k = await startKernel({ patch: [{ id: 'compaction', disabled: true }] })
  k.ctx.settings.set(['providers', 'scripted', 'models'], [{ id: 'model', contextWindow: 32_000, maxTokens: 32_000 }])
  k.model.script('OK')
  await k.turn(await k.agent(), 'go')

  const { raw, body } = k.model.requests[0]
  expect(body.max_tokens).toBeGreaterThan(16_000)
  expect(body.max_tokens + raw.length / 4).toBeLessThan(32_000)
})
