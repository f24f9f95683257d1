import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { folderOutsideTmp, hasBubblewrap, sandboxed } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'

function prepare(cwd: string, HOME: string, script: string) {
  return execFileSync('bash', ['-ec', script], { cwd, env: { PATH: process.env.PATH, HOME }, stdio: 'pipe' }).toString()
}

describe.skipIf(!hasBubblewrap())('files in the sandbox', () => {
  test('a command writes in the workspace and its own temporary folder, and reads no secrets', async () => {
    const { k, userHome, run, succeeding } = await sandboxed('auto', { files: { '.bridle/notes': '' } })
    writeFiles(userHome, { '.ssh/id': 'key', '.netrc': 'key', '.npmrc': '//r.test/:_authToken=key' })
    symlinkSync(userHome, join(k.cwd, 'link'))
    const allowed = ['echo > new', 'echo kept > /tmp/t', 'test -s $TMPDIR/t', 'echo > /dev/stderr']
    const denied = [
      'echo > ../outside',
      'echo > ~/outside',
      'echo > link/outside',
      'ln ~/notes.txt hard',
      'echo > .bridle/settings.yaml',
      'mv .bridle away',
      'cat ~/.ssh/id',
      'cat link/.netrc',
      'cat ~/notes.txt',
      'grep key ~/.npmrc',
      'cat $BRIDLE_HOME/settings.yaml',
      'echo > $BRIDLE_HOME/policy.yaml',
      'test -w /proc/sys/kernel/core_pattern',
      'grep -q "CapEff:.*[1-9]" /proc/self/status',
      `test -e /proc/${process.pid}`,
    ]
    expect(await succeeding([...allowed, ...denied])).toEqual(allowed)
    expect(await run('cat /tmp/t', {}, await k.agent({ mode: 'auto' }))).toMatch(/No such file/)
  })

  test('read-only mode runs commands unasked, and they write nothing', async () => {
    const { succeeding } = await sandboxed('read-only', { files: { a: '' } })
    expect(await succeeding(['cat a', 'touch /tmp/t', 'touch b', 'rm a'])).toEqual(['cat a', 'touch /tmp/t'])
  })

  test('everyday work runs, and leaves nothing of the sandbox behind', async () => {
    const files = {
      'package.json': '{"name":"p","version":"1.0.0","scripts":{"test":"node test.mjs"}}',
      'test.mjs': `import { createServer } from 'node:http'
        const server = createServer((_, response) => response.end('pong')).listen(0, '127.0.0.1', async () => {
          console.log(await (await fetch('http://127.0.0.1:' + server.address().port)).text())
          process.exit()
        })`,
      'main.c': '#include <stdio.h>\nint main(void) { puts("built"); }',
    }
    const { k, userHome, run } = await sandboxed('auto', { files })
    prepare(k.cwd, userHome, 'git init -q')
    expect(await run('git add -A && git commit -qm one && git ls-files')).toBe('main.c\npackage.json\ntest.mjs')
    expect(await run('npm test --silent')).toBe('pong')
    expect(await run('npm pack --silent && npm cache add ./p-1.0.0.tgz')).toBe('p-1.0.0.tgz')
    expect(await run('gcc main.c && ./a.out')).toBe('built')
  })

  test("Git's hooks and config stay as they are, in submodules, worktrees and nested repositories too", async () => {
    const { k, userHome, run, succeeding } = await sandboxed('auto')
    prepare(
      k.cwd,
      userHome,
      `git init -q ~/lib; git -C ~/lib commit -q --allow-empty -m one; git init -q; git init -q nested
      git -c protocol.file.allow=always submodule add -q ~/lib a/b/lib; git commit -qm one; git worktree add -q ~/tree
      mkdir .hooks; git config core.hooksPath .hooks`,
    )
    const allowed = ['git -C a/b/lib commit --allow-empty -m two', 'touch a/x && git add a/x && git mv a/x x']
    const denied = [
      'echo > .git/hooks/pre-commit',
      'echo > .hooks/pre-commit',
      'mv .git old',
      'mv .git/hooks .git/old',
      'rm .git/config',
      'echo > a/b/lib/.git',
      'mv a old',
      'echo > .git/worktrees/tree/commondir',
    ]
    expect(await succeeding([...allowed, ...denied])).toEqual(allowed)
    for (const repository of ['.', 'nested', 'a/b/lib']) {
      expect(await run(`git -C ${repository} config core.fsmonitor x`)).toContain('were not saved: core.fsmonitor.')
      expect(prepare(k.cwd, userHome, `git -C ${repository} config --list`)).not.toContain('fsmonitor')
    }
    await run('git worktree prune')
    expect(await run('echo ../x > .git/commondir')).toMatch(/commondir is protected, so it was renamed/)
    expect(existsSync(join(k.cwd, '.git/commondir'))).toBe(false)

    const inTree = await k.ctx.agents.create({ cwd: join(userHome, 'tree'), choices: { mode: 'auto' } })
    const commit = 'git commit --allow-empty -m two'
    expect(await succeeding([commit, 'echo > .git', `echo > ${k.cwd}/y`], inTree)).toEqual([commit])

    const looking = await k.ctx.agents.create({ cwd: join(userHome, 'tree'), choices: { mode: 'read-only' } })
    expect(await run('git log -1 --format=%s', {}, looking)).toBe('two')

    const asked = k.answer('allowed-once')
    const blocked = await run('git config a.b c')
    await run('git config a.b c', { access: JSON.parse(/access: (.*)\]/.exec(blocked)![1]!) })
    expect(asked).toMatchObject([{ cause: 'protected-file' }])
    expect(prepare(k.cwd, userHome, 'git config a.b')).toBe('c\n')
  })

  test('a .git file opens no repository that does not point back', async () => {
    const { k, userHome, succeeding } = await sandboxed('auto')
    prepare(k.cwd, userHome, 'git init -q ~/other; echo "gitdir: $HOME/other/.git" > .git')
    expect(await succeeding(['echo > ~/other/.git/x'])).toEqual([])
  })

  test.each(['auto', 'full'])("the policy's path denials bind what a command does in %s mode", async (mode) => {
    const { k, userHome, run, succeeding } = await sandboxed(mode, {
      policy: "deny: [{ read: ['**/.env', conf/key, ~/private, '*.pem'] }, { write: [locked/, ./absent] }]",
      files: { '.env': 'S', 'a b/深/.env': 'S', 'conf/key': 'S', 'x.pem': 'S', 'locked/f': '', open: '' },
    })
    writeFiles(userHome, { 'private/p': 'S' })
    const allowed = ['cat open locked/f', 'echo > conf/other']
    const denied = [
      'cat .env',
      'cat a*/*/.env',
      'cat x.pem',
      'cat ~/private/p',
      'mv conf c',
      'echo > locked/g',
      'rm -r locked',
    ]
    expect(await succeeding([...allowed, ...denied, 'echo > $BRIDLE_HOME/policy.yaml'])).toEqual(allowed)
    writeFiles(k.cwd, { 'a b/.env': 'S' })
    expect(await run('grep -rsl S .')).not.toMatch(/env|key|pem/)
    await succeeding(['echo > absent; mkdir .bridle'])
    expect(['absent', '.bridle'].filter((name) => existsSync(join(k.cwd, name)))).toEqual([])
    expect(await succeeding(['echo > ~/free'])).toHaveLength(mode === 'full' ? 1 : 0)
  })

  test('more denied paths than can be protected stop the command', async () => {
    const files = Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`${index}.pem`, '']))
    const { run } = await sandboxed('auto', { files, policy: "deny: [{ read: '*.pem' }]" })
    expect(await run('true')).toMatch(/can protect 1000 paths/)
  })

  test("workspaces run at once and apart, also one that holds Bridle's home or lies in it", async () => {
    const { k, run, succeeding } = await sandboxed('auto')
    const open = (cwd: string) => k.ctx.agents.create({ cwd, choices: { mode: 'auto' } })
    const other = folderOutsideTmp()
    const both = [run(`touch mine ${other}/theirs`), run(`touch mine ${k.cwd}/theirs`, {}, await open(other))]
    await Promise.all(both)
    const found = [k.cwd, other].map((folder) => ['mine', 'theirs'].filter((name) => existsSync(join(folder, name))))
    expect(found).toEqual([['mine'], ['mine']])

    const allowed = ['touch new', 'touch $TMPDIR/t']
    const attempts = [
      ...allowed,
      'cat $BRIDLE_HOME/settings.yaml',
      'touch $BRIDLE_HOME/x',
      'mv $BRIDLE_HOME $BRIDLE_HOME.old',
    ]
    expect(await succeeding(attempts, await open(dirname(k.home)))).toEqual(allowed)
    writeFiles(k.home, { 'sample/a': '' })
    expect(await succeeding(attempts, await open(join(k.home, 'sample')))).toEqual(allowed)
  })

  test('a blocked redirection names its file, and an approved rerun opens that file alone', async () => {
    const { k, userHome, run } = await sandboxed('auto')
    const folder = folderOutsideTmp()
    const command = `echo made > ${folder}/out`
    const access = { write: [`${folder}/out`] }
    expect(await run(command)).toContain(`access: ${JSON.stringify(access)}`)
    const asked = k.answer('allowed-once')
    expect(await run(`${command}; touch ~/x`, { access })).toContain(`writing to ${userHome}.`)
    expect(readFileSync(join(folder, 'out'), 'utf8')).toBe('made\n')
    expect(asked).toMatchObject([{ cause: 'outside-workspace' }])
    await run(`touch ${folder}/other`, { access })
    expect(existsSync(join(folder, 'other'))).toBe(false)
    expect(await run(command)).toMatch(/blocked writing/)
  })
})
