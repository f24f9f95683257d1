import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'

const A = '{"file_path":"a.txt"}'
const B = '{"file_path":"b.txt"}'

const piece = (index?: number, id?: string, name?: string, args?: unknown) => ({
  index,
  id,
  function: { name, arguments: args },
})
const _ = undefined

function stream(pieces: object[]) {
  const choices = [...pieces.map((each) => ({ delta: { tool_calls: [each] } })), { delta: {}, finish_reason: 'stop' }]
  const body = choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join('')
  return { status: 200, headers: { 'content-type': 'text/event-stream' }, body }
}

test.each(
  Object.entries({
    'one index for all': [piece(0, 'x', 'read', A), piece(0, 'y', 'read', ''), piece(0, _, _, B)],
    'no index': [piece(_, 'x', 'read', A.slice(0, 5)), piece(_, _, _, A.slice(5)), piece(_, 'y', 'read', B)],
    'no id': [piece(0, _, 'read', A), piece(1, _, 'read', B)],
    'no index and no id': [piece(_, _, 'read', A), piece(_, _, 'read', B)],
    'one id for all': [piece(0, 'x', 'read', A), piece(1, 'x', 'read', B)],
    'one id and one index for all': [piece(0, 'x', 'read', A), piece(0, 'x', 'read', B)],
    'interleaved pieces': [piece(_, 'x', 'read'), piece(_, 'y', 'read'), piece(_, 'x', _, A), piece(_, 'y', _, B)],
    'a new id and the name on every piece': [
      piece(0, 'p', 'read', ''),
      piece(0, 'q', 'read', A.slice(0, 5)),
      piece(0, 'r', 'read', A.slice(5)),
      piece(1, 's', 'read', B),
    ],
    'the name after the arguments': [piece(0, 'x', '', A), piece(0, '', 'read', ''), piece(1, 'y', 'read', B)],
    'arguments as an object': [piece(0, 'x', 'read', JSON.parse(A)), piece(1, 'y', 'read', JSON.parse(B))],
    'the whole call once more': [piece(0, 'x', 'read', A), piece(0, 'x', 'read', A), piece(1, 'y', 'read', B)],
    'malformed ids': [piece(0, 'a b\n', 'read', A), piece(1, '调用', 'read', B)],
  }),
)('calls streamed with %s come out whole and distinct', async (_name, pieces) => {
  const k = await startKernel({ files: { 'a.txt': 'apple', 'b.txt': 'banana' } })
  const agent = await k.agent()
  k.model.script(stream(pieces), stream(pieces), 'Done.')
  expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })

  const calls = logged(agent, 'tool/call')
  expect(calls.map((call) => call.name + call.arguments)).toEqual([A, B, A, B].map((args) => `read${args}`))
  expect(new Set(calls.map(({ callId }) => callId)).size).toBe(4)

  const { messages } = k.model.requests[2].body
  const sentIds = messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id)
  const results = messages.filter(({ role }) => role === 'tool')
  expect(new Set(sentIds.filter((id) => /^\w+$/.test(id))).size).toBe(4)
  expect(results.map((result) => result.tool_call_id)).toEqual(sentIds)
  expect(results.map(({ content }) => /apple|banana/.exec(content)?.[0])).toEqual([
    'apple',
    'banana',
    'apple',
    'banana',
  ])
})
