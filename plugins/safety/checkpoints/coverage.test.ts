import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { PAUSE } from '#test/repository.ts'
import { writeFiles } from '#test/scene.ts'
import { bash, configured, paths, sha, startUndoing } from '#test/undo.ts'

const settings = { mode: 'auto' }
const many = (folder) => Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`${folder}/${index}`, 'x']))

test.for([
  ['the workspace', { ...many('src') }, { maxFiles: 20 }, { cause: 'undo-workspace' }],
  ['a file', { 'big.db': 'x'.repeat(2000) }, { maxFileMiB: 0.001 }, { cause: 'undo-files', reason: 'big.db' }],
  ['an ignored folder', { '.gitignore': 'data', ...many('data') }, { maxFiles: 20 }, { reason: 'data' }],
  ['the history', { '.git/objects/a': 'x'.repeat(2000) }, { maxHistoryMiB: 0.001 }, { reason: '.git' }],
])(
  'when %s is too large, the first command that could write asks, and no later one',
  async ([, files, config, why]) => {
    const { k, turn } = await startUndoing({ settings, files: { ...files, a: 'a', b: 'b' }, patch: configured(config) })
    let answer = 'rejected'
    const asked = k.answer(() => answer)
    await turn({ name: 'read', args: { file_path: 'a' } }, bash('rm a'))
    expect(asked).toMatchObject([why])
    expect(existsSync(join(k.cwd, 'a'))).toBe(true)

    answer = 'allowed-once'
    await turn(bash('rm a'))
    await k.call(await k.agent(), 'bash', { command: 'rm b' })
    expect(asked).toHaveLength(2)
    expect(['a', 'b'].some((name) => existsSync(join(k.cwd, name)))).toBe(false)
  },
)

test('where nobody can be asked, the refusal says in whole sentences what undo cannot cover', async () => {
  const files = { 'big.db': 'x'.repeat(2000) }
  const { k, agent } = await startUndoing({ settings, files, patch: configured({ maxFileMiB: 0.001 }) })
  k.answer('unavailable')
  const { content } = await k.call(agent, 'bash', { command: 'touch a' })
  expect(content[0].text).toContain(
    'so it did not run.\nUndo cannot cover what is too large or unreadable: big.db. The',
  )
})

test('beside an ignored folder that is too large, the rest is covered', async () => {
  const files = { '.gitignore': 'data', ...many('data'), a: 'a' }
  const { turn, undo } = await startUndoing({ files, patch: configured({ maxFiles: 20 }) })
  await turn(bash('rm a; mkdir new; touch new/{1..60}'))
  expect((await undo()).reverted).toEqual(['a'])
})

test('dependencies, build output and a large file that the session made raise no question', async () => {
  const files = {
    '.gitignore': 'dist\nenv',
    'package.json': '{"scripts": {"build": "vite build"}}',
    ...many('node_modules'),
    ...many('dist'),
    ...many('env/lib'),
    'env/pyvenv.cfg': '',
  }
  const patch = configured({ maxFiles: 20, maxFileMiB: 0.001 })
  const { k, turn, last } = await startUndoing({ settings, files, patch })
  const asked = k.answer('rejected')
  await turn(bash('head -c 2000 /dev/zero > program'), bash('touch a'))
  expect(asked).toEqual([])
  expect(last()).toMatchObject({ files: [{ path: 'a' }], gaps: [{ path: 'program', reason: 'too-large' }] })
})

test('a large build folder that is emptied or deleted is named, and one that is left alone is not', async () => {
  const files = { '.gitignore': 'dist', 'package.json': '{"scripts": {"build": "vite build"}}', ...many('dist') }
  const { turn, last } = await startUndoing({ settings, files, patch: configured({ maxFiles: 20 }) })
  const gapsOf = (command) => turn(bash(command)).then(() => last().gaps)
  expect(await gapsOf('touch a')).toEqual([])
  expect(await gapsOf('rm dist/1*')).toEqual([{ reason: 'ignored', path: 'dist' }])
  expect(await gapsOf('rm -r dist')).toEqual([{ reason: 'ignored', path: 'dist', isGone: true }])
})

