import { expect, test, vi } from 'vitest'
import { BridleError, textOf } from '#sdk'
import { createUiState } from '#sdk/ui'
import { blankPng } from '#test/images.ts'
import { failWhileRunning, logged, startKernel } from '#test/kernel.ts'
import { Drafts } from './drafts.ts'
import { createSender, createSettler } from './sender.ts'

async function setUp() {
  const k = await startKernel()
  k.model.otherwise('Scripted answer')
  const client = k.client()
  const report = failWhileRunning()
  const opened = []
  const openWindow = (kernel = k.windowClient()) =>
    new Drafts(
      createUiState(kernel, report),
      createSettler(kernel, (id) => opened.push(id)),
      report,
    )
  const stored = () => k.ctx.storage.open('ui-state').entries()
  return { k, client, drafts: openWindow(), openWindow, opened, stored, cwd: k.cwd }
}

const sent = (agent) => logged(agent, 'inbox/add').map(({ message }) => textOf(message.content))

test('two quick first messages make one session with the choices so far, and what is typed next moves to it', async () => {
  const { k, client, drafts, cwd } = await setUp()
  const send = createSender(client, drafts)
  const created = []
  drafts.of({ cwd }).setState({ text: 'one', choices: { preset: 'minimal' } })
  const first = send({ cwd }, 'followup', (id) => created.push(id))
  drafts.of({ cwd }).setState({ text: 'two' })
  const second = send({ cwd }, 'followup', (id) => created.push(id))
  drafts.of({ cwd }).setState({ text: 'thr' })
  await Promise.all([first, second])

  expect(created).toHaveLength(1)
  const agent = k.ctx.agents.get(created[0])
  expect(sent(agent)).toEqual(['one', 'two'])
  expect(k.ctx.sessionOptions.of(agent.session).preset).toBe('minimal')
  expect(drafts.of({ cwd, sessionId: agent.id }).getState().text).toBe('thr')
  expect(drafts.of({ cwd }).getState().text).toBe('')
  await agent.whenIdle()
})

test('a message whose receipt was lost comes back, and sending it again does not double it', async () => {
  const { k, client, drafts, cwd } = await setUp()
  const agent = await k.agent()
  const owner = { cwd, sessionId: agent.id }
  let losing = true
  async function call(name, input) {
    await client.call(name, input)
    if (losing) throw new BridleError('DISCONNECTED', 'Lost')
  }
  const send = createSender({ call }, drafts)
  drafts.of(owner).setState({ text: 'once' })
  await send(owner, 'followup', expect.unreachable)
  expect(drafts.of(owner).getState()).toMatchObject({ text: 'once', problem: 'Lost' })

  losing = false
  await send(owner, 'followup', expect.unreachable)
  expect(drafts.of(owner).getState().text).toBe('')
  expect(sent(agent)).toEqual(['once'])
  await agent.whenIdle()
})

test('forgetting a draft leaves none of its files in storage', async () => {
  const { drafts, stored, cwd } = await setUp()
  drafts.of({ cwd }).setState({ text: 'a', files: [{ id: 'f', name: 'a.txt', base64: 'YQ==' }] })
  await expect.poll(stored).toHaveLength(3)
  await drafts.saved({ cwd }).forget()
  await expect.poll(stored).toEqual([])
})

test('a first message that is refused leaves no session, and comes back with its choices', async () => {
  const { k, client, drafts, openWindow, cwd } = await setUp()
  const files = [{ id: 'f', name: 'torn.png', base64: blankPng(900, 900).subarray(0, 60).toString('base64') }]
  const written = { text: 'look', files, choices: { mode: 'read-only' } }
  drafts.of({ cwd }).setState(written)
  await createSender(client, drafts)({ cwd }, 'followup', expect.unreachable)
  expect(k.ctx.sessions.list()).toEqual([])
  expect(drafts.of({ cwd }).getState()).toMatchObject({ ...written, problem: expect.stringContaining('torn.png') })
  await drafts.saved({ cwd }).sendingSaved()
  const later = openWindow().of({ cwd })
  await expect.poll(later.getState).toMatchObject(written)
})

test('a session whose making was cut off from the window is deleted, and its message comes back', async () => {
  const { k, client, drafts, cwd } = await setUp()
  async function call(name, input) {
    await client.call(name, input)
    if (name === 'sessions.create') throw new BridleError('DISCONNECTED', 'Lost')
  }
  drafts.of({ cwd }).setState({ text: 'look' })
  await createSender({ call }, drafts)({ cwd }, 'followup', expect.unreachable)
  expect(drafts.of({ cwd }).getState()).toMatchObject({ text: 'look', problem: 'Lost' })
  await expect.poll(() => k.ctx.sessions.list()).toEqual([])
})

test('a new session cannot take the id of another', async () => {
  const { k, client, cwd } = await setUp()
  const { id } = await client.call('sessions.create', { cwd, choices: { mode: 'read-only' } })
  await expect(client.call('sessions.create', { id, cwd, choices: { mode: 'full' } })).rejects.toThrow(/UNIQUE/)
  expect(k.ctx.sessionOptions.of(k.ctx.sessions.open(id)).mode).toBe('read-only')
})

