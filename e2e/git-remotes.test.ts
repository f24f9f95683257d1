import { execFile } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { withoutCredentials } from '#sdk/node'
import { batchSshCommand } from '../plugins/workbench/git/batch-ssh.ts'
import { comparePage, kindOf, parseRemote } from '../plugins/workbench/pull-requests/hosts.ts'
import { hasSsh } from './launch/machine.ts'
import { GIT_ENV, startGitServer, WITH_REMOTE } from './support/git.ts'
import { startRepository } from './support/git-kernel.ts'
import { createScene, writeFiles } from './support/scene.ts'
import { startSshServer } from './support/ssh.ts'

const MAIN = { branch: 'main', remote: 'origin', to: 'main' }
const theirs = (script) => `(cd ../other; git pull -q; ${script}; save Theirs; git push -q)`

test('a rejected push, diverged branches and changes in the way each end well', async () => {
  const { sh, call, refusal, status } = await startRepository()
  sh(`${theirs('echo 1 > one')}; echo b > b; save Mine`)
  await expect(call('sync.push', MAIN)).rejects.toThrow('Pull, then push again')
  await call('sync.fetch')
  expect((await status()).upstream).toEqual({ name: 'origin/main', ahead: 1, behind: 1 })
  expect(await refusal('sync.integrate', MAIN)).toBe('GIT_DIVERGED')
  sh('echo staged >> a; git add a; echo new > 新')
  expect(await refusal('sync.integrate', { ...MAIN, how: 'rebase' })).toBe('GIT_DIRTY')
  expect(await call('sync.integrate', { ...MAIN, how: 'rebase', stash: true })).toEqual({
    result: 'done',
    stashed: false,
  })
  expect(sh('git status --porcelain; git stash list')).toBe('M  a\n?? 新')
  await call('sync.push', MAIN)
  expect(sh('git -C ../remote.git log --format=%s')).toBe('Mine\nTheirs\nStart')
  expect(await call('sync.integrate', MAIN)).toEqual({ result: 'unchanged' })

  sh(`echo .env > .git/info/exclude; echo mine > .env; ${theirs('echo theirs > .env')}; git fetch -q`)
  await expect(call('sync.integrate', MAIN)).rejects.toThrow('ignored files, which git cannot bring back: .env')
  expect(await refusal('branches.create', { name: 'b', from: 'refs/remotes/origin/main' })).toBe('GIT_IGNORED')
  sh('git branch -q theirs origin/main')
  expect(await refusal('branches.switch', { ref: 'refs/heads/theirs', stash: true })).toBe('GIT_IGNORED')
  expect(sh('cat .env')).toBe('mine')
})

test('a branch that was made from the project’s main can go to a fork, and then keeps going there', async () => {
  const script = `${WITH_REMOTE}; git clone -q --bare . ../fork.git; git remote add fork ../fork.git
    git switch -qc tax origin/main; save One`
  const { call } = await startRepository(script)
  expect((await call('sync.destination')).pushRemote).toBeUndefined()
  await call('sync.push', { branch: 'tax', remote: 'fork', to: 'tax' })
  expect(await call('sync.destination')).toMatchObject({
    pushRemote: 'fork',
    follows: { remote: 'origin', branch: 'main' },
  })
})

test('a new branch is published, and a forced push spares what was not seen', async () => {
  const { sh, call, refusal, status } = await startRepository(`${WITH_REMOTE}; git switch -qc 功能/税; save One`)
  const push = { branch: '功能/税', remote: 'origin', to: '功能/税' }
  expect(await refusal('sync.integrate', push)).toBe('NO_UPSTREAM')
  await call('sync.push', push)
  expect((await status()).upstream).toEqual({ name: 'origin/功能/税', ahead: 0, behind: 0 })
  sh('git commit -q --amend --allow-empty -m Two')
  const { published } = await call('sync.destination')
  expect([published.behind, await refusal('sync.push', push)]).toEqual([1, 'GIT_REJECTED'])
  sh('cd ../other; git fetch -q; git switch -q 功能/税; save Unseen; git push -q; cd ../project; git fetch -q')
  expect(await refusal('sync.push', { ...push, replace: published.commit })).toBe('GIT_STALE')
  await call('sync.push', { ...push, replace: (await call('sync.destination')).published.commit })
  expect(sh('git -C ../remote.git log --format=%s 功能/税')).toBe('Two\nStart')
  sh('git switch -q --detach')
  expect(await refusal('sync.push', push)).toBe('GIT_DETACHED')
})

test('an empty repository with no remote says so, and can then pull', async () => {
  const { sh, call, refusal, first } = await startRepository(`${WITH_REMOTE}; rm -rf .git a; git init -qb main`)
  expect([await refusal('sync.fetch'), await refusal('sync.push', MAIN)]).toEqual(['NO_REMOTE', 'NO_COMMIT'])
  expect([await first('branches.list'), await first('stash.list')]).toEqual([[], []])
  expect(await refusal('sync.addRemote', { url: '--upload-pack=x' })).toBe('BAD_NAME')
  await call('sync.addRemote', { url: '../remote.git' })
  await call('sync.fetch')
  sh('git config branch.main.remote origin; git config branch.main.merge refs/heads/main')
  await call('sync.integrate', MAIN)
  expect(sh('cat a')).toBe('a')
})

