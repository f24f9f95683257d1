import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import * as fc from 'fast-check'
import iconv from 'iconv-lite'
import { expect, onTestFinished, test, vi } from 'vitest'
import { logged } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'
import { bash, configured, paths, picture, sha, startUndoing as start } from '#test/undo.ts'

const write = (file_path, content) => ({ name: 'write', args: { file_path, content } })
const WAITING = 'touch started; until [ -e go ]; do sleep 0.02; done; rm started go'
const started = (k) => vi.waitUntil(() => existsSync(join(k.cwd, 'started')), { timeout: 20_000 })

test('undo and redo are exact for odd names, bytes, links, modes, renames and folders, without git', async () => {
  const files = {
    '文档/说明 一.txt': Buffer.from([0xc4, 0xe3, 0xba, 0xc3, 13, 10]),
    '-rf\n*': 'odd',
    'run.sh': 'echo',
    'was-file': 'file',
    'was-folder/deep/a': 'a',
    secret: 'private',
    locked: 'read only',
  }
  const { k, sh, turn, undo, redo, agent } = await start({ files })
  sh('ln -s run.sh link; mkdir empty; chmod 600 secret; chmod 444 locked; echo x > __proto__')
  const before = picture(k.cwd)
  await turn(
    bash('mv 文档 资料; rm -f ./-rf* secret __proto__ locked; echo new > locked; chmod 400 locked; chmod +x run.sh'),
    bash('ln -sfn nowhere link; rmdir empty; rm -r was-*; mkdir was-file; echo b > was-file/b; ln -s 资料 was-folder'),
    write('new/deep/file.txt', 'new'),
  )
  const after = picture(k.cwd)
  expect(await undo()).toMatchObject({ conflicts: [], failures: [] })
  expect(picture(k.cwd)).toEqual(before)
  expect(await redo()).toMatchObject({ conflicts: [], failures: [] })
  expect(picture(k.cwd)).toEqual(after)

  await turn()
  expect(k.model.requests.at(-1).raw).toContain('The user undid your changes')
  expect(logged(agent, 'checkpoint/turn')).toMatchObject([{ turn: 1, complete: true }])
})

test('any run of commands is undone turn by turn, and redone all at once', async () => {
  const path = fc.constantFrom('a', 'b', 'a/b', 'a/c', 'b/c/d')
  const verb = fc.constantFrom(
    'echo x >> 1',
    'rm -rf 1',
    'mkdir -p 1',
    'mv 1 2',
    'ln -s 1 2',
    'chmod +x 1',
    'cp -R 1 2',
  )
  const command = fc.tuple(verb, path, path).map(([text, one, two]) => text.replace('1', one).replace('2', two))
  const { k, turn, undo, redo } = await start({ files: { 'a/b': 'b', b: 'b' } })
  const pictures = [picture(k.cwd)]
  for (const commands of await fc.sample(fc.array(command, { minLength: 3, maxLength: 5 }), { seed: 7, numRuns: 20 })) {
    await turn(bash(commands.join('; ')))
    pictures.push(picture(k.cwd))
  }
  for (let number = 20; number > 0; number--) {
    // On a slow machine, a write through a link is asked about.
    await undo({ turn: number, overwrite: (await undo({ turn: number, dryRun: true })).conflicts })
    expect(picture(k.cwd)).toEqual(pictures[number - 1])
  }
  await redo()
  expect(picture(k.cwd)).toEqual(pictures[20])
})

test('a turn that only reads makes no store and no event', async () => {
  const { k, turn, agent } = await start({ files: { a: 'a' } })
  await turn({ name: 'read', args: { file_path: 'a' } })
  expect(existsSync(join(k.home, 'checkpoints.db'))).toBe(false)
  expect(agent.session.events.filter(({ type }) => type.startsWith('checkpoint/'))).toEqual([])
})

test('a repository is left untouched, and its nested repositories and tracked but ignored files are covered', async () => {
  const files = {
    '.gitignore': 'dist/\n',
    '.gitattributes': '* text eol=lf\n',
    'dist/kept': 'k\r\n',
    'inner/a': 'a\r\n',
  }
  const { k, sh, turn, undo, last } = await start({ files })
  sh('git init -q . && git init -q inner && git add -f dist/kept 2>&1 && git config core.fsmonitor "touch ran"')
  const before = picture(k.cwd)
  await turn(bash('echo x > dist/kept; echo x > inner/a'))
  expect(paths(last().files)).toEqual(['dist/kept', 'inner/a'])
  await undo()
  expect(picture(k.cwd)).toEqual(before)
})

test('ignored files are covered, and what can be rebuilt is only reported', async () => {
  const { turn, last } = await start({
    files: {
      'package.json': '{"scripts": {"build": "vite build"}}',
      '.gitignore': '\uFEFFdist\r\n*.log\r\n',
      'old.log': 'old',
    },
  })
  await turn(write('new.log', 'new'), bash('echo more >> old.log; mkdir node_modules dist build'))
  expect(paths(last().files)).toEqual(['build', 'new.log', 'old.log'])
  expect(paths(last().gaps).sort()).toEqual(['dist', 'node_modules'])
})

