import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { spawn as spawnTerminal } from 'node-pty'
import { expect, onTestFinished, test, vi } from 'vitest'
import { BIN, runCli, startCli } from './support/cli.ts'
import { PAUSE } from './support/repository.ts'
import { createScene, writeFiles } from './support/scene.ts'
import { bash, picture, sha, startUndoing } from './support/undo.ts'

const idIn = (stderr) => /Session (\S+)/.exec(stderr)[1]

async function sceneWith(command) {
  const scene = await createScene({ files: { a: 'a', b: 'b', c: 'c' }, settings: { mode: 'full' } })
  onTestFinished(scene.close)
  scene.model.script({ calls: [{ name: 'bash', args: { command } }] }, 'Done')
  return {
    scene,
    texts: () => ['a', 'b', 'c'].map((name) => readFileSync(join(scene.cwd, name), 'utf8')),
    undo: (stderr, ...options) => runCli(scene, ['sessions', 'undo', idIn(stderr), ...options]),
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
  expect(await undo(stderr)).toEqual({ code: 0, stdout: '', stderr: 'This session has no changes to undo.\n' })
})

test('`run` says that a deleted dependency folder cannot come back', async () => {
  const { scene } = await sceneWith('rm -r node_modules')
  writeFiles(scene.cwd, { 'node_modules/a': '' })
  expect((await runCli(scene, ['run', 'Go'])).stderr).toContain('undo cannot bring it back: node_modules.')
})

test('a save that a command destroyed before a crash is listed and restored by `sessions versions`', async () => {
  const { scene, texts, undo } = await sceneWith(`${PAUSE}; printf new > a; touch flag; sleep 60`)
  const run = startCli(scene, ['run', 'Go'])
  await vi.waitUntil(() => existsSync(join(scene.cwd, 'node_modules/started')), { timeout: 20_000 })
  writeFiles(scene.cwd, { a: 'mine' })
  const db = new Sqlite(join(scene.home, 'checkpoints.db'), { readonly: true })
  onTestFinished(() => void db.close())
  await vi.waitUntil(() => db.prepare('SELECT 1 FROM calls WHERE instr(baseline, ?)').get(sha('mine')), 20_000)
  writeFiles(scene.cwd, { 'node_modules/go': '' })
  await vi.waitUntil(() => existsSync(join(scene.cwd, 'flag')), { timeout: 20_000 })
  run.child.kill('SIGKILL')
  const { stderr } = await run.finished
  const versions = (...options) => runCli(scene, ['sessions', 'versions', idIn(stderr), ...options])

  expect((await undo(stderr, '--overwrite')).stderr).toContain(`run: bridle sessions versions ${idIn(stderr)}`)
  expect((await versions()).stdout).toMatch(/^1 {2}\S+ {2}a\n$/)
  expect((await versions('--restore', '2')).stderr).toContain('no version 2')
  expect(await versions('--restore', '1')).toMatchObject({ code: 0, stdout: 'Restored a\n' })
  expect(texts()[0]).toBe('mine')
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
  const conflict = expect.stringContaining('Conflict: c was left alone')
  expect(await undo(stderr, '--yes')).toMatchObject({ code: 1, stderr: conflict })
  expect(texts()).toEqual(['a', 'b', 'mine'])
  expect(existsSync(join(scene.cwd, 'done'))).toBe(false)
})

test('undo goes back one turn at a time and skips none, redo comes forward, and a dry run changes nothing', async () => {
  const files = { '.gitignore': '.env\ndist', '.env': 'KEY=1', 'dist/CACHEDIR.TAG': '' }
  const { k, agent, turn, text } = await startUndoing({ files })
  for (const command of ['echo a | tee a.txt b.txt', 'rm .env', 'rm -r dist']) await turn(bash(command))
  await k.stop()
  const cli = (verb, ...options) => runCli(k, ['sessions', verb, agent.id, ...options])
  const gone = expect.stringContaining('Deleted, and undo cannot bring it back: dist')
  expect(await cli('undo')).toEqual({ code: 0, stdout: '', stderr: gone })
  expect(await cli('undo', '--dry-run')).toEqual({ code: 0, stdout: 'Would revert .env\n', stderr: '' })
  expect(existsSync(join(k.cwd, '.env'))).toBe(false)
  expect(await cli('undo')).toEqual({ code: 0, stdout: 'Reverted .env\n', stderr: '' })
  expect(await cli('undo', '--keep', 'c.txt')).toMatchObject({ code: 2, stdout: '' })
  expect(await cli('undo', '--keep', 'b.txt')).toMatchObject({ code: 0, stdout: 'Reverted a.txt\n' })
  expect(await cli('undo')).toMatchObject({ stdout: '' })
  expect(['.env', 'b.txt'].map(text)).toEqual(['KEY=1', 'a\n'])
  expect(await cli('redo')).toEqual({ code: 0, stdout: 'Restored a.txt\n', stderr: '' })
  expect(await cli('redo')).toEqual({ code: 0, stdout: 'Restored .env\n', stderr: '' })
}, 90_000)