test('a corrected address keeps the user and password that were not shown, but never for another server', async () => {
  const { sh, call, refusal } = await startRepository(WITH_REMOTE)
  async function corrected(from, url) {
    sh(`git remote set-url origin '${from}'`)
    await call('sync.setAddress', { remote: 'origin', url })
    return sh('git config remote.origin.url')
  }
  // A plain SSH user is shown, so it was taken out on purpose.
  expect(await corrected('ssh://git@a.test/shop', 'ssh://a.test/shop')).toBe('ssh://a.test/shop')
  expect(await corrected('https://lin:p%40ss@a.test/x', 'https://a.test/商店')).toBe('https://lin:p%40ss@a.test/商店')
  for (const url of ['https://b.test/x', 'http://a.test/x', 'https://a.test:8443/x', 'https://wu@a.test/x', '../x.git'])
    expect(await corrected('https://lin:secret@a.test/x', url)).toBe(url)
  expect(await refusal('sync.setAddress', { remote: 'origin', url: 'https://a.test/x?token=…' })).toBe('BAD_NAME')
})

test('a password is asked for, can be refused, and is shown and kept nowhere', async () => {
  const { k, sh, call, refusal, client } = await startRepository(`${WITH_REMOTE}; save Mine`)
  const server = await startGitServer(dirname(k.cwd), 'lin:密 $x\\"')
  onTestFinished(server.close)
  const [questions, tasks] = [client.watch('git.questions', {}), client.watch('git.tasks', { cwd: k.cwd })]
  async function answer(kind, text) {
    await expect.poll(() => questions.at(-1)?.[0]?.kind).toBe(kind)
    await client.call('git.answer', { id: questions.at(-1)![0].id, answer: text })
  }
  sh(`git remote set-url origin http://${server.host}/remote.git`)
  const pushed = call('sync.push', MAIN)
  await answer('name', 'lin')
  // Staging does not wait for the network.
  await call('git.stage')
  await answer('secret', '密 $x\\"')
  await pushed
  expect(sh('git -C ../remote.git log -1 --format=%s')).toBe('Mine')

  sh(`git remote set-url origin http://hidden-token@${server.host}/remote.git`)
  const cancelled = refusal('sync.fetch')
  await answer('secret', undefined)
  expect(await cancelled).toBe('GIT_STOPPED')
  sh(`git remote set-url origin http://lin:hidden-word@${server.host}/remote.git`)
  const message = await call('sync.fetch').catch((error) => error.message)
  expect(message).toContain('did not accept your sign-in')
  expect(JSON.stringify([message, questions, tasks, await call('sync.destination')])).not.toMatch(/hidden|密/)
  expect(readdirSync(join(k.home, 'tmp')).filter((name) => name.startsWith('askpass'))).toEqual([])
})

test.runIf(hasSsh())(
  'ssh asks about a new host and a passphrase, and a workspace over SSH says what it cannot ask',
  async () => {
    const ssh = await startSshServer({ env: GIT_ENV })
    onTestFinished(ssh.close)
    const env = { BRIDLE_SSH_CONFIG: ssh.config, GIT_SSH_COMMAND: `ssh -F ${ssh.config}` }
    const { k, sh, call, client } = await startRepository(`${WITH_REMOTE}; save Mine`, { env })
    const questions = client.watch('git.questions', {})
    sh('git remote set-url origin "stranger:$PWD/../remote.git"')
    const pushed = call('sync.push', MAIN)
    await expect
      .poll(() => questions.at(-1))
      .toMatchObject([{ kind: 'confirm', text: expect.stringContaining('SHA256:') }])
    await client.call('git.answer', { id: questions.at(-1)![0].id, answer: 'yes' })
    await pushed
    expect(sh('git -C ../remote.git log -1 --format=%s')).toBe('Mine')

    const server = await startGitServer(dirname(k.cwd), 'lin:word')
    onTestFinished(server.close)
    const cwd = await client.call('workspaces.open', { path: `ssh://box${k.cwd}` })
    sh(`git remote set-url origin http://${server.host}/remote.git`)
    await expect(call('sync.fetch', { cwd })).rejects.toThrow(/credential helper[^]*Git runs on ssh:\/\/box/)
    sh('mkdir -p 库/x; echo 1 > 库/x/y; echo 库 > .git/info/exclude')
    const recipe = { carry: ['库/'], command: 'cat 库/x/y' }
    const setups = client.watch('worktrees.setup', { cwd: await call('worktrees.create', { cwd, name: 'w', recipe }) })
    await expect.poll(() => setups.at(-1)).toMatchObject({ phase: 'done', output: '1\n' })

    sh(
      `ssh-keygen -qp -P '' -N phrase -f ${dirname(ssh.config)}/user; git remote set-url origin "box:$PWD/../remote.git"`,
    )
    // This is how ssh is run on Windows.
    const batch = await batchSshCommand(k.ctx.workspaces.of(k.cwd))
    expect(batch).toBe(`${env.GIT_SSH_COMMAND} -oBatchMode=yes`)
    const fetching = promisify(execFile)('git', ['fetch'], { cwd: k.cwd, env: { ...k.env, GIT_SSH_COMMAND: batch } })
    await expect(fetching).rejects.toThrow('Permission denied (')
    const fetched = call('sync.fetch')
    await expect
      .poll(() => questions.at(-1))
      .toMatchObject([{ kind: 'secret', text: expect.stringContaining('passphrase') }])
    await client.call('git.answer', { id: questions.at(-1)![0].id, answer: 'phrase' })
    await fetched
  },
)

