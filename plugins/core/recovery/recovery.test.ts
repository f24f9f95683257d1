import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { createUserMessage, textOf } from '#sdk'
import { foldRows } from '#sdk/shared/rows'
import { logged, startKernel } from '#test/kernel.ts'
import { calling, FOREVER } from '#test/script.ts'

const DAY_MS = 86_400_000
const write = calling('write', { file_path: 'a.txt', content: 'new' })
const results = (agent) => logged(agent, 'tool/result').map(({ message }) => textOf(message.content))

/** A session whose log is the agent's, cut after an event as a kill would have left it. */
async function cutAfter(k, agent, type) {
  const events = agent.session.events.slice(0, agent.session.events.findLastIndex((event) => event.type === type) + 1)
  return k.ctx.agents.resume(k.ctx.sessions.create({ cwd: k.cwd, events }).id)
}

async function interrupted(reply, type, options = {}) {
  const k = await startKernel({ settings: { mode: 'full' }, ...options })
  k.model.script(reply)
  k.model.otherwise('Done')
  const first = await k.agent()
  const asked = k.answer('rejected')
  await k.turn(first, 'go')
  return { ...k, asked, reopen: () => cutAfter(k, first, type) }
}

async function resumed(agent) {
  agent.resume()
  await agent.whenIdle()
}

test.each([
  ['done', () => {}, 'afterwards: done'],
  ['unknown', (file) => writeFileSync(file, 'something else'), 'outcome unknown'],
  ['not-done', rmSync, 'not done'],
])('a write that was cut off is checked against the file: %s', async (outcome, arrange, told) => {
  const k = await interrupted(write, 'tool/start')
  arrange(join(k.cwd, 'a.txt'))
  const agent = await k.reopen()

  expect(logged(agent, 'recovery/report')).toEqual([
    { calls: [{ name: 'write', subject: join(k.cwd, 'a.txt'), outcome }] },
  ])
  expect(logged(agent, 'turn/end')).toEqual([{ turn: 1, reason: { kind: 'interrupted' } }])
  await resumed(agent)
  expect(k.model.requests.at(-1).raw).toContain(told)
  expect(logged(agent, 'tool/start')).toHaveLength(1)
})

test('a command that was cut off is reported as unknown, with its output, and is not run again', async () => {
  const k = await interrupted(calling('bash', { command: 'echo x >> count; echo partial; sleep 0.5' }), 'tool/output')
  const agent = await k.reopen()
  await resumed(agent)

  expect(results(agent)).toEqual([expect.stringMatching(/outcome unknown[^]*partial/)])
  expect(readFileSync(join(k.cwd, 'count'), 'utf8')).toBe('x\n')
})

test('a read that was cut off runs again', async () => {
  const k = await interrupted(calling('read', { file_path: 'a.txt' }), 'tool/start', { files: { 'a.txt': 'alpha' } })
  const agent = await k.reopen()
  expect(results(agent)).toEqual([])
  await resumed(agent)
  expect(results(agent)).toEqual([expect.stringContaining('alpha')])
})

test('a pending approval is asked again on Continue, before the model is', async () => {
  const k = await interrupted(write, 'approval/asked', { settings: { mode: 'ask' } })
  const agent = await k.reopen()
  expect(logged(agent, 'recovery/report')).toEqual([{ calls: [{ name: 'write', outcome: 'asking' }] }])

  const asked = k.answer('allowed-once')
  await resumed(agent)
  expect(asked).toHaveLength(1)
  expect(k.model.requests.at(-1).raw).toContain('Created a.txt')
})

test('a new message instead of Continue leaves the waiting call unrun', async () => {
  const k = await interrupted(write, 'approval/asked', { settings: { mode: 'ask' } })
  const agent = await k.reopen()
  k.answer('allowed-once')
  await k.turn(agent, 'forget that')
  expect(results(agent)).toEqual([expect.stringContaining('did not run')])
  expect(existsSync(join(k.cwd, 'a.txt'))).toBe(false)
})

test('partial text and queued messages are kept, and Continue finishes the one before it takes up the other', async () => {
  const k = await startKernel()
  k.model.script({ text: 'Half an answer', hold: FOREVER }, 'The rest', 'The queued one')
  const first = await k.agent()
  first.followup(createUserMessage({ content: 'go' }))
  await expect
    .poll(() =>
      logged(first, 'assistant/chunk')
        .map(({ chunk }) => chunk.text)
        .join(''),
    )
    .toBe('Half an answer')
  first.followup(createUserMessage({ content: 'then this' }))

  await resumed(await cutAfter(k, first, 'inbox/add'))
  const [, second, third] = k.model.requests.map(({ raw }) => raw)
  expect(second).toMatch(/Half an answer.*interrupted/)
  expect(second).not.toContain('then this')
  expect(third).toMatch(/The rest.*then this/)
})

test('a fork that ends in the middle of a step takes up none of its calls', async () => {
  const k = await interrupted(write, 'tool/call')
  const source = await k.reopen()
  const fork = await k.ctx.agents.fork(source.id, source.session.events.length)
  await resumed(fork)
  expect(logged(fork, 'tool/start')).toEqual([])
})

test.each([
  ['approval/asked', write],
  ['tool/start', write],
  ['tool/start', calling('read', { file_path: 'a.txt' })],
])('after a crash at %s, nothing counts the downtime or still waits for Continue', async (type, reply) => {
  const k = await startKernel({ profile: 'app', files: { 'b.txt': '' } })
  k.model.script(reply)
  k.model.otherwise('Done')
  k.answer('allowed-once')
  const first = await k.agent()
  await k.turn(first, 'go')
  const all = first.session.events
  const events = all
    .slice(0, all.findLastIndex((event) => event.type === type) + 1)
    .map((event) => ({ ...event, time: event.time - DAY_MS }))

  for (const goOn of [resumed, (agent) => k.turn(agent, 'forget that')]) {
    const agent = await k.ctx.agents.resume(k.ctx.sessions.create({ cwd: k.cwd, events }).id)
    const awaiting = () => k.ctx.sessionProjections.stateOf(agent.session, 'awaitingContinue')
    expect(awaiting()).toBe(agent.session.findLast('recovery/report').seq)
    await goOn(agent)
    expect(awaiting()).toBeNull()

    const rows = foldRows([], agent.session.events, { sessionId: agent.id, shownTypes: new Set() })
    expect(rows.find(({ call }) => call).call.durationMs ?? 0).toBeLessThan(DAY_MS)
    expect(k.ctx.usage.spent(agent.session).session.seconds * 1000).toBeLessThan(DAY_MS)
  }
})
