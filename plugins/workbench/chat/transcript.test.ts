import { expect, onTestFinished, test } from 'vitest'
import { createUserMessage } from '#sdk'
import { createRpcClient } from '#sdk/shared/rpc-client'
import { startKernel, type TestKernel } from '#test/kernel.ts'
import { foldRows } from '#sdk/shared/rows'
import { prepareRestore } from '../../../src-main/home/restore.ts'
import { connectTo } from '../../../src-main/kernel/residence.ts'
import { createTranscript } from './transcript.ts'

async function follow(k: TestKernel, sessionId: string) {
  const { port1, port2 } = new MessageChannel()
  const channel = (port) => ({
    post: (message) => port.postMessage(message),
    listen: (receive) => port.on('message', receive),
  })
  const client = createRpcClient()
  onTestFinished(k.ctx.rpc.accept(channel(port1)))
  onTestFinished(() => port1.close())
  client.attach(channel(port2))
  const scope = { sessionId, shownTypes: new Set<string>() }
  const transcript = createTranscript(client, scope, setImmediate)
  transcript.follow()
  await expect.poll(() => transcript.state.getState().rows ?? transcript.state.getState().error).toBeDefined()
  return { ...transcript, client, scope, rows: () => transcript.state.getState().rows }
}

function addTurn(session, turn: number, pieces: number): void {
  const step = { turn, step: 1 }
  session.append('turn/start', { turn })
  session.append('step/start', step)
  session.append('user/message', { message: createUserMessage({ content: `Question ${turn}` }) })
  for (let piece = 0; piece < pieces; piece++)
    session.append('assistant/chunk', { ...step, chunk: { type: 'text-delta', index: 0, text: 'x' } })
  session.append('turn/end', { turn, reason: { kind: 'aborted', reason: { kind: 'user' } } })
}

test('paging back through a long log gives the rows of the whole, even across a step longer than a page', async () => {
  const k = await startKernel()
  const { session } = await k.agent()
  onTestFinished(session.hold())
  for (let turn = 1; turn <= 200; turn++) addTurn(session, turn, turn === 100 ? 1200 : 3)
  const { rows, loadEarlier, scope, state } = await follow(k, session.id)
  const tail = rows()
  expect(tail.length).toBeLessThan(300)

  for (let page = 0; page < 10; page++) await loadEarlier()
  expect(rows()).toEqual(foldRows([], session.events, scope))
  expect(rows()[state.getState().earlierRows]).toBe(tail[0])
})

test('the start of a long log shows before the pages between, and then the rows are those of the whole', async () => {
  const k = await startKernel()
  const { session } = await k.agent()
  onTestFinished(session.hold())
  for (let turn = 1; turn <= 400; turn++) addTurn(session, turn, 3)
  const { rows, loadStart, loadAll, scope, state } = await follow(k, session.id)
  const [tail, whole] = [rows(), foldRows([], session.events, scope)]
  await loadStart()
  expect([rows()[0], state.getState().gapAt]).toEqual([whole[0], tail[0].key])
  expect(rows().length).toBeLessThan(whole.length / 2)
  await loadAll()
  expect([rows(), state.getState().gapAt]).toEqual([whole, undefined])
})

test('a turn that comes later is followed', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  const { rows } = await follow(k, agent.id)
  k.model.script('Scripted answer')
  await k.turn(agent, 'hi')
  await expect.poll(rows).toMatchObject([{ kind: 'user' }, { text: 'Scripted answer', state: 'final' }])
})

test('after a restore it shows the log as it now is, and follows that', async () => {
  const k = await startKernel()
  const agent = await k.agent()
  k.model.script('Kept', 'Gone', 'New')
  await k.turn(agent, 'one')
  const { file } = await k.ctx.host.backUp(`${k.home}.tar.gz`)
  await k.turn(agent, 'two')
  const { client, rows } = await follow(k, agent.id)
  const answers = () => rows()?.flatMap((row) => (row.kind === 'answer' ? row.text : []))
  client.detach()
  await k.stop()

  await prepareRestore(k.home, file)
  const later = await k.another()
  connectTo(later.ctx.rpc, client)
  await expect.poll(answers).toEqual(['Kept'])
  await later.turn(await later.ctx.agents.resume(agent.id), 'three')
  await expect.poll(answers).toEqual(['Kept', 'New'])
})

test('a session that does not exist says so', async () => {
  const { state } = await follow(await startKernel(), 'missing')
  expect(state.getState().error).toContain('missing')
})
