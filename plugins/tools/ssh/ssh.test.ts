import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { textOf } from '#sdk'
import { runCli, startCli } from '#test/cli.ts'
import { startKernel } from '#test/kernel.ts'
import { createScene, type SceneOptions, writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'
import { type SshOptions, startSshServer } from '#test/ssh.ts'
import { hasBubblewrap, hasSsh } from '../../../e2e/launch/machine.ts'

const LINGERER = 'sleep 300 & echo $! > child; echo once >> runs; wait'

function isAlive(pid: string): boolean {
  return new RegExp(`^\\s*${pid}\\s+[^Z\\s]`, 'm').test(String(execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'stat='])))
}

async function pidIn(folder: string) {
  await expect.poll(() => existsSync(join(folder, 'runs'))).toBe(true)
  return readFileSync(join(folder, 'child'), 'utf8').trim()
}

async function remote(options: SceneOptions = {}, ssh: SshOptions = {}) {
  const server = await startSshServer(ssh)
  onTestFinished(server.close)
  const k = await startKernel({
    profile: 'app',
    ...options,
    env: { BRIDLE_SSH_CONFIG: server.config, ...options.env },
  })
  const agentOn = (host: string, choices = {}) => k.ctx.agents.create({ cwd: `${host}:${k.cwd}`, choices })
  const said = async (agent, name: string, args: object) => textOf((await k.call(agent, name, { ...args })).content)
  return { k, server, agentOn, said, text: (name: string) => readFileSync(join(k.cwd, name), 'utf8') }
}

