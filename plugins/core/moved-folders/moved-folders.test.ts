import { existsSync, mkdirSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { calling } from '#test/script.ts'

const write = (name) => calling('write', { file_path: name, content: 'x' })

test('a folder that moves in mid-turn is not made again, and its sessions go on, and undo, in the new place', async () => {
  const k = await startKernel({ settings: { mode: 'auto' }, files: { 'app/keep.txt': '' } })
  const to = `${k.cwd}-新`
  const agent = await k.agent({ readOnly: [join(k.cwd, 'app')] })
  const below = await k.ctx.agents.create({ cwd: join(k.cwd, 'app') })
  const gone = k.client().watch('sessions.goneFolders', {})
  k.model.script(write('before.txt'), () => (renameSync(k.cwd, to), write('src/a.txt')))

  expect(await k.turn(agent, 'go')).toMatchObject({ code: 'FOLDER_GONE', detail: { folder: k.cwd } })
  await expect(k.ctx.checkpoints.revert(agent, { direction: 'undo' })).rejects.toMatchObject({ code: 'FOLDER_GONE' })
  expect(existsSync(k.cwd)).toBe(false)
  expect(await k.turn(below, 'kept')).toMatchObject({ code: 'FOLDER_GONE' })
  await expect.poll(() => gone.at(-1)).toEqual([k.cwd, join(k.cwd, 'app')])

  // As the command line does, while the app is open.
  const other = await k.another()
  await expect(other.ctx.movedFolders.move(agent.id, `${to}-typo`)).rejects.toThrow('does not exist')
  expect(await other.ctx.movedFolders.move(agent.id, to)).toHaveLength(2)
  k.model.script(write('src/a.txt'), write('app/b.txt'), 'Done', 'Heard')
  for (const each of [agent, below]) {
    await k.client().call('agent.resume', { sessionId: each.id })
    await each.whenIdle()
    expect(logged(each, 'turn/end').at(-1).reason).toEqual({ kind: 'completed' })
  }
  expect(readFileSync(join(to, 'src/a.txt'), 'utf8')).toBe('x')
  expect([existsSync(k.cwd), existsSync(join(to, 'app/b.txt'))]).toEqual([false, false])
  expect(k.model.requests.at(-1).raw).toContain(`Workspace: ${join(to, 'app')}`)
  expect(k.model.requests.at(-1).raw).toContain('kept')
  await expect.poll(() => gone.at(-1)).toEqual([])

  await k.ctx.checkpoints.revert(agent, { direction: 'undo', turn: 1 })
  expect(existsSync(join(to, 'before.txt'))).toBe(false)
})

test('while the old folder exists only the named session moves, and a copied log moves nothing', async () => {
  const k = await startKernel()
  const to = `${k.cwd}-copy`
  mkdirSync(to)
  const [agent, stays] = [await k.agent(), await k.agent()]
  expect(await k.ctx.movedFolders.move(agent.id, to)).toEqual([agent.id])

  const { text } = await k.client().call('transcripts.export', { sessionId: agent.id })
  const file = { name: 'a.jsonl', base64: Buffer.from(text).toString('base64'), cwd: k.cwd }
  const ids = [agent.id, stays.id, await k.client().call('transcripts.import', file)]
  for (const { ctx } of [k, await k.another()])
    expect(ids.map((id) => ctx.sessions.open(id).header.cwd)).toEqual([to, k.cwd, k.cwd])
})

test('rules, notes, typed text, bots and rooms follow a folder that is gone, and a neighbour’s stay', async () => {
  const k = await startKernel({ profile: 'app' })
  const [client, agent, to] = [k.client(), await k.agent(), `${k.cwd}-新`]
  const grants = (cwd) => [{ kind: 'read', path: join(cwd, '.env') }]
  k.ctx.permissions.grant(agent, 'workspace', grants(k.cwd))
  k.ctx.permissions.grant(agent, 'session', [{ kind: 'write', path: k.cwd }])
  await client.call('notes.save', { cwd: k.cwd, text: 'Use tabs' })
  const keys = (cwd) => [`draft:${cwd}`, `draft:${cwd}:file`, `unsaved:${JSON.stringify([cwd, 'a.txt'])}`]
  const neighbour = `${k.cwd}2`
  for (const key of [...keys(k.cwd), ...keys(neighbour)]) await client.call('uiState.set', { key, value: 'typed' })
  const profile = {
    name: 'Ann',
    avatar: { icon: 'bot', color: 'blue' },
    role: '',
    cwd: k.cwd,
    mode: 'ask',
    grants: grants(k.cwd),
    budget: {},
  }
  const bot = await client.call('bots.save', { profile })
  const plan = { name: 'Room', members: [bot.id], order: [], maxRounds: 1, budget: {} }
  const room = await client.call('rooms.save', { cwd: k.cwd, plan })

  renameSync(k.cwd, to)
  await client.call('sessions.move', { sessionId: bot.sessionId, to })
  expect(k.ctx.bots.list()).toMatchObject([{ cwd: to, sessionId: bot.sessionId, grants: grants(to) }])
  expect([room, agent].map(({ id }) => k.ctx.sessions.open(id).header.cwd)).toEqual([to, to])
  expect(k.ctx.permissions.rightsOf(agent).grants).toEqual(
    expect.arrayContaining([...grants(to), { kind: 'write', path: to }]),
  )
  const notes = client.watch('notes.list', { cwd: to })
  await expect.poll(() => notes.at(-1)).toMatchObject([{ text: 'Use tabs' }])
  const kept = [to, neighbour, k.cwd].map((cwd) =>
    Promise.all(keys(cwd).map((key) => client.call('uiState.get', { key }))),
  )
  expect(await Promise.all(kept)).toEqual(['typed', 'typed', null].map((value) => Array(3).fill(value)))
})

test('a folder that a running command makes again is still gone, until the user says where it is', async () => {
  const k = await startKernel({ settings: { mode: 'full' } })
  const [agent, to] = [await k.agent(), `${k.cwd}-new`]
  k.model.script(calling('bash', { command: `mv ${k.cwd} ${to}; mkdir -p ${k.cwd}/logs` }), write('a.txt'), 'Done')
  expect(await k.turn(agent, 'go')).toMatchObject({ code: 'FOLDER_GONE' })
  await k.ctx.movedFolders.move(agent.id, to)
  await k.turn(agent, 'go on')
  expect([to, k.cwd].map((folder) => existsSync(join(folder, 'a.txt')))).toEqual([true, false])
})

test('a folder that went while the app was idle is noticed when the window asks', async () => {
  const k = await startKernel()
  await k.agent()
  const gone = k.client().watch('sessions.goneFolders', {})
  await expect.poll(() => gone).toEqual([[]])
  renameSync(k.cwd, `${k.cwd}-new`)
  await k.client().call('sessions.checkFolders', {})
  await expect.poll(() => gone.at(-1)).toEqual([k.cwd])
})
