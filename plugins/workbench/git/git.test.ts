import { execSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import iconv from 'iconv-lite'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'

const INIT = 'git init -qb main; git config user.name Lin; git config user.email lin@example.test'
const COMMIT = 'git add -A; git commit -qm Start'

async function repository(files, script, folder = '.') {
  const env = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', LC_ALL: 'C', EMAIL: undefined }
  const k = await startKernel({ profile: 'app', settings: { mode: 'full' }, files, env })
  const sh = (command) => execSync(command, { cwd: k.cwd, env: k.env, encoding: 'utf8', stdio: 'pipe' }).trim()
  sh(script)
  const [client, cwd] = [k.client(), join(k.cwd, folder)]
  const statuses = client.watch('git.status', { cwd })
  await expect.poll(() => statuses.length).toBe(1)
  return {
    k,
    sh,
    status: () => statuses.at(-1),
    call: (name, input = {}) => client.call(name, { cwd, ...input }),
    async diff(path, staged) {
      const values = client.watch('git.diff', { cwd, path, staged })
      await expect.poll(() => values.length).toBe(1)
      return values[0]
    },
  }
}

test('odd names are staged, unstaged and committed on an unborn branch', async () => {
  const r = await repository({ '说明 一.md': 'a', '*': 'b', '-n': 'c' }, INIT)
  await r.call('git.stage', { paths: ['*'] })
  await expect.poll(r.status).toEqual({
    branch: 'main',
    truncated: false,
    files: [
      { path: '*', staged: 'added' },
      { path: '-n', unstaged: 'untracked' },
      { path: '说明 一.md', unstaged: 'untracked' },
    ],
  })
  await r.call('git.unstage')
  await Promise.all(['-n', '说明 一.md'].map((path) => r.call('git.stage', { paths: [path] })))
  await r.call('git.commit', { message: '#1 $(touch x) "税"\n\n--amend' })
  expect(r.sh('git log --format=%B')).toBe('#1 $(touch x) "税"\n\n--amend')
  await expect.poll(() => r.status().files).toEqual([{ path: '*', unstaged: 'untracked' }])
})

test('the status follows the agent, the editor, git in a terminal and a refresh', async () => {
  const r = await repository({}, 'true')
  const paths = () => r.status()?.files.map(({ path }) => path)
  expect(r.status()).toBeNull()
  r.k.model.script(calling('bash', { command: `${INIT}; echo a > a` }), 'Done.')
  await r.k.turn(await r.k.agent(), 'Begin')
  await expect.poll(paths).toEqual(['a'])
  await r.call('files.save', { path: 'b', text: 'b', version: null })
  await expect.poll(paths).toEqual(['a', 'b'])
  r.sh(`${COMMIT}; git checkout -q --detach`)
  await expect.poll(r.status).toMatchObject({ branch: r.sh('git rev-parse --short=7 HEAD'), files: [] })
  r.sh('touch c')
  await r.call('git.refresh')
  await expect.poll(paths).toEqual(['c'])
})

test('a subfolder shows its own files, renames, GBK text and what is staged outside it', async () => {
  const files = { '子 目录/old.txt': iconv.encode('这是中文说明\r\n', 'GBK'), top: 'a', other: 'a' }
  const script = `${INIT}; ${COMMIT}; echo b | tee top other; git add top; cd 子*; git mv old.txt '新 的.txt'`
  const r = await repository(files, script, '子 目录')
  expect(r.status().files).toEqual([
    { path: '新 的.txt', from: 'old.txt', staged: 'renamed' },
    { path: '../top', staged: 'modified' },
  ])
  writeFiles(r.k.cwd, { '子 目录/新 的.txt': iconv.encode('这是新的说明\r\n', 'GBK') })
  await r.call('git.refresh')
  expect(await r.diff('新 的.txt', false)).toEqual({
    kind: 'text',
    before: '这是中文说明\r\n',
    after: '这是新的说明\r\n',
  })
  expect(await r.diff('../top', true)).toEqual({ kind: 'text', before: 'a', after: 'b\n' })
  await r.call('git.unstage', { paths: ['../top'] })
  await r.call('git.stage')
  expect(r.sh('git diff --name-only').split('\n')).toEqual(['other', 'top'])
})

test('a conflict is marked and compared with our side, and binary and huge files say so', async () => {
  const sides = 'git checkout -qb side; echo theirs > a; git commit -qam A; git checkout -q main; echo ours > a'
  const r = await repository(
    { a: 'base\n', huge: 'x'.repeat(3_000_000) },
    `${INIT}; ${COMMIT}; ${sides}; git commit -qam B; git merge side; rm huge; printf 'a\\0b' > bin`,
  )
  expect(r.status().files).toContainEqual({ path: 'a', unstaged: 'conflicted' })
  expect(await r.diff('a', false)).toMatchObject({ before: 'ours\n', after: expect.stringContaining('<<<<<<<') })
  expect([await r.diff('bin', false), await r.diff('huge', false)]).toEqual([{ kind: 'binary' }, { kind: 'too-large' }])
  await r.call('git.unstage')
  expect(existsSync(join(r.k.cwd, '.git/MERGE_HEAD'))).toBe(true)
})

test('reading runs nothing that the repository configures, while the user’s own staging does', async () => {
  const traps = ['core.fsmonitor', 'filter.x.clean', 'diff.x.textconv'].map(
    (key) => `git config ${key} 'touch ran; cat'`,
  )
  const r = await repository(
    { a: 'a', '.gitattributes': 'a filter=x diff=x' },
    `${INIT}; ${COMMIT}; ${traps.join(';')}; printf b > a`,
  )
  expect(await r.diff('a', false)).toEqual({ kind: 'text', before: 'a', after: 'b' })
  expect(existsSync(join(r.k.cwd, 'ran'))).toBe(false)
  await r.call('git.stage', { paths: ['a'] })
  expect(existsSync(join(r.k.cwd, 'ran'))).toBe(true)
})

test('a missing identity is explained, and a hook that hangs can be stopped, with the files still staged', async () => {
  const r = await repository({ a: 'a' }, 'git init -q; git config user.useConfigOnly true; git add a')
  await expect(r.call('git.commit', { message: 'Start' })).rejects.toThrow(/git config --global user.email/)
  writeFiles(r.k.cwd, { '.git/hooks/pre-commit': '#!/bin/sh\ntouch .git/began; sleep 60' })
  r.sh(`${INIT}; chmod +x .git/hooks/pre-commit`)
  const stopped = r.call('git.commit', { message: 'Start' }).catch(({ code }) => code)
  await expect.poll(() => existsSync(join(r.k.cwd, '.git/began'))).toBe(true)
  await r.call('git.stop')
  expect(await stopped).toBe('GIT_STOPPED')
  expect(r.sh('git status --porcelain')).toBe('A  a')
  await r.call('git.unstage')
})

test('without git, a plain folder has no status and a command says what to install', async () => {
  const k = await startKernel({ profile: 'app', env: { PATH: '/nowhere' } })
  const statuses = k.client().watch('git.status', { cwd: k.cwd })
  await expect.poll(() => statuses).toEqual([null])
  await expect(k.client().call('git.stage', { cwd: k.cwd })).rejects.toThrow('git was not found. Install it')
})

test('conflict markers are found before staging and before a commit, until they are taken out', async () => {
  const sides = `git checkout -qb other; echo 1 > app/a.txt; ${COMMIT}; git checkout -q main; echo 2 > app/a.txt; ${COMMIT}`
  const r = await repository({ 'app/a.txt': '0' }, `${INIT}; ${COMMIT}; ${sides}; git merge other || true`, 'app')
  const markers = async (staged) => (await r.call('git.risks', { staged })).markers
  expect([r.status().mergeMessage, await markers(false)]).toEqual(["Merge branch 'other'", ['a.txt']])
  await r.call('git.stage', { paths: ['a.txt'] })
  writeFiles(r.k.cwd, { 'app/a.txt': '3' })
  expect([await markers(true), await markers(false)]).toEqual([['a.txt'], []])
})

test('a hook’s complaint has no colour codes', async () => {
  const r = await repository({ 'a.txt': 'a' }, `${INIT}; git add -A`)
  writeFiles(r.k.cwd, { '.git/hooks/pre-commit': '#!/bin/sh\nprintf "\\033[31mLint\\033[0m failed"; exit 1' })
  r.sh('chmod +x .git/hooks/pre-commit')
  await expect(r.call('git.commit', { message: 'A' })).rejects.toThrow(/: Lint failed$/)
})
