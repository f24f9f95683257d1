import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'

const frame = (delta, finish_reason?) => `data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`
const events = (body) => ({ status: 200, headers: { 'content-type': 'text/event-stream' }, body })
const call = { index: 0, id: 'x', function: { name: 'read', arguments: '{"file_path":"note.txt"}' } }
const thought = (text, signature?) => ({ reasoning_details: [{ type: 'reasoning.text', text, signature }] })

test.each([
  ['in a field of its own', [{ reasoning: 'Look ' }, { reasoning: 'first.' }], { reasoning: 'Look first.' }],
  [
    'in signed details',
    [thought('Look '), thought('first.', 'signed')],
    { reasoning_details: [{ text: 'Look first.', signature: 'signed' }] },
  ],
  [
    'with an opaque record',
    [{ reasoning_text: 'Look.' }, { reasoning_opaque: 'sealed' }],
    { reasoning_text: 'Look.', reasoning_opaque: 'sealed' },
  ],
])('reasoning %s goes back as it came, beside empty content', async (_, deltas, fields) => {
  const k = await startKernel({ files: { 'note.txt': '四十二' } })
  const answer = deltas.map((delta) => frame(delta)).join('')
  k.model.script(events(answer + frame({ tool_calls: [call] }, 'tool_calls')), 'Done.')
  await k.turn(await k.agent(), 'go')

  expect(k.model.requests[1].body.messages.at(-2)).toMatchObject({ role: 'assistant', content: '', ...fields })
})

test.each([
  ['reasoning_content', { reasoning_content: 'Look.' }],
  ['[{"type":"reasoning.encrypted","data":"sealed"}]', { reasoning_details: [{ data: 'sealed' }] }],
  ['{"field":"reasoning_text","reasoning_opaque":"sealed"}', { reasoning_text: 'Look.', reasoning_opaque: 'sealed' }],
])('reasoning that a log holds with the signature %s goes back', async (signature, fields) => {
  const k = await startKernel()
  const agent = await k.agent()
  const replayState = { api: 'openai-completions', blocks: [{ signature }, {}] }
  const source = { kind: 'model', provider: 'scripted', model: 'model', replayState }
  const content = [
    { type: 'reasoning', text: 'Look.' },
    { type: 'text', text: 'Seen.' },
  ]
  agent.session.append('assistant/message', {
    turn: 0,
    step: 0,
    message: { id: 'a', role: 'assistant', content, source },
  })
  k.model.script('OK')
  await k.turn(agent, 'go')

  expect(k.model.requests[0].body.messages[1]).toMatchObject({ content: 'Seen.', ...fields })
})

test('Gemini’s signatures go back through a gateway, also after a restart, and to no other model', async () => {
  const k = await startKernel({ files: { 'note.txt': '四十二' } })
  const signed = (thought_signature) => ({ extra_content: { google: { thought_signature } } })
  k.model.script(
    events(frame({ tool_calls: [{ ...call, ...signed('on-call') }] }, 'stop')),
    events(frame({ content: 'Done.' }) + frame(signed('on-text'), 'stop')),
  )
  k.model.otherwise('OK')
  k.ctx.settings.set(['providers', 'scripted', 'models'], ['model', 'other'])
  const { id } = await k.agent().then(async (agent) => (await k.turn(agent, 'go'), agent))
  await k.stop()
  const later = await k.another()
  const agent = await later.ctx.agents.resume(id)
  await later.turn(agent, 'sure?')
  agent.session.append('session/choices', { model: 'scripted/other' })
  await later.turn(agent, 'and you?')

  const answers = k.model.requests[2].body.messages.filter(({ role }) => role === 'assistant')
  expect(answers).toMatchObject([{ tool_calls: [signed('on-call')] }, signed('on-text')])
  expect(k.model.requests[3].raw).not.toContain('thought_signature')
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
