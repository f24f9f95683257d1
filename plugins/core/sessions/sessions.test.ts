import { readdirSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { createUserMessage, textOf } from '#sdk'
import { logged, startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'
import { LogReader } from './log-reader.ts'

const PROVIDERS = ['core/session-sqlite', 'core/session-memory']
const model = { kind: 'model', provider: 'scripted', model: 'model' }
const at = { turn: 1, step: 1 }

describe.each(PROVIDERS)('%s', (name) => {
  const start = () => startKernel({ patch: [{ id: 'session-persistence', name }] })

  test('a session whose first turn is stopped before it takes its request is titled too', async () => {
    const k = await startKernel()
    const agent = await k.agent()
    k.ctx.on('agent/pre-step', (_, next) => (agent.cancel(), next()))
    await k.turn(agent, '为什么失败了？')
    expect(agent.session.findLast('user/message')).toBeUndefined()
    expect(k.ctx.sessions.list()).toMatchObject([{ title: '为什么失败了？' }])
  })

  test('a session is titled by its first request, then renamed, archived and deleted', async () => {
    const k = await start()
    const client = k.client()
    k.model.script('好的')
    const agent = await k.agent()
    await k.turn(agent, '\n 修复 sum.js 里的  bug\nand more detail')
    expect(k.ctx.sessions.list()).toMatchObject([{ id: agent.id, cwd: k.cwd, title: '修复 sum.js 里的 bug' }])

    const sessionId = agent.id
    await client.call('sessions.rename', { sessionId, title: "'; DROP TABLE sessions; --" })
    await client.call('sessions.archive', { sessionId, archived: true })
    await expect(client.call('sessions.rename', { sessionId, title: ' ' })).rejects.toThrow('A title needs')
    expect(k.ctx.sessions.list()).toMatchObject([{ title: "'; DROP TABLE sessions; --", archived: true }])

    await client.call('sessions.delete', { sessionId })
    expect(k.ctx.sessions.list()).toEqual([])
    expect(() => k.ctx.sessions.open(sessionId)).toThrow('There is no session')
    expect(readdirSync(join(k.home, 'locks')).filter((file) => file.includes(sessionId))).toEqual([])
  })

  test('a log is read by range and from its end', async () => {
    const k = await start()
    const session = k.ctx.sessions.create({ cwd: k.cwd })
    for (let count = 0; count < 9; count++) session.append('todo/write', { todos: [] })
    const seqs = (range) => k.ctx.sessionPersistence.read(session.id, range).map(({ seq }) => seq)

    expect(seqs({ after: 7 })).toEqual([8, 9])
    expect(seqs({ last: 3 })).toEqual([7, 8, 9])
    expect(seqs({ before: 4, last: 2 })).toEqual([2, 3])
    expect(seqs({ before: 3, last: 50 })).toEqual([1, 2])
  })

  test('deleting a running session stops its turn first', async () => {
    const k = await start()
    k.model.script({ text: 'Thinking', hold: new Promise(() => {}) })
    const agent = await k.agent()
    agent.followup(createUserMessage({ content: 'go' }))
    await expect.poll(() => k.model.requests).toHaveLength(1)
    await k.ctx.sessions.delete(agent.id)
    expect([agent.status, k.ctx.agents.list(), k.ctx.sessions.list()]).toEqual(['idle', [], []])
  })
})

test('another kernel reads the same log, with unknown events and odd text kept', async () => {
  const k = await startKernel()
  k.model.script('Answer')
  const agent = await k.agent()
  agent.session.append('removed-plugin/note', { text: 'nul \0, half a pair \ud83d' })
  await k.turn(agent, 'Question')

  const session = (await k.another()).ctx.sessions.open(agent.id)
  expect(session.events).toEqual(agent.session.events)
  expect(session.deriveMessages()).toEqual(agent.session.deriveMessages())
})

test('a session has one writer at a time, and the next one catches up first', async () => {
  const k = await startKernel()
  const other = await k.another()
  const gate = Promise.withResolvers()
  k.model.script({ text: 'First answer', hold: gate.promise }, 'Second answer')
  const agent = await k.agent()
  agent.followup(createUserMessage({ content: 'one' }))
  await expect.poll(() => k.model.requests).toHaveLength(1)

  const twin = await other.ctx.agents.resume(agent.id)
  expect(() => twin.followup(createUserMessage({ content: 'two' }))).toThrow('Another Bridle process is running')
  await expect(other.ctx.sessions.delete(agent.id)).rejects.toMatchObject({ code: 'SESSION_BUSY' })
  gate.resolve()
  await agent.whenIdle()

  expect(await other.turn(twin, 'two')).toEqual({ kind: 'completed' })
  expect(k.model.requests[1].raw).toContain('First answer')
  await expect.poll(() => logged(agent, 'turn/end')).toHaveLength(2)
})

test.each([
  ["UPDATE events SET data = '{' WHERE seq = 2 AND session = 1", 'event 2 cannot be read'],
  ['DELETE FROM events WHERE seq = 2 AND session = 1', 'event 2 is missing'],
  ['UPDATE sessions SET version = 99 WHERE key = 1', 'A newer Bridle wrote'],
])('one unreadable session never blocks the rest: %s', async (damage, message) => {
  const k = await startKernel()
  k.model.otherwise('Answer')
  const [damaged, whole] = [await k.agent(), await k.agent()]
  for (const agent of [damaged, whole]) await k.turn(agent, 'go')
  k.ctx.database.connection.exec(damage)

  const { agents, sessions } = (await k.another()).ctx
  await expect(agents.resume(damaged.id)).rejects.toThrow(message)
  expect(agents.list()).toEqual([])
  expect(sessions.list()).toHaveLength(2)
  expect(sessions.open(whole.id).events).toEqual(whole.session.events)
  await sessions.delete(damaged.id)
  expect(sessions.list()).toHaveLength(1)
})

test('a damaged session keeps no other from following another process, being found or being moved', async () => {
  const k = await startKernel({ profile: 'app' })
  k.model.otherwise('Answer')
  const [damaged, whole] = [await k.agent(), await k.agent()]
  for (const agent of [damaged, whole]) await k.turn(agent, 'needle')
  const found = async () => (await k.client().call('search.sessions', { query: 'needle' })).map((hit) => hit.sessionId)
  expect(await found()).toHaveLength(2)

  const other = await k.another()
  other.ctx.database.connection.exec(`
    INSERT INTO events VALUES (1, ${damaged.session.length + 1}, 0, 'todo/write', '{');
    UPDATE events SET data = '{' WHERE session = 1 AND type = 'user/message'`)
  other.ctx.sessions.open(whole.id).append('todo/write', { todos: [] })
  await expect.poll(() => logged(whole, 'todo/write')).toHaveLength(1)
  expect(await found()).toEqual([whole.id])
  renameSync(k.cwd, `${k.cwd}-moved`)
  expect(await other.ctx.movedFolders.move(whole.id, `${k.cwd}-moved`)).toEqual([whole.id])
})

test.each(PROVIDERS)('a log that is longer than what memory keeps of it reads the same: %s', async (name) => {
  const k = await startKernel({ patch: [{ id: 'session-persistence', name }] })
  const eventAt = (seq) =>
    seq % 7 === 0
      ? { type: 'user/message', seq, time: 1, data: { message: createUserMessage({ content: `${seq}` }) } }
      : { type: 'step/start', seq, time: 1, data: { turn: 1, step: seq } }
  const all = Array.from({ length: 2600 }, (_, index) => eventAt(index + 1))
  all[0] = { ...all[0], type: 'session/title', data: { title: 'Long', by: 'user' } }
  const session = k.ctx.sessions.create({ cwd: k.cwd, events: all })
  const said = () => all.filter(({ type }) => type === 'user/message')

  for (let round = 0; round < 3; round++) {
    for (const [after, before] of [
      [0, 2],
      [499, 1502],
      [2000, 2601],
      [2599, 9000],
      [0, 9000],
      [9000, 9001],
    ])
      expect([...session.read({ after, before })]).toEqual(all.slice(after, before - 1))
    expect(session.ofType('user/message')).toEqual(said())
    for (const seq of [7, 1001, 2597])
      expect(session.findLast('user/message', undefined, seq + 7)).toEqual(all[seq - 1])
    expect(session.findLast('user/message', undefined, 7)).toBeUndefined()
    expect(session.deriveMessages()).toEqual(said().map(({ data }) => data.message))
    expect(k.ctx.sessionProjections.stateOf(session, 'progress').step).toBe(all.findLast(({ data }) => data.step).seq)
    const release = session.hold()
    for (let count = 0; count < 700; count++) {
      const { type, data } = eventAt(all.length + 1)
      all.push(session.append(type, data))
    }
    release()
  }
  expect(session.events).toEqual(all)
})

test('no built-in plugin loads the whole log to open a session, run a turn, undo it, fork or export', async () => {
  const k = await startKernel({ profile: 'app', settings: { mode: 'auto' } })
  const loads = vi.spyOn(LogReader.prototype, 'all')
  onTestFinished(() => loads.mockRestore())
  const client = k.client()
  const agent = await k.agent()
  const sessionId = agent.id
  client.watch('sessions.events', { sessionId, after: 0 })
  client.watch('usage.status', { sessionId })
  const changes = client.watch('changes.list', { sessionId, byTurn: true })
  k.model.script(calling('write', { file_path: 'a', content: 'a' }), calling('bash', { command: 'echo b > b' }), 'Done')
  await client.call('agent.send', { sessionId, id: 'one', text: 'go', delivery: 'followup' })
  await agent.whenIdle()
  await expect.poll(() => changes.at(-1)?.groups[0]?.files).toHaveLength(2)
  await k.ctx.checkpoints.revert(agent, { direction: 'undo', turn: 1 })
  await client.call('rewind.fork', { sessionId, messageId: 'one' })
  await client.call('transcripts.export', { sessionId })
  expect(loads).not.toHaveBeenCalled()
})

test('a database from a newer release is refused', async () => {
  const k = await startKernel()
  k.ctx.database.connection.exec("UPDATE migrations SET version = 99 WHERE owner = 'sessions'")
  await expect(k.another()).rejects.toThrow('A newer Bridle wrote')
})

test('a log cut after a call, or holding an empty answer, still gives a valid request', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  const { session } = agent
  const call = { type: 'tool-call', id: 'lost', name: 'bash', arguments: '{"command":"make"}' }
  session.append('turn/start', { turn: 1 })
  session.append('user/message', { message: createUserMessage({ content: 'build it' }) })
  session.append('assistant/message', { ...at, message: { id: 'a', role: 'assistant', content: [], source: model } })
  session.append('assistant/message', {
    ...at,
    message: { id: 'b', role: 'assistant', content: [call], source: model },
  })

  expect(textOf(session.deriveMessages().at(-1).content)).toContain('outcome is unknown')
  k.model.script('I will check')
  await k.turn(agent, 'and now?')
  const { messages } = k.model.requests[0].body
  expect(messages.filter(({ role }) => role === 'assistant')).toHaveLength(1)
  expect(messages.find(({ role }) => role === 'tool').content).toContain('did not run')
  expect(logged(agent, 'turn/end').map(({ reason }) => reason.kind)).toEqual(['interrupted', 'completed'])
})

test('replacing a span changes what the model sees and leaves the log whole', async () => {
  const k = await startKernel()
  const session = k.ctx.sessions.create({ cwd: k.cwd })
  for (const id of 'abcd') session.append('user/message', { message: createUserMessage({ id, content: id }) })
  session.append('context/replace', {
    spans: [{ first: 'b', last: 'c', message: createUserMessage({ content: 'b+c' }) }],
  })

  expect(session.deriveMessages().map(({ content }) => textOf(content))).toEqual(['a', 'b+c', 'd'])
  expect(session.events.filter(({ type }) => type === 'user/message')).toHaveLength(4)
})

test('a projection sees each event once, however late it is registered', async () => {
  const k = await startKernel()
  const session = k.ctx.sessions.create({ cwd: k.cwd })
  const seen = []
  session.append('todo/write', { todos: [] })
  const apply = (count, { seq }) => (seen.push(seq), count + 1)
  k.ctx.sessionProjections.register({ key: 'count', stateVersion: 1, init: () => 0, apply })

  expect(k.ctx.sessionProjections.stateOf(session, 'count')).toBe(1)
  session.append('todo/write', { todos: [] })
  expect(k.ctx.sessionProjections.stateOf(session, 'count')).toBe(2)
  expect(seen).toEqual([1, 2])
})
