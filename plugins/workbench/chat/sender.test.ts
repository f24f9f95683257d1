import { expect, test } from 'vitest'
import { BridleError, textOf } from '#sdk'
import { createUiState } from '#sdk/ui'
import { blankPng } from '#test/images.ts'
import { logged, startKernel } from '#test/kernel.ts'
import { Drafts } from './drafts.ts'
import { createSender } from './sender.ts'

async function setUp() {
  const k = await startKernel()
  k.model.otherwise('Scripted answer')
  const client = k.client()
  const drafts = new Drafts(createUiState(k.windowClient(), expect.unreachable), expect.unreachable)
  return { k, client, drafts, cwd: k.cwd }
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
  const { k, drafts, cwd } = await setUp()
  const stored = () => k.ctx.storage.open('ui-state').entries()
  drafts.of({ cwd }).setState({ text: 'a', files: [{ id: 'f', name: 'a.txt', base64: 'YQ==' }] })
  await expect.poll(stored).toHaveLength(2)
  await drafts.forget({ cwd })
  await expect.poll(stored).toEqual([])
})

test('a first message that is refused leaves no session, and comes back with its choices', async () => {
  const { k, client, drafts, cwd } = await setUp()
  const files = [{ id: 'f', name: 'torn.png', base64: blankPng(900, 900).subarray(0, 60).toString('base64') }]
  const written = { text: 'look', files, choices: { mode: 'read-only' } }
  drafts.of({ cwd }).setState(written)
  await createSender(client, drafts)({ cwd }, 'followup', expect.unreachable)
  expect(k.ctx.sessions.list()).toEqual([])
  expect(drafts.of({ cwd }).getState()).toMatchObject({ ...written, problem: expect.stringContaining('torn.png') })
  await expect.poll(() => k.ctx.storage.open('ui-state').get(`draft:${cwd}`)).toMatchObject({ fileIds: ['f'] })
})