describe.skipIf(!hasSsh())('a workspace over SSH', () => {
  test('each way to fail names its remedy, and no host key is taken on trust', async () => {
    const { k, server } = await remote()
    const open = (path: string) => k.client().call('workspaces.open', { path })
    const knownHosts = () => readFileSync(join(dirname(server.config), 'known_hosts'), 'utf8')
    const before = knownHosts()
    await Promise.all([
      expect(open('stranger:')).rejects.toThrow(/host key .* is not known. Run `ssh stranger`/),
      expect(open('impostor:')).rejects.toThrow(/not the one that you trusted/),
      expect(open('locked:')).rejects.toThrow(/refused the login.*ssh-add/),
    ])
    expect(knownHosts()).toBe(before)
    server.down = true
    await expect(open('box:')).rejects.toThrow(/Could not reach ssh:\/\/box.*`ssh box` works/)
    server.down = false
    await expect(open('box:~/gone')).rejects.toThrow(/box:~\/gone does not exist/)
    expect(await open('box:~')).toBe(`ssh://box${server.userHome}`)
    expect(await k.client().call('ssh.hosts', {})).toEqual(['box', 'twin', 'stranger', 'impostor', 'locked'])
  })

  test.skipIf(!hasBubblewrap())('nothing reads or changes the local folder of the same name', async () => {
    const project = (side: string) => ({
      'a.txt': `${side} text`,
      'AGENTS.md': `Rules of the ${side} side`,
      '.agents/skills/tidy/SKILL.md': `---\ndescription: Skill of the ${side} side\n---\nTidy.`,
      '.bridle/settings.yaml': 'mcpServers: { own: { command: "true" } }',
    })
    const mount = { real: '', at: '' }
    const { k, server, agentOn, said, text } = await remote(
      { files: project('near'), env: { DEEPSEEK_API_KEY: 'hush', LOCAL_ONLY: 'here' } },
      { mount, bare: true },
    )
    Object.assign(mount, { real: join(server.userHome, 'real'), at: k.cwd })
    writeFiles(mount.real, project('far'))
    const agent = await agentOn('box', { mode: 'full' })
    const cwd = `ssh://box${k.cwd}`
    const client = k.client()

    k.model.script(
      calling('bash', { command: 'git init -q; cat a.txt; echo "[$DEEPSEEK_API_KEY$LOCAL_ONLY]"; echo new > b.txt' }),
      'Done.',
    )
    await k.turn(agent, 'Go')
    const request = JSON.stringify(agent.session.deriveRequest())
    expect(request).toMatch(/Rules of the far side/)
    expect(request).toMatch(/Skill of the far side/)
    expect(request).toContain('far text[]')
    expect(request).not.toMatch(/near (side|text)/)
    expect(k.ctx.settings.trustOf(cwd).state).toBe('nothing-to-trust')
    expect(await said(agent, 'grep', { pattern: ' text' })).toBe('a.txt:1:far text')
    expect(readdirSync(join(server.userHome, '.bridle/bin'))).toEqual([expect.stringMatching(/^rg-/)])

    await client.call('git.stage', { cwd, paths: ['b.txt'] })
    expect(String(execFileSync('git', ['ls-files'], { cwd: mount.real }))).toBe('b.txt\n')
    await k.ctx.checkpoints.revert(agent, { turn: 1, direction: 'undo' })
    expect(existsSync(join(mount.real, 'b.txt'))).toBe(false)

    const odd = `-it's $(a) "深"|\n.txt`
    await client.call('files.move', { cwd, path: 'a.txt', to: odd })
    expect([
      ...(await agent.workspace.fs.inspectDir(await agent.workspace.fs.resolve('.', { cwd: k.cwd }))).keys(),
    ]).toContain(odd)
    await client.call('files.trash', { cwd, path: 'AGENTS.md' })
    expect(readdirSync(mount.real).toSorted()).toEqual([odd, '.agents', '.bridle', '.git'])
    expect(readdirSync(k.cwd).toSorted()).toEqual(['.agents', '.bridle', 'AGENTS.md', 'a.txt'])
    expect(text('a.txt')).toBe('near text')
    expect(server.connections).toBe(1)
  })

  test('commands ask, grants stay with their machine, and the policy and marks follow links there', async () => {
    const { k, server, agentOn, said } = await remote({
      files: { 'real.txt': 'x' },
      policy: 'deny: [{ read: ~/keys }]',
    })
    writeFiles(k.cwd, { 'vault/id': 'secret' })
    symlinkSync(join(k.cwd, 'vault'), join(server.userHome, 'keys'))
    symlinkSync('real.txt', join(k.cwd, 'alias.txt'))
    const [box, twin] = await Promise.all([agentOn('box', { mode: 'auto' }), agentOn('twin', { mode: 'auto' })])
    const asked = k.answer({ outcome: 'allowed-once', scope: 'workspace' })
    for (const agent of [box, box, twin]) await said(agent, 'bash', { command: 'uname' })
    expect(asked.map(({ agent }) => agent.workspace.origin)).toEqual(['ssh://box', 'ssh://twin'])
    expect(k.ctx.permissions.rightsOf(await k.agent()).grants.filter(({ kind }) => kind === 'run')).toEqual([])

    expect(await said(box, 'read', { file_path: 'vault/id' })).toMatch(/policy.yaml denies reading/)
    expect(await said(box, 'write', { file_path: '~/.bridle/bin/rg', content: '' })).toMatch(/Bridle's own files/)
    const marked = await agentOn('box', { mode: 'full', readOnly: ['alias.txt'] })
    expect(await said(marked, 'write', { file_path: 'real.txt', content: '' })).toMatch(/marked .*real.txt read-only/)
    expect(await said(marked, 'bash', { command: 'true' })).toMatch(/without a sandbox/)
  })

  test('a cut link ends a command, which is not run again, and the next call reconnects', async () => {
    const { k, server, agentOn, said, text } = await remote()
    const agent = await agentOn('box', { mode: 'full' })
    const result = said(agent, 'bash', { command: LINGERER })
    const pid = await pidIn(k.cwd)
    expect(isAlive(pid)).toBe(true)
    server.cut()
    expect(await result).toMatch(/outcome unknown.*not run again/s)
    await expect.poll(() => isAlive(pid)).toBe(false)
    expect(await said(agent, 'bash', { command: 'exit 255' })).toBe('[Exit code 255.]')
    expect(text('runs')).toBe('once\n')
    expect(server.connections).toBe(2)
  })

  test('a write that is cut off is checked by its hash, at once or when the link is back', async () => {
    const { k, server, agentOn, said, text } = await remote()
    const agent = await agentOn('box', { mode: 'full' })
    const write = (name: string) => said(agent, 'write', { file_path: name, content: 'new' })
    server.cutWhen = () => existsSync(join(k.cwd, 'a'))
    expect(await write('a')).toMatch(/checked afterwards: done/)
    server.cutWhen = () => readdirSync(k.cwd).some((name) => name.endsWith('.tmp'))
    expect(await write('b')).toMatch(/checked afterwards: not done/)
    expect(existsSync(join(k.cwd, 'b'))).toBe(false)

    server.cutWhen = () => (server.down = existsSync(join(k.cwd, 'c')))
    expect(await write('c')).toMatch(/outcome unknown/)
    server.down = false
    await k.client().call('ssh.connect', { origin: 'ssh://box' })
    await expect
      .poll(() => JSON.stringify(agent.session.events))
      .toMatch(/link is back.*\/c: It was checked afterwards: done/)
    expect(text('c')).toBe('new')
  })

  test('a .bashrc that prints stays out of results, and Chinese names are shown as they are', async () => {
    const { k, server, agentOn, said } = await remote()
    writeFiles(server.userHome, { '.bashrc': 'echo Welcome' })
    writeFiles(k.cwd, { '周报.txt': '' })
    expect(await said(await agentOn('box', { mode: 'full' }), 'bash', { command: 'ls -b 周*' })).toBe('周报.txt')
  })

  test('the model is told of a job that a dropped link has ended', async () => {
    const { k, server, agentOn } = await remote()
    const agent = await agentOn('box', { mode: 'full' })
    await k.call(agent, 'bash', { command: 'echo up; sleep 300', run_in_background: true })
    server.cut()
    await expect.poll(() => k.ctx.sessionProjections.stateOf(agent.session, 'inbox')).toHaveLength(1)
    k.model.script('I see.')
    await k.turn(agent, 'And now?')
    expect(k.model.requests.at(-1)!.raw).toMatch(/dropped, which ended job-\w+/)
  })

  test('more commands than the server allows on one connection all run, and one whose own drops is lost', async () => {
    const { k, server, agentOn } = await remote()
    const { shell } = (await agentOn('box')).workspace
    const command = (index: number) => `touch ${index}; until [ -e go ]; do sleep 0.2; done; exit ${index}`
    const indexes = [...Array(11).keys()]
    const running = await Promise.all(indexes.map((index) => shell.start(command(index), { cwd: k.cwd })))
    await expect.poll(() => readdirSync(k.cwd).length).toBe(11)
    server.cutLatest()
    mkdirSync(join(k.cwd, 'go'))
    const exits = await Promise.all(running.map(({ exited }) => exited))
    expect(exits.filter(({ code }, index) => code !== index)).toEqual([{ code: null, signal: null, lost: true }])
  })

  test('a command that ends its own process group has not lost its link', async () => {
    const { agentOn, said } = await remote()
    const agent = await agentOn('box', { mode: 'full' })
    expect(await said(agent, 'bash', { command: 'kill 0' })).toBe('[Ended by SIGTERM.]')
  })

  test('bridle run works there, and killing it ends what it started', async () => {
    const server = await startSshServer()
    onTestFinished(server.close)
    const scene = await createScene({ env: { BRIDLE_SSH_CONFIG: server.config } })
    onTestFinished(scene.close)
    scene.model.script(calling('bash', { command: LINGERER }))
    const address = `ssh://box:${server.port}${scene.cwd}`
    const cli = startCli(scene, ['run', '--cwd', address, '--mode', 'full', 'Go'])
    const pid = await pidIn(scene.cwd)
    expect(isAlive(pid)).toBe(true)
    cli.child.kill('SIGKILL')
    await expect.poll(() => isAlive(pid)).toBe(false)
    await expect.poll(() => server.open()).toBe(0)
    expect(JSON.parse((await runCli(scene, ['sessions', 'list', '--json'])).stdout)).toMatchObject([{ cwd: address }])
  })
})