test('credentials are taken out of addresses', () => {
  const shown = {
    "'https://me:p@ss@host/a.git/': 403": "'https://host/a.git/': 403",
    'https://me:a/b@host/a': 'https://host/a',
    'https://token@host:8443/@scope/a': 'https://host:8443/@scope/a',
    'https://host:8443/@scope/a?private_token=abc&x=1': 'https://host:8443/@scope/a?private_token=…&x=1',
    'git@host:a/b.git': 'git@host:a/b.git',
    'ssh://git@host:2222/a.git': 'ssh://git@host:2222/a.git',
    'ssh://git:secret@host/a.git': 'ssh://host/a.git',
  }
  expect(Object.keys(shown).map(withoutCredentials)).toEqual(Object.values(shown))
})

test('each host has its compare page, and a folder has none', () => {
  const pages = {
    'git@github.com:o/r.git': 'https://github.com/o/r/compare/main...f/%E7%A8%8E%231?expand=1',
    'ssh://git@ssh.github.com:443/o/r': 'https://github.com/o/r/compare/main...f/%E7%A8%8E%231?expand=1',
    'https://me:word@gitlab.example.test:8443/g/s/r.git/':
      'https://gitlab.example.test:8443/g/s/r/-/merge_requests/new?merge_request%5Bsource_branch%5D=f%2F%E7%A8%8E%231&merge_request%5Btarget_branch%5D=main',
    'gitee.com:o/r.git': 'https://gitee.com/o/r/compare/main...f/%E7%A8%8E%231',
    'https://me@bitbucket.org/o/r.git':
      'https://bitbucket.org/o/r/pull-requests/new?source=f%2F%E7%A8%8E%231&dest=main',
    'ssh://git@gitea.example.test:2222/o/r.git': 'https://gitea.example.test/o/r/compare/main...f/%E7%A8%8E%231',
  }
  for (const [address, page] of Object.entries(pages)) {
    const project = parseRemote(address)!
    expect(comparePage(kindOf(project)!, { project, branch: 'f/税#1', base: 'main' })).toBe(page)
  }
  for (const folder of ['/srv/r.git', '../r', 'C:\\r', 'C:/r', 'file:///r']) expect(parseRemote(folder)).toBeUndefined()
})

test('gh gets the request in flags, and its refusals are told apart', async () => {
  const tools = await createScene()
  onTestFinished(tools.close)
  const at = (name) => join(tools.cwd, name)
  writeFiles(tools.cwd, {
    gh: `#!/bin/sh\n[ "$1" = --version ] && exec echo 2\nprintf '%s\\n' "$@" > ${at('args')}\n. ${at('reply')}`,
  })
  const script = `${WITH_REMOTE}; chmod +x ${at('gh')}; git switch -qc tax; git commit -q --allow-empty -m 加税 -m Why
    git push -qu origin tax; git remote set-url origin https://me:word@github.com/me/shop.git
    git remote add upstream git@github.com:acme/shop.git`
  const { call, refusal } = await startRepository(script, { env: { PATH: `${tools.cwd}:${process.env.PATH}` } })
  const proposal = await call('pullRequests.propose')
  expect(proposal).toMatchObject({
    kind: 'GitHub',
    hasGh: true,
    unpushed: false,
    base: 'main',
    title: '加税',
    body: 'Why',
  })
  expect(comparePage('GitHub', proposal)).toBe('https://github.com/acme/shop/compare/main...me:tax?expand=1')

  const [request, url] = [
    { branch: 'tax', base: 'main', title: '-税', body: '', draft: true },
    'https://github.com/acme/shop/pull/7',
  ]
  writeFiles(tools.cwd, { reply: `echo ${url}` })
  expect(await call('pullRequests.create', request)).toEqual({ url, existed: false })
  expect(readFileSync(at('args'), 'utf8').replaceAll('\n', ' ')).toBe(
    'pr create --repo=github.com/acme/shop --head=me:tax --base=main --title=-税 --body= --draft ',
  )
  writeFiles(tools.cwd, { reply: `printf 'a pull request already exists:\\n${url}\\n' >&2; exit 1` })
  expect(await call('pullRequests.create', request)).toEqual({ url, existed: true })
  writeFiles(tools.cwd, { reply: 'exit 4' })
  expect(await refusal('pullRequests.create', request)).toBe('GIT_AUTH')
})