test('`sessions redo` takes back the last undo, and not a file that was reverted by name before it', async () => {
  const { k, agent, turn, undo, redo } = await startUndoing()
  await turn(bash('echo 1 | tee a b'))
  await undo({ paths: ['a'] })
  await undo()
  await redo()
  await turn(bash('echo 2 > c'))
  await k.stop()
  const cli = async (verb) => (await runCli(k, ['sessions', verb, agent.id])).stdout
  expect([await cli('undo'), await cli('redo')]).toEqual(['Reverted c\n', 'Restored c\n'])
})

test('an undo that is killed, and then cannot write, finishes when it is run again', async () => {
  const files = Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`src/${index}`, `${index}\n`]))
  const { k, agent, turn, sh } = await startUndoing({ files })
  sh('chmod 600 src/*; head -c 9000000 /dev/urandom > src/large')
  const before = picture(k.cwd)
  await turn(bash('rm src/*'))
  await k.stop()
  const undo = ['sessions', 'undo', agent.id]
  const killed = startCli(k, undo)
  await vi.waitUntil(() => readdirSync(join(k.cwd, 'src')).length > 20, { timeout: 30_000, interval: 2 })
  killed.child.kill('SIGKILL')
  await killed.finished

  // A limit on the size of files stands in for a full disk.
  const limited = ['bash', '-c', 'trap "" XFSZ; ulimit -f 6000; exec "$@"', '-', process.execPath, BIN]
  expect(await runCli({ ...k, command: limited }, undo)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^Could not revert src\/large\. .*\nTurn 1 is not all undone.*\n$/),
  })
  expect(await runCli(k, undo)).toEqual({ code: 0, stdout: 'Reverted src/large\n', stderr: '' })
  expect(picture(k.cwd)).toEqual(before)
}, 90_000)

test('turns that the first release recorded are undone, and its store takes new ones', async () => {
  const scene = await createScene({ settings: { mode: 'full' } })
  onTestFinished(scene.close)
  const { id, databases } = JSON.parse(
    readFileSync(join(import.meta.dirname, 'support/first-release-undo.json'), 'utf8'),
  )
  for (const [name, sql] of Object.entries<string[]>(databases))
    new Sqlite(join(scene.home, name)).unsafeMode().exec(sql.join('').replaceAll('WORKSPACE', scene.cwd)).close()
  writeFiles(scene.cwd, { '.gitignore': '.env\n', '.env': 'KEY=new\n', a: 'new\n', 'made/c': 'c\n' })
  scene.model.script({ calls: [bash('rm .env')] }, 'Done')
  expect((await runCli(scene, ['run', '--resume', id, 'Go'])).stderr).toContain('Changed: .env')
  const undo = async () => (await runCli(scene, ['sessions', 'undo', id])).stdout
  expect([await undo(), await undo()]).toEqual([
    'Reverted .env\n',
    'Reverted .env\nReverted a\nReverted b\nReverted made/c\n',
  ])
  expect(['.env', 'a', 'b'].map((name) => readFileSync(join(scene.cwd, name), 'utf8'))).toEqual([
    'KEY=old\n',
    'old\n',
    'b\n',
  ])
}, 90_000)

test('what an undo left alone is still listed by the next', async () => {
  const { scene, undo } = await sceneWith('printf new > a')
  const { stderr } = await runCli(scene, ['run', 'Go'])
  writeFiles(scene.cwd, { a: 'mine' })
  const first = await undo(stderr)
  expect(first).toMatchObject({ code: 1, stderr: expect.stringContaining('Conflict: a was left alone') })
  expect(await undo(stderr, '--dry-run')).toEqual(first)
}, 90_000)