test('rewriting .gitignore makes no file look created or deleted', async () => {
  const { k, turn, undo, last } = await start({ files: { '.gitignore': 'data\n', 'data/a': 'a', 'src/b': 'b' } })
  const before = picture(k.cwd)
  await turn(bash('echo src > .gitignore; echo c > src/b'))
  expect(paths(last().files)).toEqual(['.gitignore', 'src/b'])
  await undo()
  expect(picture(k.cwd)).toEqual(before)
})

test('forbidden and oversized files are not copied, and a change to one is reported', async () => {
  const { turn, last, checkpoints } = await start({
    files: { 'a.pem': 'secret', big: 'x'.repeat(2000), plain: 'plain' },
    policy: `deny:\n  - { read: '*.pem' }`,
    patch: configured({ maxFileMiB: 0.001 }),
  })
  await turn(bash('echo more >> big'))
  expect(last()).toMatchObject({ files: [], gaps: [{ path: 'big', reason: 'too-large' }] })
  expect(String(await checkpoints.content(sha('plain')))).toBe('plain')
  await expect(checkpoints.content(sha('secret'))).rejects.toThrow('pruned')
})

test('in a huge workspace commands are reported as not covered, and file tools still are', async () => {
  const { turn, last } = await start({ files: { a: 'a', b: 'b', c: 'c' }, patch: configured({ maxFiles: 2 }) })
  await turn(bash('rm a'), write('d', 'd'))
  expect(last()).toMatchObject({ files: [{ path: 'd' }], gaps: [{ reason: 'huge-workspace' }] })
})

test('with a broken store the call still runs, and the turn says that it cannot be undone', async () => {
  const { k, turn, last, text, agent } = await start()
  writeFiles(k.home, { 'checkpoints.db': 'not a database'.repeat(100) })
  await turn(write('a', 'a'))
  expect(text('a')).toBe('a')
  expect(last().gaps).toEqual([{ reason: 'failed', message: expect.stringContaining('checkpoints.db') }])
  expect(logged(agent, 'checkpoint/turn')).toMatchObject([{ complete: false }])
})

test("the user's changes between calls and since are never reverted unasked", async () => {
  const { k, turn, undo, redo, text, last } = await start({ files: { a: '0', b: '0', c: '0', mine: '0' } })
  await turn(bash('echo 1 | tee a b c'), () => {
    writeFiles(k.cwd, { a: 'user', mine: 'user' })
    return bash('echo 2 >> a')
  })
  writeFiles(k.cwd, { b: 'user' })
  expect(paths(last().files)).toEqual(['a', 'b', 'c'])
  const { reverted, conflicts } = await undo()
  expect(reverted).toEqual(['c'])
  expect(conflicts).toMatchObject([
    { path: 'a', cause: 'between' },
    { path: 'b', cause: 'since' },
  ])
  expect(['a', 'b', 'c', 'mine'].map(text)).toEqual(['user', 'user', '0', 'user'])

  writeFiles(k.cwd, { a: 'after the dialog' })
  expect(await undo({ overwrite: conflicts })).toMatchObject({ reverted: ['b'], conflicts: [{ path: 'a' }] })
  expect(text('b')).toBe('0')
  await redo({ paths: ['b'] })
  expect(['b', 'c'].map(text)).toEqual(['user', '0'])
  expect(paths((await undo()).conflicts)).toEqual(['a', 'b'])
})

test('a file that the user reverted by name stays so through an undo and a redo of its turn', async () => {
  const { k, turn, undo, redo, text, last } = await start({ files: { a: '0', b: '0' } })
  await turn(bash('printf 1 > a; printf 1 > b; mkdir new; printf 1 > new/c; printf 1 > new/d'))
  await undo({ paths: ['a', 'new/c'] })
  await undo()
  expect(await redo()).toMatchObject({ conflicts: [], failures: [] })
  expect(['a', 'b'].map(text)).toEqual(['0', '1'])
  expect(readdirSync(join(k.cwd, 'new'))).toEqual(['d'])
  expect(paths(last().files.filter(({ rejected }) => rejected))).toEqual(['a', 'new/c'])

  await redo()
  expect(['a', 'new/c'].map(text)).toEqual(['1', '1'])
})

test('a redo of all turns stops short of a later change that the user rejected', async () => {
  const { turn, undo, redo, text } = await start({ files: { a: '0', b: '0' } })
  await turn(bash('printf 1 | tee a b'))
  await turn(bash('printf 2 | tee a b'))
  await undo({ turn: 2, paths: ['a'] })
  await undo({ turn: undefined })
  await redo({ turn: undefined })
  expect(['a', 'b'].map(text)).toEqual(['1', '2'])
  await redo({ turn: 2, paths: ['a'] })
  expect(text('a')).toBe('2')
})

