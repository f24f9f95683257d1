import { expect, test, vi } from 'vitest'
import { createUserMessage, textOf } from '#sdk'
import { logged, startKernel, type TestKernel } from '#test/kernel.ts'
import type { SceneOptions } from '#test/scene.ts'
import { calling, failing, FOREVER } from '#test/script.ts'

const PASSAGE = { before: 'one ', text: 'two', after: ' three' }
const replacing = (replacement: unknown) => calling('replace_selection', { replacement })
const start = (options: SceneOptions = {}) =>
  startKernel({ profile: 'app', files: { 'a.txt': 'one two three' }, ...options })

function editorOn(kernel: TestKernel, path = 'a.txt') {
  const client = kernel.client()
  const place = { cwd: kernel.cwd, path }
  const seen = client.watch('selection.lock', place)
  return {
    client,
    place,
    seen,
    async begin(id = 'wish') {
      const input = { ...place, id, kind: 'text', selection: PASSAGE, wish: 'In figures' }
      return kernel.ctx.agents.get((await client.call('selection.begin', input)).sessionId)!
    },
    take: (id = 'wish') => client.call('selection.take', { ...place, id }),
    shows: (lock: object) => vi.waitFor(() => expect(seen.at(-1)?.lock).toMatchObject(lock), 10_000),
  }
}

test('the last staged replacement is committed when the turn succeeds, and one window gets it', async () => {
  const kernel = await start()
  const [first, second] = [editorOn(kernel), editorOn(kernel)]
  const end = Promise.withResolvers<void>()
  kernel.model.script(replacing('II'), replacing([{}]), replacing('2\r\n'), { text: 'Done.', hold: end.promise })
  const agent = await first.begin()

  await second.shows({ state: 'locked', staged: '2\n' })
  expect(await first.take()).toBe(false)
  await expect(second.begin('other')).rejects.toThrow('has work in hand')
  expect(kernel.model.requests[0].raw).toContain('<selection>two</selection>')
  expect(textOf(logged(agent, 'tool/result')[1].message.content)).toContain('Give a string')

  end.resolve()
  await first.shows({ state: 'committed', replacement: '2\n' })
  await agent.whenIdle()
  await expect(second.begin('other')).rejects.toThrow('still waiting')
  expect(await Promise.all([first.take(), second.take()])).toEqual([true, false])
  await vi.waitFor(() => expect(second.seen.at(-1)).toEqual({ sessionId: agent.id }))
})

test.for([
  ['failed', failing(401, 'Bad key')],
  ['failed', { text: 'And', finish: 'length' }],
  ['stopped', { text: 'And', hold: FOREVER }],
] as const)('what was staged is dropped when the turn has %s', async ([reason, reply]) => {
  const kernel = await start()
  const editor = editorOn(kernel)
  kernel.model.script(replacing('2'), reply)
  await editor.begin()
  if (reason === 'stopped') {
    await editor.shows({ staged: '2' })
    await editor.client.call('selection.stop', editor.place)
  }
  await editor.shows({ state: 'released', reason })
  expect(editor.seen.at(-1)!.lock).not.toHaveProperty('replacement')
})

test('the lock lifts at the time limit, and the turn ends with it', async () => {
  const kernel = await start({ patch: [{ id: 'selection-edits', config: { maxSeconds: 0.2 } }] })
  const editor = editorOn(kernel)
  kernel.model.otherwise({ text: 'Hm', hold: FOREVER })
  const agent = await editor.begin()
  await editor.shows({ state: 'released', reason: 'timeout' })
  expect(logged(agent, 'turn/end')).toMatchObject([{ reason: { kind: 'blocked' } }])
})

test.for([
  ['before its turn began', false],
  ['with a replacement staged', true],
] as const)('a lock that a dead process left %s lifts, and its wish is not taken up again', async ([, began]) => {
  const kernel = await start()
  const editor = editorOn(kernel)
  kernel.model.otherwise('Nothing to do.')
  const agent = await editor.begin()
  await editor.shows({ state: 'released', reason: 'unchanged' })
  editor.client.close()
  // The log as a process leaves it when it is killed.
  const { session } = agent
  session.append('selection/locked', { id: 'cut', path: 'a.txt', kind: 'text', selection: PASSAGE, wish: 'Lost wish' })
  const message = createUserMessage({ id: 'cut', content: 'Lost wish' })
  if (began) {
    session.append('turn/start', { turn: 2 })
    session.append('selection/staged', { replacement: '2' })
  } else session.append('inbox/add', { message, target: 'next-turn', wakes: true })
  await kernel.stop()

  const reopened = editorOn(await kernel.another({ profile: 'app' }))
  await reopened.shows({ id: 'cut', state: 'released', reason: 'interrupted' })
  expect((await reopened.begin('again')).id).toBe(agent.id)
  await reopened.shows({ id: 'again', reason: 'unchanged' })
  expect(kernel.model.requests.at(-1)!.raw).not.toContain('Lost wish')
})

