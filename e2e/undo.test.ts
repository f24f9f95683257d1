import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { runCli, startCli } from './support/cli.ts'
import { createScene, writeFiles } from './support/scene.ts'

async function sceneWith(command) {
  const scene = await createScene({ files: { a: 'a', b: 'b', c: 'c' }, settings: { mode: 'full' } })
  onTestFinished(scene.close)
  scene.model.script({ calls: [{ name: 'bash', args: { command } }] }, 'Done')
  return {
    scene,
    texts: () => ['a', 'b', 'c'].map((name) => readFileSync(join(scene.cwd, name), 'utf8')),
    undo: (stderr) => runCli(scene, ['sessions', 'undo', /Session (\S+)/.exec(stderr)[1]]),
  }
}

test('`run` lists the changed files, and `sessions undo` reverts them but for a conflict', async () => {
  const { scene, texts, undo } = await sceneWith('printf new | tee a b')
  const { stderr } = await runCli(scene, ['run', 'Go'])
  expect(stderr).toContain('Changed: a, b')
  writeFiles(scene.cwd, { b: 'mine' })
  const conflict = expect.stringContaining('Conflict: b was left alone')
  expect(await undo(stderr)).toEqual({ code: 1, stdout: 'Reverted a\n', stderr: conflict })
  expect(texts()).toEqual(['a', 'mine', 'c'])

  writeFiles(scene.cwd, { b: 'new' })
  expect(await undo(stderr)).toEqual({ code: 0, stdout: 'Reverted b\n', stderr: '' })
  expect(await undo(stderr)).toEqual({ code: 0, stdout: '', stderr: 'Turn 1 is undone already.\n' })
})

test('a command cut off by SIGKILL is undone, and what the user changed afterwards is not', async () => {
  const { scene, texts, undo } = await sceneWith('printf new > a; rm b; mkdir done; touch done/flag; sleep 60')
  const run = startCli(scene, ['run', 'Go'])
  await vi.waitUntil(() => existsSync(join(scene.cwd, 'done/flag')), { timeout: 20_000 })
  run.child.kill('SIGKILL')
  const { stderr } = await run.finished
  // Past the time in which the dying command could still have written.
  await sleep(2200)
  writeFiles(scene.cwd, { c: 'mine' })
  expect(await undo(stderr)).toMatchObject({ code: 1, stderr: expect.stringContaining('Conflict: c was left alone') })
  expect(texts()).toEqual(['a', 'b', 'mine'])
  expect(existsSync(join(scene.cwd, 'done'))).toBe(false)
})
