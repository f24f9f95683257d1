import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=='
const file = (name, content) => ({ name, base64: Buffer.from(content).toString('base64') })

async function start() {
  const k = await startKernel()
  const client = k.client()
  const { id: sessionId } = await client.call('sessions.create', { cwd: k.cwd })
  const send = (more) =>
    client.call('agent.send', { sessionId, id: 'm1', text: 'hello', delivery: 'followup', ...more })
  k.model.otherwise('Answer')
  return { ...k, client, sessionId, send, agent: k.ctx.agents.get(sessionId) }
}

test('the feed of events has no gap and no repeat', async () => {
  const k = await start()
  await k.send()
  const page = await k.client.call('sessions.page', { sessionId: k.sessionId, limit: 100 })
  const batches = k.client.watch('sessions.events', { sessionId: k.sessionId, after: page.at(-1).seq })
  await k.send({ id: 'm2' })
  await k.agent.whenIdle()
  await expect.poll(() => [...page, ...batches.flat()]).toEqual(k.agent.session.events)
})

test('a seq that another process has just written is not past the end of the log', async () => {
  const k = await start()
  const session = (await k.another()).ctx.sessions.open(k.sessionId)
  const { seq } = session.append('file/seen', { path: 'a' })
  const batches = k.client.watch('sessions.events', { sessionId: k.sessionId, after: seq })
  await expect.poll(() => batches).not.toEqual([])
  const next = session.append('file/seen', { path: 'b' })
  await expect.poll(() => batches.flat()).toEqual([next])
})

test('a long way to catch up comes in small messages', async () => {
  const k = await start()
  const { session } = k.agent
  for (let count = 0; count < 30; count++) session.append('file/seen', { path: 'x'.repeat(10_000) })
  const batches = k.client.watch('sessions.events', { sessionId: k.sessionId, after: 0 })
  await expect.poll(() => batches.flat()).toEqual(session.events)
  expect(Math.max(...batches.map((batch) => JSON.stringify(batch).length))).toBeLessThan(70_000)
})

test('a submission that is sent again takes effect once', async () => {
  const k = await start()
  await Promise.all([k.send(), k.send()])
  await k.agent.whenIdle()
  await k.send()
  await k.agent.whenIdle()
  expect(logged(k.agent, 'turn/start')).toHaveLength(1)
})

test('a command that is sent again runs once, even after a restart', async () => {
  const k = await start()
  const command = { sessionId: k.sessionId, id: 'c1', text: '/plan off', delivery: 'followup' }
  await Promise.all([k.send(command), k.send(command), k.send({ ...command, id: 'c2' })])
  await expect.poll(() => logged(k.agent, 'command/end').length).toBeGreaterThan(1)
  await k.stop()
  const later = await k.another()
  await later.client().call('agent.send', command)
  expect(logged(later.ctx.agents.get(k.sessionId), 'command/start')).toHaveLength(2)
})

test('attached images and text reach the model, and go with their session', async () => {
  const k = await start()
  await k.send({ files: [{ name: 'shot.txt', base64: PNG }, file('笔记.md', '\ufeff周报')] })
  await k.agent.whenIdle()
  expect(k.model.requests[0].raw).toContain(`data:image/png;base64,${PNG}`)
  expect(k.model.requests[0].raw).toContain('\\n周报\\n')

  const { id } = logged(k.agent, 'inbox/add')[0].message.content[1].attachment
  expect(await k.client.call('attachments.read', { id })).toEqual({ base64: PNG })
  await k.client.call('sessions.delete', { sessionId: k.sessionId })
  await expect(k.client.call('attachments.read', { id })).rejects.toThrow('no longer stored')
})

test.each([
  [{ text: '  ' }, 'empty'],
  [{ text: 'x'.repeat(1_000_001) }, 'text: Too big'],
  [{ delivery: 'cancel' }, 'delivery: Invalid option'],
  [{ sessionId: 'nothing' }, 'There is no session'],
  [{ files: [file('big.log', Buffer.alloc(50 * 2 ** 20 + 1))] }, 'may have 50 MB together'],
  [{ files: [{ name: 'docs', entries: [{ path: '../a', base64: '' }] }] }, 'not a path inside the folder'],
])('a bad submission is refused with its cause and logs nothing (%#)', async (change, message) => {
  const k = await start()
  await expect(k.send(change)).rejects.toThrow(message)
  expect(k.agent.session.events).toEqual([])
})

test('a queued message can be withdrawn, or made to steer', async () => {
  const k = await start()
  const gate = Promise.withResolvers()
  k.model.script({ text: 'Working', hold: gate.promise })
  await k.send()
  await expect.poll(() => k.model.requests).toHaveLength(1)
  await k.send({ id: 'm2', text: 'forget me' })
  await k.send({ id: 'm3', text: 'urgent' })
  await k.client.call('agent.withdraw', { sessionId: k.sessionId, id: 'm2' })
  await k.client.call('agent.promote', { sessionId: k.sessionId, id: 'm3' })
  gate.resolve()
  await k.agent.whenIdle()

  expect(logged(k.agent, 'turn/start')).toHaveLength(1)
  expect(k.model.requests[1].raw).toContain('urgent')
  expect(k.model.requests[1].raw).not.toContain('forget me')
})

test('an unknown method is an error, not a hang', async () => {
  const k = await start()
  await expect(k.client.call('constructor', {})).rejects.toMatchObject({ code: 'NO_SUCH_METHOD' })
})
