import { expect, test } from 'vitest'
import { findConflicts, resolution } from '../plugins/workbench/git-conflicts/markers.ts'
import { WITH_REMOTE } from './support/git.ts'
import { startRepository } from './support/git-kernel.ts'

const START = 'git init -qb main; save Start'
const local = (name) => ({ ref: `refs/heads/${name}` })

test('branches with odd names are made, followed, switched to, merged and deleted', async () => {
  const script = `${WITH_REMOTE}; git -C ../other push -q origin HEAD:refs/heads/-远程; git fetch -q; git update-ref refs/heads/-x HEAD`
  const { sh, call, refusal, status, first } = await startRepository(script)
  for (const name of ['', '-f', 'a..b', 'HEAD', '@{-1}'])
    expect(await refusal('branches.create', { name })).toBe('BAD_NAME')
  await call('branches.switch', { ref: 'refs/remotes/origin/-远程' })
  expect(await status()).toMatchObject({ branch: '远程', upstream: { name: 'origin/-远程' } })
  await call('branches.create', { name: '修复 登录' })
  sh('echo b > a; save Fix; git tag 修复-登录 main; echo dirty > a')
  expect(await refusal('branches.switch', local('-x'))).toBe('GIT_DIRTY')
  expect(await call('branches.switch', { ...local('-x'), stash: true })).toEqual({ stashed: true })
  expect(await first('stash.list')).toMatchObject([{ message: 'Set aside on leaving 修复-登录', branch: '修复-登录' }])
  expect(await refusal('branches.delete', { ...local('修复-登录'), lose: 0 })).toBe('GIT_LOOSE')
  await call('branches.merge', local('修复-登录'))
  await call('branches.delete', { ...local('修复-登录'), lose: 0 })
  expect(sh('cat a; git switch -q --detach; save Loose')).toBe('b')
  expect(await refusal('branches.switch', local('main'))).toBe('GIT_LOOSE')
  await call('branches.switch', { ...local('main'), leave: true })
  await call('branches.merge', local('-x'))
  expect((await first('branches.list')).find(({ current }) => current)).toMatchObject({
    name: 'main',
    ahead: 1,
    behind: 0,
  })
})

test('history is paged, and a commit has its files and their diffs', async () => {
  const many = `seq 100 | while read n; do printf 'commit refs/heads/main\\ncommitter L <l@x> 1 +0000\\ndata 1\\nn\\n'; done | git fast-import --quiet`
  const script = `git init -qb main; ${many}; mkdir 子; echo 1 > 子/旧; save Add; git mv 子/旧 子/-新; echo b > a; save 改名`
  const { k, call, status } = await startRepository(script)
  const [from, cwd] = [(await status()).commit, `${k.cwd}/子`]
  const [one, two] = await Promise.all([0, 100].map((skip) => call('history.page', { from, skip })))
  expect([one.commits.length, one.more, two.commits.length, two.more]).toEqual([100, true, 2, false])
  expect(one.commits[0]).toMatchObject({ subject: '改名', author: 'Lin', refs: ['main'] })
  const { files } = await call('history.commit', { cwd, hash: from })
  expect(files).toMatchObject([
    { path: '../a', change: 'modified' },
    { path: '-新', from: '旧', change: 'renamed' },
  ])
  expect(await call('history.diff', { cwd, ...files[0] })).toEqual({ kind: 'text', before: 'a\n', after: 'b\n' })
})

test('a stash is known by its hash, holds new files, and survives its conflicts', async () => {
  const { sh, call, refusal, first, status } = await startRepository(`${START}; echo stashed > a; echo n > 新`)
  await call('stash.save', { message: '--半成品' })
  expect(await refusal('stash.save', { message: '' })).toBe('NO_CHANGES')
  const [{ hash, message }] = await first('stash.list')
  const { files } = await call('history.commit', { hash, stash: true })
  expect([message, ...files.map(({ path }) => path)]).toEqual(['--半成品', 'a', '新'])
  sh('echo later > a; git stash -q; echo committed > a; save Other')
  expect(await call('stash.apply', { hash, pop: true })).toEqual({ result: 'conflicts', stashed: true })
  expect(await refusal('branches.create', { name: 'b' })).toBe('GIT_UNFINISHED')
  await call('conflicts.abort')
  expect([sh('cat a'), (await status()).files]).toEqual(['committed', [{ path: '新', unstaged: 'untracked' }]])
  await call('stash.drop', { hash })
  expect(sh('git stash list | wc -l; git show stash:a').trim()).toBe('1\nlater')
  expect(await refusal('stash.drop', { hash })).toBe('NO_STASH')
})