test("another kernel's file tools during a command are not the agent's, and its commands are contested", async () => {
  const { k, turn, undo, last, text } = await start()
  const other = await k.another()
  const stranger = await other.agent()
  const running = turn(bash(`${WAITING}; echo mine > own; echo mine >> both`))
  await started(k)
  await other.call(stranger, 'write', { file_path: 'theirs', content: 'theirs' })
  await other.call(stranger, 'write', { file_path: 'both', content: 'theirs' })
  await other.call(stranger, 'bash', { command: 'echo theirs > by-command' })
  await expect(undo()).rejects.toThrow('still working')
  writeFiles(k.cwd, { go: '' })
  await running
  expect(paths(last().files)).toEqual(['both', 'by-command', 'own'])
  expect(await undo()).toMatchObject({ reverted: ['own'], conflicts: [{ path: 'both' }, { path: 'by-command' }] })
  expect(text('theirs')).toBe('theirs')
})

test('a cancelled turn lists what was already changed', async () => {
  const { k, turn, agent } = await start()
  const running = turn(bash(WAITING))
  await started(k)
  agent.cancel()
  expect(await running).toMatchObject({ kind: 'aborted' })
  expect(logged(agent, 'checkpoint/turn')).toMatchObject([{ paths: ['started'] }])
})

test('an undo never writes through a link that has taken the place of a folder', async () => {
  const { k, turn, undo } = await start({ files: { 'src/a': 'a', 'elsewhere/b': 'b' } })
  await turn(bash('rm src/a'))
  rmSync(join(k.cwd, 'src'), { recursive: true })
  symlinkSync('elsewhere', join(k.cwd, 'src'))
  expect(await undo()).toMatchObject({ reverted: [], failures: [{ path: 'src/a' }] })
  expect(readdirSync(join(k.cwd, 'elsewhere'))).toEqual(['b'])
})

test('without the git program, changes in a repository are still undone', async () => {
  const { k, agent, sh, undo } = await start({ files: { a: 'a' }, env: { PATH: '/nowhere' } })
  sh('git init -q . && git add a')
  k.ctx.tools.register({
    name: 'tidy',
    description: 'Declares no effects',
    parameters: { type: 'object' },
    execute: () => sh('rm a'),
  })
  await k.call(agent, 'tidy', {})
  expect((await undo()).reverted).toEqual(['a'])
})

test('imported events drive no write', async () => {
  const { turn, undo, agent, text, last } = await start()
  await turn(write('a', 'a'))
  agent.session.append('session/imported', { from: 'file' })
  expect(last()).toBeUndefined()
  expect((await undo()).reverted).toEqual([])
  expect(text('a')).toBe('a')
})

test.for([
  ['count', { maxTurns: 1 }, 0],
  ['age', { maxAgeDays: 1 }, 2 * 86_400_000],
])('checkpoints are pruned by %s, and undoing one says so', async ([, config, age]) => {
  const { k, turn, undo, text, checkpoints } = await start({
    files: { a: 'first', b: 'second' },
    patch: configured(config),
  })
  await turn(bash('echo 1 > a'))
  await new Promise(setImmediate)
  const db = new Sqlite(join(k.home, 'checkpoints.db'))
  onTestFinished(() => void db.close())
  db.exec(`DELETE FROM pruning; UPDATE calls SET started = started - ${age}`)
  await turn(bash('echo 2 > b'))
  await vi.waitFor(() => expect(checkpoints.content(sha('first'))).rejects.toThrow('pruned'))
  await expect(undo({ turn: 1 })).rejects.toThrow('pruned')
  await undo({ turn: 2 })
  expect(['a', 'b'].map(text)).toEqual(['1\n', 'second'])
})

test('deleting a session deletes its copies, once no fork needs them', async () => {
  const { k, turn, agent, checkpoints, text } = await start({ files: { a: 'original' } })
  await turn(bash('echo 1 > a'))
  const fork = await k.ctx.agents.fork(agent.id, agent.session.events.length)
  await k.ctx.sessions.delete(agent.id)
  await checkpoints.revert(fork, { direction: 'undo' })
  expect(text('a')).toBe('original')
  await k.ctx.sessions.delete(fork.id)
  await expect(checkpoints.content(sha('original'))).rejects.toThrow('pruned')
})

test('a file’s two versions are compared as text in any encoding, and binary ones by size', async () => {
  const names = '姓名,工号,金额\n王伟,1,100\n李芳,2,200\n张敏,3,300\n'
  const files = { 'a.csv': iconv.encode(names, 'gbk'), 'b.bin': Buffer.from([0, 1, 2]) }
  const { k, turn, last } = await start({ files })
  await turn(bash('echo x | tee -a a.csv b.bin'))
  const compared = last().files.map(({ before, after }) =>
    k.client().call('checkpoints.compare', { before: before.blob, after: after.blob }),
  )
  expect(await Promise.all(compared)).toEqual([
    { kind: 'text', patch: expect.stringContaining(' 张敏,3,300\n+x') },
    { kind: 'opaque', sizes: [3, 5] },
  ])
})
