import { execSync } from 'node:child_process'
import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { folderOutsideTmp, hasBubblewrap } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'

async function repository(commit = 'git add -A; git commit -qm Start') {
  const HOME = folderOutsideTmp({
    '.gitconfig': '[user]\nname = Lin\nemail = lin@example.test\n',
    '项目/app/a.txt': 'a',
  })
  const k = await startKernel({ profile: 'app', env: { HOME } })
  const [cwd, client] = [join(HOME, '项目'), k.client()]
  const sh = (command, where = cwd) => execSync(command, { cwd: where, env: k.env, encoding: 'utf8' }).trim()
  sh(`git init -qb main; ${commit}`)
  return { k, cwd, sh, call: (name, input = {}) => client.call(name, { cwd, ...input }) }
}

test('worktrees are made beside the repository, from a subfolder or another worktree too', async () => {
  const { cwd, call } = await repository()
  const first = await call('worktrees.create', { cwd: join(cwd, 'app'), name: ' 修复 登录 ' })
  expect(first).toBe(`${cwd}.worktrees/修复-登录/app`)
  expect(await call('worktrees.create', { cwd: first, name: 'b' })).toBe(`${cwd}.worktrees/b/app`)
  expect(await call('worktrees.list', { cwd: first })).toMatchObject([
    { path: cwd, branch: 'main', main: true, current: false },
    { branch: 'b', main: false, current: false },
    { branch: '修复-登录', current: true },
  ])
})

test('a bad name, a taken name and a branch without commits are refused, and leave nothing behind', async () => {
  const { cwd, call, sh } = await repository('true')
  await expect(call('worktrees.create', { name: 'a' })).rejects.toThrow('Commit first')
  sh('git add -A; git commit -qm Start')
  writeFiles(`${cwd}.worktrees`, { 'taken/mine': 'x' })
  const reasons = {
    '': 'letters',
    '../up': 'letters',
    '-f': 'letters',
    taken: 'exists',
    main: 'exists',
    'a..b': 'valid',
  }
  for (const [name, reason] of Object.entries(reasons))
    await expect(call('worktrees.create', { name })).rejects.toThrow(reason)
  expect([sh('git branch'), sh('ls ../项目.worktrees')]).toEqual(['* main', 'taken'])
})

test('removing loses no work that the user was not warned of, and keeps the branch', async () => {
  const { cwd, call, sh } = await repository()
  const path = await call('worktrees.create', { name: 'a' })
  await expect(call('worktrees.remove', { path: cwd, discard: 0 })).rejects.toThrow(
    'not a worktree that can be removed',
  )
  sh('git checkout -q --detach; git commit -qm Loose --allow-empty', path)
  await expect(call('worktrees.remove', { path, discard: 0 })).rejects.toThrow('on no branch')
  sh('git checkout -qB a; git config status.showUntrackedFiles no; touch one two', path)
  await expect(call('worktrees.remove', { path, discard: 1 })).rejects.toThrow('2 file(s)')
  await call('worktrees.remove', { path, discard: 2 })
  expect([existsSync(path), sh('git log -1 --format=%s a')]).toEqual([false, 'Loose'])

  const lost = await call('worktrees.create', { name: 'lost' })
  rmSync(lost, { recursive: true })
  expect((await call('worktrees.list'))[1]).toMatchObject({ missing: true })
  await call('worktrees.remove', { path: lost, discard: 0 })
  expect(await call('worktrees.list')).toHaveLength(1)
})

test('removing names unsaved text, jobs and sessions, stops the jobs and keeps the sessions', async () => {
  const { k, call } = await repository()
  const path = await call('worktrees.create', { name: 'a' })
  const agent = await k.ctx.agents.create({ cwd: join(path, 'app'), choices: { mode: 'full' } })
  const command = 'echo up; sleep 600'
  await k.call(agent, 'bash', { command, run_in_background: true })
  await k.client().call('uiState.set', { key: `unsaved:${JSON.stringify([path, 'app/a.txt'])}`, value: { text: 'b' } })
  const occupants = () => call('worktrees.occupants', { path })

  await expect(call('worktrees.remove', { path, discard: 0 })).rejects.toThrow('unsaved text in app/a.txt')
  expect(await occupants()).toEqual({ unsaved: ['app/a.txt'], jobs: [command], sessions: 1 })
  await call('worktrees.remove', { path, discard: 0, unsaved: ['app/a.txt'] })
  expect([existsSync(path), await occupants()]).toMatchObject([false, { jobs: [], sessions: 1 }])
})

test.runIf(hasBubblewrap())(
  'a sandboxed agent commits in its worktree, and cannot write to the main folder',
  async () => {
    const { k, cwd, call, sh } = await repository()
    const path = await call('worktrees.create', { name: 'own' })
    const agent = await k.ctx.agents.create({ cwd: path, choices: { mode: 'auto' } })
    writeFiles(path, {
      'app/work.sh': `echo b > app/a.txt; git add -A; git commit -qm Mine; echo b > ${cwd}/app/a.txt`,
    })
    await k.call(agent, 'bash', { command: 'bash app/work.sh' })
    expect(sh('git show --format=%s --name-only own').split(/\n+/)).toEqual(['Mine', 'app/a.txt', 'app/work.sh'])
    expect(sh('cat app/a.txt')).toBe('a')
  },
)

test('a name may have slashes, and that of a removed worktree takes its branch up again', async () => {
  const { cwd, call, sh } = await repository()
  const path = await call('worktrees.create', { name: 'feat/a' })
  expect([path, sh('git branch --show-current', path)]).toEqual([`${cwd}.worktrees/feat-a`, 'feat/a'])
  sh('git commit -qm Work --allow-empty', path)
  await call('worktrees.remove', { path, discard: 0 })
  expect(await call('worktrees.create', { name: 'feat/a' })).toBe(path)
  expect(sh('git log -1 --format=%s%d', path)).toBe('Work (HEAD -> feat/a)')
})
