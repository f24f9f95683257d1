import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createResultMessage, createUserMessage } from '../messages.ts'
import { foldRows } from './rows.ts'

const scope = { sessionId: 's', shownTypes: new Set(['request/retry']) }
const step = { turn: 1, step: 1 }

const log = (...events) => events.map(([type, data], index) => ({ type, data, seq: index + 1, time: index * 100 }))
const fold = (...events) => foldRows([], log(...events), scope)
const user = (content, source?) => ['user/message', { message: createUserMessage({ content, source }) }]
const chunk = (text, type = 'text-delta') => ['assistant/chunk', { ...step, chunk: { type, index: 0, text } }]
const answer = (...content) => ['assistant/message', { ...step, message: { content } }]
const call = (id, args = '{"path":"a"}') => ({ type: 'tool-call', id, name: 'read', arguments: args })
const result = (callId, isError, meta?) => [
  'tool/result',
  { callId, meta, message: createResultMessage(callId, [], isError) },
]
const end = (kind) => ['turn/end', { turn: 1, reason: { kind } }]

test('streamed pieces add up, and the whole message supersedes them', () => {
  const pieces = [chunk('hm', 'reasoning-delta'), chunk('He'), chunk('l')]
  expect(fold(...pieces)).toMatchObject([{ reasoning: 'hm', text: 'Hel', state: 'streaming' }])
  expect(fold(...pieces, answer({ type: 'text', text: 'Hello' }))).toMatchObject([{ text: 'Hello', state: 'final' }])
})

test('a new attempt voids the text of the failed one', () => {
  const rows = fold(chunk('bad'), ['request/retry', step], ['request/start', step], chunk('good'))
  expect(rows).toMatchObject([{ kind: 'event' }, { text: 'good' }])
})

test('live context, unknown events and a completed turn make no row', () => {
  expect(fold(user('date', { kind: 'plugin', plugin: 'clock' }), ['chess/move', {}], end('completed'))).toEqual([])
})

test('a call goes from waiting to done, timed from its start and not from its approval', () => {
  const events = [
    answer(call('c')),
    ['approval/asked', { callId: 'c' }],
    ['approval/decided', { callId: 'c', outcome: 'allowed-once' }],
    ['tool/start', { callId: 'c', arguments: { path: 'b' } }],
    ['tool/output', { callId: 'c', text: 'out' }],
    result('c', false),
  ]
  const states = events.map((_, index) => fold(...events.slice(0, index + 1))[0].call.state)
  expect(states).toEqual(['pending', 'asking', 'pending', 'running', 'running', 'done'])
  expect(fold(...events)[0].call).toMatchObject({ args: { path: 'b' }, output: 'out', durationMs: 200 })
})

test('denied, failed and unfinished calls are told apart', () => {
  const rows = fold(
    answer(call('a'), call('b'), call('c')),
    result('a', true, { denied: true }),
    result('b', true),
    end('interrupted'),
  )
  expect(rows.map((row) => row.call?.state ?? row.kind)).toEqual(['denied', 'failed', 'interrupted', 'ending'])
})

test.each(['{"path":', '[1]', 'null', ''])('the arguments %j count as none', (args) => {
  expect(fold(answer(call('c', args)))[0].call.args).toEqual({})
})

test('a stopped answer keeps what had arrived', () => {
  expect(fold(chunk('So far'), end('aborted'))).toMatchObject([
    { text: 'So far', state: 'partway' },
    { kind: 'ending' },
  ])
})

test('rows that an event leaves alone stay the same objects', () => {
  const before = fold(user('hi'), chunk('a'))
  expect(foldRows(before, log(chunk('b')), scope)[0]).toBe(before[0])
  expect(foldRows(before, log(['step/end', step]), scope)).toBe(before)
})

test('how events are batched makes no difference', async () => {
  const event = fc.constantFrom(user('hi'), chunk('a'), answer(call('c')), result('c', false), end('aborted'), [
    'request/start',
    step,
  ])
  await fc.assert(
    fc.property(fc.array(event, { maxLength: 20 }), (entries) => {
      const events = log(...entries)
      expect(events.reduce((rows, each) => foldRows(rows, [each], scope), [])).toEqual(foldRows([], events, scope))
    }),
    { seed: 3 },
  )
})

test("a program's calls are nested right under it, ahead of the answer's later calls", () => {
  const inner = (callId) => ['tool/code-dispatch', { parentCallId: 'p', callId, name: 'read', arguments: '{}' }]
  const events = [
    answer(call('p'), call('q')),
    inner('p.1'),
    ['tool/code-result', result('p.1', false)[1]],
    inner('p.2'),
  ]
  expect(fold(...events).map(({ call: { callId, state }, nested }) => [callId, state, nested])).toEqual([
    ['p', 'pending', undefined],
    ['p.1', 'done', true],
    ['p.2', 'pending', true],
    ['q', 'pending', undefined],
  ])
})

test('what is said of a call stands under it, and not under the later calls of its step', () => {
  const rows = fold(
    answer(call('a'), call('b')),
    ['request/retry', { callId: 'a' }],
    result('a', false),
    result('b', false),
  )
  expect(rows.map(({ key }) => key)).toEqual(['call:a', 'event:2', 'call:b'])
})

test('a call that asks for more while it runs goes on running, whatever the answer', () => {
  const asking = [answer(call('a')), ['tool/start', { callId: 'a' }], ['approval/asked', { callId: 'a' }]]
  expect(fold(...asking)).toMatchObject([{ call: { state: 'asking' } }])
  expect(fold(...asking, ['approval/decided', { callId: 'a', outcome: 'rejected' }])).toMatchObject([
    { call: { state: 'running' } },
  ])
})