test('only a document’s own session has the tool, and only under a lock does it stage', async () => {
  const kernel = await start()
  const editor = editorOn(kernel)
  kernel.model.script(calling('write', { file_path: 'a.txt', content: 'all mine' }), 'I could not.')
  const agent = await editor.begin()
  await agent.whenIdle()
  const fork = await kernel.ctx.agents.fork(agent.id, agent.session.events.length)
  const offered = [agent, fork, await kernel.agent()].map((each) =>
    kernel.ctx.tools.schemas(each).some(({ name }) => name === 'replace_selection'),
  )
  expect(offered).toEqual([true, false, false])
  expect(textOf(logged(agent, 'tool/result')[0].message.content)).toContain('read-only')
  expect((await kernel.call(agent, 'replace_selection', { replacement: '2' })).error?.message).toContain(
    'Nothing is locked',
  )
})

test('the editor learns that the agent waits for an approval', async () => {
  const kernel = await start()
  const editor = editorOn(kernel)
  const pending = editor.client.watch('approvals.pending', {})
  kernel.model.script(calling('read', { file_path: '../beside.txt' }), { text: 'Well', hold: FOREVER })
  await editor.begin()
  await editor.shows({ asking: [expect.any(String)] })
  await vi.waitFor(() => expect(pending.at(-1)).toHaveLength(1))
  await editor.client.call('approvals.answer', { id: pending.at(-1)![0].id, decision: { outcome: 'rejected' } })
  await editor.shows({ state: 'locked', asking: [] })
})

test('a session follows its renamed document, and a deleted one is replaced', async () => {
  const kernel = await start()
  kernel.model.otherwise('Fine.')
  const editor = editorOn(kernel)
  const agent = await editor.begin()
  await agent.whenIdle()
  await editor.client.call('files.move', { ...editor.place, to: 'b.txt' })
  const renamed = editorOn(kernel, 'b.txt')
  expect((await renamed.begin('second')).id).toBe(agent.id)
  await kernel.ctx.sessions.delete(agent.id)
  await vi.waitFor(() => expect(renamed.seen.at(-1)).toEqual({}))
  expect((await renamed.begin('third')).id).not.toBe(agent.id)
})

test('a file that the policy hides is not lent', async () => {
  const kernel = await start({ policy: "deny:\n  - { read: '**/a.txt', reason: Private }\n" })
  await expect(editorOn(kernel).begin()).rejects.toThrow('policy.yaml')
  expect(kernel.ctx.sessions.list()).toEqual([])
})

test('a wish can name the model that is to answer it', async () => {
  const kernel = await start({ models: [{}, { id: 'other' }] })
  const editor = editorOn(kernel)
  kernel.model.script('Fine.')
  const wish = { id: 'wish', kind: 'text', selection: PASSAGE, wish: 'In figures', model: 'scripted/other' }
  await editor.client.call('selection.begin', { ...editor.place, ...wish })
  await editor.shows({ reason: 'unchanged' })
  expect(kernel.model.requests[0].body.model).toBe('other')
})

test('a secret near the selection is masked, one inside it is refused, and no placeholder is staged', async () => {
  const before = 'API_KEY=planted-1-a8f3k2\nPORT='
  const kernel = await start({ files: { '.env': `${before}3000` } })
  const begin = (selection) =>
    kernel
      .client()
      .call('selection.begin', { cwd: kernel.cwd, path: '.env', id: 'a', kind: 'text', selection, wish: 'Up' })
  await expect(begin({ before: '', text: before, after: '3000' })).rejects.toThrow('has a secret')
  kernel.model.script(replacing('[secret:API_KEY]'), 'Done.')
  const agent = kernel.ctx.agents.get((await begin({ before, text: '3000', after: '' })).sessionId)!
  await agent.whenIdle()
  expect(kernel.model.requests[0].raw).toContain('<before>API_KEY=[secret:API_KEY]')
  expect(JSON.stringify(agent.session.events)).not.toContain('planted')
  expect(logged(agent, 'selection/staged')).toEqual([])
})