const file = (id) => ({ id, name: `${id}.txt`, base64: btoa(id) })

test.each([
  ['comes back if its session was not made', 'sessions.create', false],
  ['comes back, and leaves no session whose making went unanswered', 'sessions.create', true],
  ['comes back, and leaves no session', 'agent.send', false],
  ['stays sent if it had arrived', 'agent.send', true],
])('a first message whose window closed on the way %s', async (_, lastCall, isMade) => {
  const arrives = isMade && lastCall === 'agent.send'
  const { k, client, drafts, openWindow, opened, stored, cwd } = await setUp()
  const closed = Promise.withResolvers()
  async function call(name, input) {
    if (name !== lastCall) return client.call(name, input)
    if (isMade) await client.call(name, input)
    closed.resolve()
    return new Promise(() => {})
  }
  // A window's locks end with it.
  const locking = vi.spyOn(navigator.locks, 'request').mockResolvedValue(undefined)
  drafts.of({ cwd }).setState({ text: 'look', files: [file('a')] })
  void createSender({ call }, drafts)({ cwd }, 'followup', expect.unreachable)
  drafts.of({ cwd }).setState({ text: 'next' })
  await closed.promise
  locking.mockRestore()

  const later = openWindow().saved({ cwd })
  await later.sendingSaved()
  const expected = arrives ? { text: 'next', files: [] } : { text: 'look\nnext', files: [file('a')] }
  expect(later.draft.getState()).toMatchObject(expected)
  expect(k.ctx.sessions.list()).toHaveLength(arrives ? 1 : 0)
  expect(opened).toEqual(k.ctx.sessions.list().map(({ id }) => id))
  await expect.poll(() => stored().some(([key]) => key.endsWith(':a'))).toBe(!arrives)
  for (const agent of k.ctx.agents.list()) await agent.whenIdle()
})

test('a window that opens while another is sending leaves that message alone', async () => {
  const { k, client, drafts, openWindow, cwd } = await setUp()
  const [started, through] = [Promise.withResolvers(), Promise.withResolvers()]
  async function call(name, input) {
    if (name === 'agent.send') await (started.resolve(), through.promise)
    return client.call(name, input)
  }
  drafts.of({ cwd }).setState({ text: 'look', files: [file('a')] })
  const sending = createSender({ call }, drafts)({ cwd }, 'followup', () => {})
  await started.promise
  const second = openWindow().saved({ cwd })
  await expect.poll(async () => (await navigator.locks.query()).pending).toHaveLength(1)
  through.resolve()
  await Promise.all([sending, second.restored])
  expect(second.draft.getState()).toMatchObject({ text: '', files: [] })
  const [agent] = k.ctx.agents.list()
  expect(sent(agent)).toEqual([expect.stringContaining('look')])
  await agent.whenIdle()
})

test('what two windows type, attach and remove at the same moment all counts', async () => {
  const { drafts, openWindow, cwd } = await setUp()
  const both = [drafts, openWindow()].map((each) => each.saved({ cwd }))
  await Promise.all(both.map(({ restored }) => restored))
  const [one, two] = both.map(({ draft }) => draft)
  async function expectEverywhere(ids) {
    const shown = (draft) => () => [
      draft.getState().text,
      ...draft
        .getState()
        .files.map(({ id }) => id)
        .toSorted(),
    ]
    for (const draft of [one, two]) await expect.poll(shown(draft)).toEqual(['typed', ...ids])
    await expect.poll(shown(openWindow().of({ cwd }))).toEqual(['typed', ...ids])
  }
  one.setState({ files: [file('a')] })
  two.setState({ text: 'typed' })
  await expectEverywhere(['a'])
  one.setState(({ files }) => ({ files: [...files, file('b')] }))
  two.setState(({ files }) => ({ files: [...files, file('c')] }))
  await expectEverywhere(['a', 'b', 'c'])
  one.setState(({ files }) => ({ files: [...files, file('d')] }))
  two.setState({ files: [] })
  await expectEverywhere(['d'])
  one.setState(({ files }) => ({ files: [...files, file('a')] }))
  await expectEverywhere(['a', 'd'])
})

test('a draft that names its files beside its text opens whole, and a file that was never saved is named', async () => {
  const { k, drafts, openWindow, cwd } = await setUp()
  const storage = k.ctx.storage.open('ui-state')
  storage.set(`draft:${cwd}`, { text: 'old', choices: {}, fileIds: ['a'] })
  storage.set(`draft:${cwd}:a`, file('a'))
  await expect.poll(drafts.of({ cwd }).getState).toMatchObject({ text: 'old', files: [file('a')] })
  await expect.poll(() => storage.get(`draft:${cwd}:files`)).toMatchObject([{ id: 'a' }])

  storage.set('draft:other:files', [{ id: 'b', name: 'big.log', removed: false, changes: 0 }])
  storage.set('draft:other:reading', ['unread.pdf'])
  await expect
    .poll(openWindow().of({ cwd: 'other' }).getState)
    .toMatchObject({ problem: expect.stringMatching(/big\.log.*unread\.pdf/s) })
})
