import { chmodSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { hasBubblewrap } from './launch/machine.ts'
import { BIN, runCli, startCli } from './support/cli.ts'
import { createScene } from './support/scene.ts'

async function usedHome() {
  const scene = await createScene()
  onTestFinished(scene.close)
  chmodSync(scene.home, 0o755)
  scene.model.script('Hello.')
  await runCli(scene, ['run', 'The first task'])
  return scene
}

test.skipIf(process.platform === 'win32')("a home that was made by hand becomes its owner's alone", async () => {
  const { home } = await usedHome()
  expect([home, join(home, 'bridle.db')].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600])
})

const FILLED = 'cp -a "$1"/. "$BRIDLE_HOME"; shift; cat /dev/zero > "$BRIDLE_HOME/filler" 2>/dev/null; exec "$@"'

test.skipIf(!hasBubblewrap()).each([
  ['read-only', (home) => ['--ro-bind', home, home], /on a read-only disk/],
  [
    'full',
    (home) => [
      '--tmpfs',
      '/mnt',
      '--ro-bind',
      home,
      '/mnt/real',
      '--size',
      '4000000',
      '--tmpfs',
      home,
      'sh',
      '-c',
      FILLED,
      'sh',
      '/mnt/real',
    ],
    /is full/,
  ],
])('a %s home is named as the cause, and can be backed up to another disk', async (_, mounts, cause) => {
  const scene = await usedHome()
  const stuck = { ...scene, command: ['bwrap', '--dev-bind', '/', '/', ...mounts(scene.home), process.execPath, BIN] }
  expect((await runCli(stuck, ['run', 'Another'])).stderr).toMatch(cause)
  const file = join(dirname(scene.home), 'saved.tar.gz')
  expect(await runCli(stuck, ['backup', file])).toMatchObject({ code: 0, stderr: '' })

  const fresh = { ...scene, env: { ...scene.env, BRIDLE_HOME: join(dirname(scene.home), 'fresh') } }
  await runCli(fresh, ['restore', file])
  expect((await runCli(fresh, ['sessions', 'list'])).stdout).toContain('The first task')
})

test('a run waits for a process that holds the write lock, says so, and keeps its answer', async () => {
  const scene = await usedHome()
  const holder = new Sqlite(join(scene.home, 'bridle.db'))
  onTestFinished(() => void holder.close())
  scene.model.script(() => (holder.exec('BEGIN IMMEDIATE'), 'The answer.'))
  const run = startCli(scene, ['run', 'Go'])
  await expect.poll(() => run.output.stderr, { timeout: 60_000 }).toMatch(/Another Bridle process.*suspended/)
  holder.exec('COMMIT')
  expect(await run.finished).toMatchObject({ code: 0, stdout: 'The answer.\n' })
}, 90_000)
