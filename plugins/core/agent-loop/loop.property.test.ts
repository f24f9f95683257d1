import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createUserMessage, toolCallsOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { calling, failing, TOO_LONG } from '#test/script.ts'

const read = { name: 'read', args: { file_path: 'a.txt' } }
const REPLIES = {
  answer: { text: `An answer. ${'More of it. '.repeat(150)}`, reasoning: 'Hm.' },
  empty: { text: '' },
  reads: { calls: [read, read] },
  mixed: { text: 'Both.', calls: [{ name: 'write', args: { file_path: 'b.txt', content: 'b' } }, read] },
  malformed: calling('read', '{"file_path": '),
  outOfTokens: { text: 'Cut', calls: [read], finish: 'length' },
  longText: { text: 'Cut', finish: 'length' },
  brokenOff: { text: 'Bro', calls: [read], truncate: true },
  serverError: failing(500, 'Down'),
  wrongKey: failing(401, 'Wrong key'),
  tooLong: TOO_LONG,
}
const MOVES = {
  steer: (agent) => agent.steer(createUserMessage({ content: 'steer' })),
  followup: (agent) => agent.followup(createUserMessage({ content: 'followup' })),
  inject: (agent) => agent.inject(createUserMessage({ content: 'inject' })),
  cancel: (agent) => agent.cancel(),
  pause: (agent) => agent.pause(),
  mode: (agent) => agent.session.append('session/choices', { mode: 'auto' }),
  compact: (agent, ctx) => ctx.compaction.compact(agent, new AbortController().signal).catch(() => {}),
}

const run = fc.record({
  replies: fc.array(fc.constantFrom(...Object.keys(REPLIES)), { minLength: 4, maxLength: 12 }),
  moves: fc.array(fc.record({ seq: fc.integer({ min: 1, max: 70 }), move: fc.constantFrom(...Object.keys(MOVES)) }), {
    maxLength: 8,
    size: 'max',
  }),
})

test('whatever steers, cancels, fails or compacts, each request is the one that the log gives, and each call has one result', async () => {
  const k = await startKernel({
    files: { 'a.txt': 'a line of a file, forty characters long\n'.repeat(60) },
    patch: [{ id: 'retry', config: { maxAttempts: 2, baseDelayMs: 0 } }],
  })
  const reader = await k.another()
  k.answer('allowed-once')
  const met = new Set()

  async function check({ replies, moves }) {
    const script = replies.map((name) => REPLIES[name])
    k.model.otherwise(({ raw }) => (raw.includes('Write the complete notes') ? 'Notes' : (script.shift() ?? 'Done')))
    const agent = await k.agent()
    const sent = []
    const pending = []
    const stop = k.ctx.on('llm/stream', ({ signal: _, sessionId: __, ...request }, next) => {
      if (!request.purpose) sent.push(structuredClone(request))
      return next()
    })
    agent.ctx.on('session/event', (_, { seq }) => {
      for (const { move } of moves.filter((each) => each.seq === seq))
        pending.push(Promise.resolve().then(() => MOVES[move](agent, k.ctx)))
    })
    for (const text of ['one', 'two', 'three']) await k.turn(agent, text)
    while (pending.length > 0 || agent.status === 'running') await Promise.all([...pending.splice(0), agent.whenIdle()])
    stop()

    // Another kernel, which has nothing but the database.
    const session = reader.ctx.sessions.open(agent.id)
    const starts = session.events.filter(({ type }) => type === 'request/start')
    expect(starts.map(({ seq }) => session.deriveRequest(seq))).toEqual(sent)

    const calls = logged(agent, 'assistant/message').flatMap(({ message }) => toolCallsOf(message).map(({ id }) => id))
    expect(
      logged(agent, 'tool/result')
        .map(({ callId }) => callId)
        .sort(),
    ).toEqual(calls.sort())
    for (const { messages } of sent) {
      const expected = messages.flatMap((message) =>
        message.source.kind === 'tool' ? [] : [message.id, ...toolCallsOf(message).map(({ id }) => `result:${id}`)],
      )
      expect(messages.map(({ id }) => id)).toEqual(expected)
      expect(JSON.stringify(messages)).not.toContain('outcome is unknown')
    }
    expect(logged(agent, 'turn/end')).toHaveLength(logged(agent, 'turn/start').length)
    for (const { type, data } of session.events) met.add(data.reason?.kind ?? data.report?.kind ?? type)
  }

  await fc.assert(fc.asyncProperty(run, check), { seed: 20_261_225, numRuns: 40 })
  expect([...met]).toEqual(
    expect.arrayContaining(['aborted', 'blocked', 'error', 'max-tokens', 'trim', 'summary', 'request/retry']),
  )
}, 120_000)