test('a call whose checkpoint fails runs only if the user agrees', async () => {
  const { k, turn, text } = await startUndoing({ settings, files: { a: 'a' } })
  writeFiles(k.home, { 'checkpoints.db': 'not a database'.repeat(100) })
  let answer = 'rejected'
  const asked = k.answer(() => answer)
  await turn(bash('echo 1 > a'))
  expect(text('a')).toBe('a')
  answer = 'allowed-once'
  await turn(bash('echo 1 > a'), bash('echo 2 >> a'))
  expect(text('a')).toBe('1\n2\n')
  expect(asked).toMatchObject([{ cause: 'undo-failed' }, { cause: 'undo-failed' }])
})

test('a secret file comes back, and neither its content nor a hash to guess it from is logged', async () => {
  const secret = 'PASSWORD=hunter2\n'
  const { k, agent, turn, undo, last, text } = await startUndoing({ files: { '.gitignore': '.env', '.env': secret } })
  await turn(bash('rm .env'))
  expect(paths(last().files)).toEqual(['.env'])
  await undo()
  await turn()
  expect(text('.env')).toBe(secret)
  const seen = JSON.stringify(agent.session.events) + k.model.requests.at(-1).raw
  expect([seen.includes('hunter2'), seen.includes(sha(secret))]).toEqual([false, false])
})

test('small ignored folders come back, whatever they are called, and are listed as one line each', async () => {
  const kept = { 'out/results.csv': '1,2', 'build/deploy.sh': 'ship', ...many('build/more') }
  const project = {
    '.gitignore': 'out\nbuild\ndist',
    'package.json': '{"scripts": {"build": "vite build"}}',
    'tsconfig.json': '{"compilerOptions": {"outDir": "out"}}',
  }
  const files = { ...project, ...kept, 'dist/CACHEDIR.TAG': '', 'node_modules/a': '' }
  const { turn, undo, last, sh, text } = await startUndoing({ settings, files })
  sh('git init -q; git add .gitignore *.json')
  await turn(bash('git clean -qfdx'))
  expect(paths(last().files)).toEqual(['build', 'out'])
  expect(paths(last().gaps).sort()).toEqual(['dist', 'node_modules'])
  expect(await undo({ paths: ['build', 'out'] })).toMatchObject({ conflicts: [], failures: [] })
  expect(Object.keys(kept).map(text)).toEqual(Object.values(kept))
  await turn(bash('echo 3 > out/results.csv'))
  await undo()
  expect(text('out/results.csv')).toBe('1,2')
})

test('building asks nothing first, and its undo asks once about what it overwrote', async () => {
  const files = {
    '.gitignore': 'dist',
    'package.json': '{"scripts": {"build": "vite build"}}',
    ...many('dist'),
    'dist/big': 'x'.repeat(2000),
    a: 'a',
  }
  const patch = configured({ maxFileMiB: 0.001 })
  const { k, agent, checkpoints, turn, last, undo, text } = await startUndoing({ settings, files, patch })
  const asked = k.answer('rejected')
  await turn(bash('echo b > a'), bash('rm dist/1 dist/2; sleep 0; seq 28 60 | xargs -I N cp a dist/N'))
  writeFiles(k.cwd, { 'dist/1': 'built again' })
  expect([asked, paths(last().files)]).toEqual([[], ['a', 'dist']])
  const { conflicts } = await checkpoints.revert(agent, { direction: 'undo' })
  expect(conflicts).toMatchObject([{ path: 'dist', files: ['dist/28', 'dist/29'] }])
  expect(['dist/1', 'dist/2', 'dist/28'].map(text)).toEqual(['built again', 'x', 'b\n'])
  expect(await undo({ overwrite: conflicts })).toMatchObject({ conflicts: [], failures: [] })
  expect(['dist/1', 'dist/28', 'dist/29'].map(text)).toEqual(['built again', 'x', 'x'])
})

