import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { textOf } from '#sdk'
import { logged } from '#test/kernel.ts'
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

  test("a job reads the repository, and stays locked out after the user's Git has replaced the config", async () => {
    const { k, agent, run, outside } = await inClone()
    const script =
      'git log --format=%s; until [ -e go ]; do sleep 0.05; done; git config core.pager x; echo [a] >> .git/config'
    const started = await run(script, { run_in_background: true })
    expect(started).toContain('one')
    await run('git branch -u origin/main')
    outside('git config core.editor mine; touch go')
    const ended = await k.call(agent, 'job_output', { job_id: /job-\w+/.exec(started)[0], waitMs: 20_000 })
    expect(textOf(ended.content)).toContain('A background job cannot change a repository')
    expect(
      outside('git config --local --get-regexp "editor|pager|merge"; grep -c "\\[a]" .git/config || true')
        .split('\n')
        .toSorted(),
    ).toEqual(['0', 'branch.main.merge refs/heads/main', 'core.editor mine'])
  })

  test("what a command slips into a config that the user has just replaced is taken out, and the user's change stays", async () => {
    const { k, run, outside } = await inClone()
    const running = run('touch started; until [ -e go ]; do sleep 0.05; done; git config core.fsmonitor ./mine')
    await expect.poll(() => outside('ls')).toContain('started')
    outside('git remote add fork https://fork.test/x; touch go')
    expect(offerIn(await running)).toEqual({ write: [join(k.cwd, '.git/config')] })
    expect(outside('git remote; git config core.fsmonitor || true')).toBe('fork\norigin')
    expect(outside('cat .git/config.blocked-*')).toContain('fsmonitor')
  })

  test('a setting that the user makes during a command stays', async () => {
    const { run, outside } = await inClone()
    const running = run('touch started; until [ -e go ]; do sleep 0.05; done')
    await expect.poll(() => outside('ls')).toContain('started')
    outside('git config alias.co checkout; touch go')
    expect([await running, outside('git config alias.co')]).toEqual(['[No output.]', 'checkout'])
  })

  test('hooks in the working tree can be installed again as they are, and any change to them asks', async () => {
    const { k, agent, run, outside } = await inClone()
    const install = 'rm -f .husky/_/h && echo same > .husky/_/h'
    outside(`mkdir -p .husky/_; ${install}; echo mine > .husky/pre-commit; git config core.hooksPath .husky/_`)
    expect(await run(`bash -c '${install}'`)).toBe('[No output.]')
    const folder = join(k.cwd, '.husky')
    for (const command of ['echo new > .husky/_/post-commit', 'echo more >> .husky/pre-commit'])
      expect(offerIn(await run(command))).toEqual({ write: [folder] })
    expect(await run('mv .husky aside')).toContain('busy')

    const asked = k.answer('rejected')
    await run('echo new > .husky/_/post-commit', { access: { write: [`${folder}/_`] } })
    await k.call(agent, 'write', { file_path: '.husky/post-merge', content: 'new' })
    expect(asked.map(({ cause }) => cause)).toEqual(['protected-file', 'protected-file'])
    expect(outside('cat .husky/pre-commit; ls .husky .husky/_').split(/\s+/)).toEqual(
      'mine .husky: _ pre-commit .husky/_: h'.split(' '),
    )
  })

  test('a repository that a command makes comes out with nothing that runs a program', async () => {
    const { run, outside } = await inClone()
    expect(await run('git clone -q .git/origin plain && git init -q empty && git -C plain config user.name 李')).toBe(
      '[No output.]',
    )
    expect(outside('ls plain/.git empty/.git')).not.toContain('blocked')
    const result = await run(
      'git init -q new && git -C new config core.fsmonitor ./mine && echo > new/.git/hooks/pre-commit',
    )
    expect(result).toMatch(/pre-commit is protected[^]*not saved: core.fsmonitor/)
    expect(outside('git -C new config core.fsmonitor || ls new/.git/hooks/pre-commit || echo neither')).toBe('neither')
  })

  test('the offer saves a setting that was held back, even if the command would not set it again', async () => {
    const { k, agent, run, outside } = await inClone()
    await run(`[ -e done ] || git config core.hooksPath ".husky/it's"; touch done`)
    const asked = k.answer('allowed-once')
    await k.call(agent, 'bash', logged(agent, 'sandbox/blocked')[0].rerun)
    expect(asked[0].arguments.command).toContain('core.hookspath')
    expect(outside('git config core.hooksPath')).toBe(".husky/it's")
  })

  test('a sparse checkout is set, changed and ended, and its file can hold nothing else', async () => {
    const { run, outside } = await inClone()
    outside('mkdir a b; touch a/x b/x; git add .; git commit -qm two')
    for (const folder of ['a', 'b']) {
      expect(await run(`git sparse-checkout set ${folder}`)).toBe('[No output.]')
      expect(outside('git sparse-checkout list; ls -d [ab]')).toBe(`${folder}\n${folder}`)
    }
    expect(await run('git config --worktree core.pager x')).toContain('not saved: core.pager')
    expect(await run('git sparse-checkout disable')).toBe('[No output.]')
    expect(outside('git config core.sparseCheckout; ls -d [ab]; rm .git/config.worktree')).toBe('false\na\nb')
    expect(await run('git config --worktree core.pager x')).toContain('config.worktree is protected')
  })

  test('a worktree is added and removed whole, with at most one approval each', async () => {
    const { k, run, outside } = await inClone()
    const asked = k.answer('allowed-once')
    for (const folder of ['.trees/a', '../beside']) {
      expect(await run(`git worktree add -q -b ${folder.at(-1)} ${folder}`)).toBe('[No output.]')
      await run(`git worktree remove ${folder}`)
      expect(outside(`git worktree list | wc -l; ls -A ${folder} 2>/dev/null || true`)).toBe('1')
    }
    expect(asked.map(({ cause }) => cause)).toEqual(['protected-file', 'outside-workspace', 'protected-file'])
  })

  test('a nested clone is removed, and a bare repository outside is pushed to, after one offer', async () => {
    const { k, userHome, run, outside } = await inClone()
    outside('git init -q sub; git init -q --bare ~/far.git; git remote add far ~/far.git')
    k.answer('allowed-once')
    for (const [command, path] of [
      ['rm -rf sub', join(k.cwd, 'sub/.git')],
      ['git push -q far main', join(userHome, 'far.git')],
    ]) {
      const access = offerIn(await run(command))
      expect([access, await run(command, { access })]).toEqual([{ write: [path] }, '[No output.]'])
    }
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
