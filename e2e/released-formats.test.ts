// fixtures/format-1.tar.gz holds a home, its project and a backup, as commit 32b4230 wrote them with a scripted model.
// It is never made again: a new format gets a fixture of its own beside it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { extract } from 'tar'
import { expect, onTestFinished, test } from 'vitest'
import { runCli } from '#test/cli.ts'
import { bootIn } from '#test/kernel.ts'
import { createScene, ROOT } from '#test/scene.ts'

async function open(from) {
  const scene = await createScene()
  onTestFinished(scene.close)
  const unpacked = join(scene.home, '..')
  await extract({
    file: join(ROOT, 'e2e/fixtures/format-1.tar.gz'),
    cwd: unpacked,
    filter: (path) => from === 'home' || !path.startsWith('home'),
  })
  if (from === 'backup') {
    const settings = readFileSync(join(scene.home, 'settings.yaml'))
    const { code, stderr } = await runCli(scene, ['restore', join(unpacked, 'backup.tar.gz')])
    if (code !== 0) throw new Error(stderr)
    writeFileSync(join(scene.home, 'settings.yaml'), settings)
  }
  return bootIn(scene, { profile: 'app' })
}

test.each(['home', 'backup'])('a %s of format 1 opens whole', async (from) => {
  const k = await open(from)
  const { sessions, agents, installedPlugins, sessionProjections } = k.ctx
  const client = k.client()
  const ids = Object.fromEntries(sessions.list().map(({ title, id }) => [title, id]))
  const lengths = Object.entries(ids).map(([title, id]) => [title, sessions.open(id).events.length])
  expect(Object.fromEntries(lengths)).toEqual({ 整理笔记: 93, Forked: 59, 小助手: 15 })
  expect(k.ctx.bots.list()).toMatchObject([{ name: '小助手', role: 'Keep the notes tidy.', budget: { steps: 9 } }])
  expect(installedPlugins.list()).toMatchObject([{ id: 'scratch-list', status: { state: 'active' } }])
  expect(k.ctx.storage.open('plugin:scratch-list').get('lists//tmp/bridle-format-1/project')).toEqual(['milk'])

  const sessionId = ids.整理笔记
  const cards = client.watch('cards.get', { sessionId, id: 'c1' })
  await expect.poll(() => cards).toMatchObject([{ title: 'Counter', html: '<button>1</button>', state: { count: 2 } }])

  const exported = join(k.home, 'export.jsonl')
  writeFileSync(exported, (await runCli(k, ['sessions', 'export', sessionId])).stdout)
  expect(await runCli(k, ['sessions', 'import', exported, '--cwd', k.cwd])).toMatchObject({ code: 0 })

  await client.call('sessions.move', { sessionId, to: k.cwd })
  const agent = await agents.resume(sessionId)
  expect(sessionProjections.stateOf(agent.session, 'todos')).toEqual([{ content: 'Check', status: 'pending' }])
  const outcome = await client.call('checkpoints.revert', { sessionId, direction: 'undo', turn: 1 })
  expect(outcome.conflicts).toEqual([])
  expect(['notes.txt', 'old.txt'].map((name) => readFileSync(join(k.cwd, name), 'utf8'))).toEqual(['第一行\n', 'old\n'])
  expect(existsSync(join(k.cwd, 'new.txt'))).toBe(false)

  // The rule that it saved lets the write through, and the model still gets the picture.
  const asked = k.answer('rejected')
  k.model.script({ calls: [{ name: 'write', args: { file_path: 'more.txt', content: 'more' } }] }, 'Done.')
  expect([await k.turn(agent, 'Go on'), asked]).toEqual([{ kind: 'completed' }, []])
  expect(k.model.requests[0].raw).toMatch(/整理好了[^]*Drawn\./)
  expect(k.model.requests[0].raw).toContain('data:image/png;base64,iVBOR')
})