test('a turn that is partly undone is finished, or kept, before an earlier one is reached', async () => {
  const { k, agent, turn, text } = await startUndoing({ files: { 'gen.sh': 'echo new | tee c d', c: 'c', d: 'd' } })
  await turn(bash('echo a > a'))
  await turn(bash('sh gen.sh'), bash('echo b > b'))
  await k.stop()
  writeFiles(k.cwd, { d: 'mine' })
  const undo = (...options) => runCli(k, ['sessions', 'undo', agent.id, ...options])
  expect(await undo()).toMatchObject({ code: 1, stdout: 'Reverted b\n' })
  expect(await undo('--yes')).toMatchObject({ code: 1, stdout: 'Reverted c\n' })
  expect(await undo('--yes')).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('--keep') })
  expect(await undo('--keep', 'd')).toMatchObject({ code: 0, stdout: '' })
  expect(await undo()).toMatchObject({ code: 0, stdout: 'Reverted a\n' })
  expect(['c', 'd'].map(text)).toEqual(['c', 'mine'])
}, 90_000)

/** A short command writes `a` and `b` and removes `c`. Meanwhile, `b` is saved elsewhere. */
async function startUncertain() {
  const scene = await startUndoing({ files: { a: 'a', b: 'b', c: 'c', 'gen.sh': `echo new > a; rm c; ${PAUSE}` } })
  // With the clock held still, the command is a short one on any machine.
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now())
  await scene.during('sh gen.sh', () => writeFiles(scene.k.cwd, { b: 'mine' })).finally(() => clock.mockRestore())
  await scene.k.stop()
  return { ...scene, undo: ['sessions', 'undo', scene.agent.id] }
}

test('without a terminal, a file whose author is uncertain is named and stays, until --yes', async () => {
  const { k, undo, text } = await startUncertain()
  const named = expect.stringMatching(/^Uncertain: a, b .*--turn 1 --yes/)
  expect(await runCli(k, undo)).toEqual({ code: 1, stdout: 'Reverted c\n', stderr: named })
  expect(['a', 'b', 'c'].map(text)).toEqual(['new\n', 'mine', 'c'])
  writeFiles(k.cwd, { b: 'mine, and more' })
  expect(await runCli(k, [...undo, '--yes'])).toMatchObject({ code: 1, stdout: 'Reverted a\n' })
  expect(['a', 'b'].map(text)).toEqual(['a', 'mine, and more'])
}, 90_000)

async function atTerminal(k, undo, answers) {
  const terminal = spawnTerminal(process.execPath, [BIN, ...undo], { cwd: k.cwd, env: k.env, cols: 300 })
  const exited = new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode)))
  let screen = ''
  terminal.onData((data) => (screen += data))
  for (const [question, keys] of answers) {
    await vi.waitUntil(() => question.test(screen), { timeout: 30_000 })
    terminal.write(keys)
  }
  return exited
}

test('at a terminal, undo asks about those files before it changes any', async () => {
  const { k, undo, text } = await startUncertain()
  const answering = (...answers) => atTerminal(k, undo, answers)
  const all = /a\s+b\s.*Revert them/s
  expect([await answering([all, '\u0003']), existsSync(join(k.cwd, 'c'))]).toEqual([1, false])
  expect(await answering([all, 'e\r'], [/Revert a\?/, '\r'], [/Revert b\?/, 'n\r'])).toBe(0)
  expect(['a', 'b', 'c'].map(text)).toEqual(['a', 'mine', 'c'])
  await runCli(k, [...undo, '--yes'])
  expect(text('b')).toBe('mine')
}, 90_000)

test('at a terminal, Enter reverts a formatter’s work and keeps a lone save', async () => {
  const { k, agent, during, text } = await startUndoing({ files: { a: 'a', b: 'b', 'fmt.sh': 'echo "a;" > a' } })
  await during(`sh fmt.sh --write a; sleep 1.1; ${PAUSE}`, () => writeFiles(k.cwd, { b: 'mine' }))
  await k.stop()
  const answers = [/Revert a\? \[Y/, /Revert b\? \[y/].map((question) => [question, '\r'])
  expect(await atTerminal(k, ['sessions', 'undo', agent.id], answers)).toBe(0)
  expect(['a', 'b'].map(text)).toEqual(['a', 'mine'])
}, 90_000)