test('a stash that cannot come back leaves what is staged alone', async () => {
  const script = `echo 0 > b; echo 0 > c; ${START}; echo 1 | tee a b; git add b; git stash -q; echo 2 | tee a c; git add c; echo 3 > c`
  const { sh, refusal } = await startRepository(script)
  expect(await refusal('stash.apply', { hash: sh('git rev-parse stash'), pop: true })).toBe('GIT_DIRTY')
  expect(sh('git show :c; cat a c')).toBe('2\n2\n3')
})

test('deleted and binary files are resolved whole, and a rebase goes on from conflict to conflict', async () => {
  const script = `printf '\\0' > 图; echo 0 > ./-gone; ${START}; git switch -qc side; printf '\\0s' > 图; git rm -q -- -gone; save One
    echo side > a; save Two; git switch -q main; printf '\\0m' > 图; echo 1 > ./-gone; echo main > a; save Main`
  const { sh, call, refusal, status } = await startRepository(script)
  expect((await call('branches.merge', local('side'))).result).toBe('conflicts')
  expect(await call('conflicts.describe', { path: '图' })).toEqual({
    ours: true,
    theirs: true,
    editable: false,
    operation: 'merge',
  })
  expect(await call('conflicts.describe', { path: '-gone' })).toMatchObject({ ours: true, theirs: false })
  expect(await refusal('conflicts.continue')).toBe('GIT_UNFINISHED')
  await call('conflicts.abort')
  expect(sh('git status --porcelain; git switch -q side; git rebase main >/dev/null || true')).toBe('')
  expect(await status()).toMatchObject({ operation: 'rebase', detached: true })
  for (const path of ['图', '-gone']) await call('conflicts.take', { path, side: 'theirs' })
  expect(await call('conflicts.continue')).toEqual({ result: 'conflicts' })
  await call('conflicts.take', { path: 'a', side: 'ours' })
  expect(await call('conflicts.continue')).toEqual({ result: 'done' })
  expect(sh('git log --format=%s; ls; cat a 图')).toBe('One\nMain\nStart\na\n图\nmain\n\0s')
})

test('a cherry-pick of several commits goes on after one is committed with another message', async () => {
  const script = `${START}; git switch -qc side; echo side > a; save One; echo b > b; save Two
    git switch -q main; echo main > a; save Main; git cherry-pick main..side >/dev/null || true`
  const { sh, call, status } = await startRepository(script)
  await call('conflicts.take', { path: 'a', side: 'theirs' })
  await call('git.commit', { message: 'Reworded' })
  expect((await status()).operation).toBe('cherry-pick')
  expect(await call('conflicts.continue')).toEqual({ result: 'done' })
  expect([sh('git log --format=%s'), (await status()).operation]).toEqual(['Two\nReworded\nMain\nStart', undefined])
})

test('a submodule’s folder follows the side that is taken, so that staging all keeps the choice', async () => {
  const script = `git init -qb main lib; cd lib; save Zero; cd ..; ${START}
    for name in side ours; do git switch -qc $name main; (cd lib; git switch -qc $name main; save $name); save $name; done`
  const { sh, call } = await startRepository(script)
  const [ours, theirs] = sh('git -C lib rev-parse ours side').split('\n')
  expect((await call('branches.merge', local('side'))).result).toBe('conflicts')
  expect((await call('conflicts.describe', { path: 'lib' })).commits).toEqual({ ours, theirs })
  await call('conflicts.take', { path: 'lib', side: 'theirs' })
  await call('git.stage')
  expect(sh('git rev-parse :lib')).toBe(theirs)
})

test('markers of each style and size are found, and text that looks like one is left', () => {
  const lines = `Title
=======
<<<<<<< HEAD
ours
||||||| base
<<<<<<<<< inner
=========
>>>>>>>>> inner
=======
theirs
>>>>>>> side
<<<<<<<<<< HEAD
=======
==========
>>>>>>>>>> side
<<<<<<< never closed`.split('\n')
  const [first, second, ...rest] = findConflicts(lines)
  const choices = ['ours', 'theirs', 'both'] as const
  expect(choices.map((choice) => resolution(lines, first, choice))).toEqual([['ours'], ['theirs'], ['ours', 'theirs']])
  expect([resolution(lines, second, 'both'), rest]).toEqual([['======='], []])
})

