import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { hasBubblewrap, offerIn, pathWithout, sandboxed } from '#test/sandbox.ts'

async function inClone(env = {}) {
  const scene = await sandboxed('auto', { env })
  const outside = (script) =>
    execFileSync('bash', ['-ec', script], {
      cwd: scene.k.cwd,
      env: { PATH: process.env.PATH, HOME: scene.userHome },
      stdio: 'pipe',
    })
      .toString()
      .trim()
  outside(`git init -qb main; git commit -q --allow-empty -m one; git branch theirs; git clone -q --bare . .git/origin
    git branch -D theirs; git remote add origin "$PWD/.git/origin"; git fetch -q; mkdir part`)
  return { ...scene, outside }
}

describe.skipIf(!hasBubblewrap())('Git in the sandbox', () => {
  test('branches are tracked, pushed, renamed and deleted without a question', async () => {
    const { k, run, outside } = await inClone()
    const asked = k.answer('rejected')
    const upstreams = () =>
      outside("git for-each-ref --format='%(refname:short)>%(upstream:short)' refs/heads").split('\n')
    expect(await run('git branch -q --set-upstream-to=origin/main && git rev-parse --abbrev-ref @{u}')).toBe(
      'origin/main',
    )
    expect(await run('git switch -q theirs && git switch -qc 功能/一 && git push -qu origin HEAD')).toBe('[No output.]')
    expect(upstreams()).toEqual(['main>origin/main', 'theirs>origin/theirs', '功能/一>origin/功能/一'])
    expect(await run('git branch -m renamed && git branch -qD theirs && git config user.name "李 四"')).toBe(
      '[No output.]',
    )
    expect(upstreams()).toEqual(['main>origin/main', 'renamed>origin/功能/一'])
    expect(outside('git config user.name; grep -c theirs .git/config || true')).toBe('李 四\n0')
    expect(asked).toEqual([])
  })

  test.each([
    'git config core.hooksPath hooks',
    'git config alias.st "!sh x"',
    'git config include.path ../mine',
    'git config branch.main.mergeoptions "-s mine"',
    'git config branch.main.remote ./elsewhere',
    'git remote set-url origin https://elsewhere.test/x',
    'printf "[core]\\n\\tpager = x\\n[" >> .git/config',
    'ln -sf ~/.gitconfig "$(readlink .git/config)"',
  ])('`%s` changes nothing, says so and offers access', async (command) => {
    const { k, run, outside } = await inClone()
    const before = outside('cat .git/config')
    expect(offerIn(await run(command))).toEqual({ write: [join(k.cwd, '.git/config')] })
    expect(outside('cat .git/config')).toBe(before)
  })

  test("a job keeps the user's own changes to the config, and stays locked out after another command's", async () => {
    const { k, agent, run, outside } = await inClone()
    const script = 'echo up; git config user.name job; until [ -e go ]; do sleep 0.05; done; git config core.pager x'
    const job_id = /job-\w+/.exec(await run(script, { run_in_background: true }))[0]
    await run('git branch -u origin/main')
    outside('printf "[core]\\n\\teditor = mine\\n" >> .git/config; touch go')
    await k.call(agent, 'job_output', { job_id, waitMs: 20_000 })
    expect(outside('git config --local --get-regexp "user|editor|pager|merge"').split('\n').toSorted()).toEqual([
      'branch.main.merge refs/heads/main',
      'core.editor mine',
      'user.name job',
    ])
  })

  test('where the config cannot be redirected, access is offered although Git ends well', async () => {
    const { k, run } = await inClone({ PATH: pathWithout('perl') })
    expect(offerIn(await run('git branch -u origin/main'))).toEqual({ write: [join(k.cwd, '.git/config')] })
  })

  test('in a part of a repository, the rest is offered', async () => {
    const { k, run } = await inClone()
    const agent = await k.ctx.agents.create({ cwd: join(k.cwd, 'part'), choices: { mode: 'auto' } })
    const command = 'git commit -q --allow-empty -m two && git log -1 --format=%s'
    const access = offerIn(await run(command, {}, agent))
    expect(access).toEqual({ read: [k.cwd], write: [join(k.cwd, '.git')] })
    k.answer('allowed-once')
    expect(await run(command, { access }, agent)).toBe('two')
  })
})