const OWN_FOLDERS = [
  [
    'has the name of build output, and nothing builds it',
    'out',
    { 'package.json': '{"scripts": {"build": "vite build"}}', 'tsconfig.json': '{}' },
  ],
  ['has such a name in a package that builds nothing', 'build', { 'package.json': '{}' }],
  ['has such a name inside another ignored folder', 'data/build', {}],
  ['is marked so that backups skip it', 'data', { 'data/CACHEDIR.TAG': '' }],
  ['holds more than a Python environment', 'data', { 'data/pyvenv.cfg': '' }],
  ['holds sources that were built in place', 'data', { 'data/CMakeCache.txt': '', 'data/CMakeLists.txt': '' }],
]

test.for(OWN_FOLDERS)('an ignored folder that %s comes back, or is asked about', async ([, folder, others]) => {
  const files = { '.gitignore': 'out\nbuild\ndata', ...others, [`${folder}/small`]: 'x' }
  const patch = configured({ maxFileMiB: 64 })
  const { k, turn, undo, sh } = await startUndoing({ settings, files, patch })
  const asked = k.answer('rejected')
  sh(`truncate -s 33M ${folder}/results`)
  await turn(bash(`rm -r ${folder}`))
  await undo()
  expect([asked, sh(`wc -c < ${folder}/results`).trim()]).toEqual([[], String(33 * 1024 * 1024)])
  sh(`truncate -s 65M ${folder}/results`)
  await turn(bash(`rm -r ${folder}`))
  expect([asked.length, existsSync(join(k.cwd, folder))]).toEqual([1, true])
})

test('a folder of the user’s that a command made too large is asked about before the next', async () => {
  const files = { '.gitignore': 'data', 'data/mine': 'x' }
  const { k, turn, text } = await startUndoing({ settings, files, patch: configured({ maxFiles: 20 }) })
  const asked = k.answer('rejected')
  await turn(bash('touch data/{1..30}'), bash('rm -r data'))
  expect([asked, text('data/mine')]).toMatchObject([[{ reason: 'data' }], 'x'])
})

test('a folder that is no longer ignored has not changed', async () => {
  const files = { '.gitignore': 'build\ndist', 'build/CACHEDIR.TAG': '', 'dist/a': 'a' }
  const { turn, last } = await startUndoing({ files })
  await turn(bash('echo > .gitignore'))
  expect(last()).toMatchObject({ files: [{ path: '.gitignore' }], gaps: [] })
})

test.for(['an undo', 'the next command'])(
  'changes that could not be listed after a call are found by %s',
  async (by) => {
    const { agent, during, turn, undo, checkpoints, text } = await startUndoing({ files: { a: 'a', b: 'b' } })
    const listing = vi.spyOn(agent.workspace.fs, 'inspectDir')
    await during(`${PAUSE}; rm a`, () => listing.mockRejectedValue(new Error('The link is down.')))
    expect(checkpoints.changes(agent.session)).toMatchObject([{ files: [], gaps: [{ reason: 'pending' }] }])
    listing.mockRestore()
    if (by === 'the next command') await turn(bash('rm b'))
    await undo({ overwrite: await checkpoints.conflicts(agent, { direction: 'undo' }) })
    expect(['a', 'b'].map(text)).toEqual(['a', 'b'])
    expect(checkpoints.changes(agent.session)[0]).toMatchObject({ files: [{ path: 'a' }], gaps: [] })
  },
)

test.runIf(process.platform === 'linux')('a file whose name is not UTF-8 is not deleted unasked', async () => {
  const { k, agent, turn, sh } = await startUndoing({ settings })
  sh(`mkdir docs; echo x > docs/$'\\xb1\\xa8'.txt`)
  const asked = k.answer('rejected')
  await turn(bash('rm -r docs'))
  expect([asked, sh('cat docs/*')]).toMatchObject([[{ cause: 'undo-names' }], 'x\n'])
  expect(JSON.stringify(agent.session.ofType('tool/result'))).toMatch(/not UTF-8.+rename/)
})