test('a draft follows recent messages, sees no secret or hidden file, and says what it lacks', async () => {
  const files = {
    '.env': 'API_TOKEN=zq81Lw02Kd93Jf74Hs\n',
    'private/plan.md': 'Merger\nwith\nAcme\n',
    'old/.env': 'DB_PASSWORD=Xv93kq0Pw7Lm\n',
  }
  const script = `git init -qb main; git add private old; git commit -qm 'feat: 开始'; git mv private/plan.md moved.md; git rm -qr old
    echo 'call("zq81Lw02Kd93Jf74Hs", "Xv93kq0Pw7Lm", "https://me:hunter@host/")' > 代码.js; seq -f 'a long line, number %g' 4000 > big`
  const { k, sh, call, refusal } = await startRepository(script, { files, policy: 'deny:\n  - read: private/**\n' })
  expect(await refusal('commitDrafts.write')).toBe('POLICY')
  sh('git add -A')
  k.model.script('```\nfeat: 调用\n```')
  expect(await call('commitDrafts.write')).toEqual({ message: 'feat: 调用', withheld: 3, cut: true })
  const sent = JSON.stringify(k.model.requests.map(({ body }) => body))
  expect(sent).toMatch(/feat: 开始.*\[cut\].*call\(/)
  expect(sent).not.toMatch(/zq81|Xv93|hunter|Merger|plan\.md|moved\.md/)
  expect(sent.length).toBeLessThan(50_000)
})

test('a worktree takes ignored files along, and runs only the command that it is given', async () => {
  const script = `printf '.env\\nlib/\\nout\\n' > .gitignore; ${START}; echo 1 > .env; mkdir lib; ln -s ../a lib/link; touch out`
  const { k, sh, call, client } = await startRepository(script)
  expect(await call('worktrees.choices')).toMatchObject({
    ignored: ['.env', 'lib/', 'out'],
    last: { carry: [], command: '' },
  })
  const recipe = { carry: ['.env', 'lib/', '../home'], command: 'cat .env; touch ran; [ -e go ] || sleep 60' }
  const cwd = await call('worktrees.create', { name: 'one', recipe })
  const setups = client.watch('worktrees.setup', { cwd })
  await expect.poll(() => setups.at(-1)).toMatchObject({ phase: 'running', output: '1\n', skipped: ['../home'] })
  await call('worktrees.steerSetup', { cwd, wish: 'stop' })
  await expect.poll(() => setups.at(-1)?.phase).toBe('stopped')
  const afterRestart = (await k.another({ profile: 'app' })).client().watch('worktrees.setup', { cwd })
  await expect.poll(() => afterRestart.at(-1)?.phase).toBe('stopped')
  expect(sh(`cd ${cwd}; touch go; readlink lib/link; [ ! -e out ]`)).toBe('../a')
  await call('worktrees.steerSetup', { cwd, wish: 'retry' })
  await expect.poll(() => setups.at(-1)?.phase).toBe('done')
  expect((await call('worktrees.choices', { cwd })).last).toEqual({ ...recipe, carry: ['.env', 'lib/'] })
  expect(sh(`ls ${await call('worktrees.create', { name: 'two' })}`)).toBe('a')
})

test('a worktree is merged back with its uncommitted work, past changes in the main folder', async () => {
  const { k, sh, call, refusal } = await startRepository(`seq 9 > a; ${START}`)
  const path = await call('worktrees.create', { name: '任务' })
  sh(`echo mine >> a; cd ${path}; { echo task; seq 9; } > a; echo n > new`)
  expect(await call('worktrees.planMerge', { path })).toMatchObject({
    main: k.cwd,
    into: 'main',
    commits: 0,
    uncommitted: ['a', 'new'],
  })
  const merging = { path, into: 'main', message: 'Task' }
  expect(await refusal('worktrees.merge', { ...merging, into: 'other' })).toBe('GIT_MOVED')
  expect(await refusal('worktrees.merge', merging)).toBe('GIT_DIRTY')
  expect(await call('worktrees.merge', { ...merging, stash: true })).toEqual({ result: 'done', stashed: false })
  expect(sh('git log -1 --format=%s; head -1 a; tail -1 a; git status --porcelain')).toBe('Task\ntask\nmine\n M a')

  sh(`echo ours > new; git commit -qm Ours new; git add a; echo theirs > ${path}/new`)
  expect(await refusal('worktrees.merge', merging)).toBe('GIT_DIRTY')
  expect(await call('worktrees.merge', { ...merging, stash: true })).toEqual({ result: 'conflicts', stashed: true })
  expect(sh('git show stash:a | tail -1')).toBe('mine')
  expect(await refusal('worktrees.planMerge', { path })).toBe('GIT_UNFINISHED')
})
