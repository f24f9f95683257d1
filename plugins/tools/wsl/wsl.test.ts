// Through a stand-in for wsl.exe, with the real bubblewrap of this Linux.
import { execFileSync } from 'node:child_process'
import { createHash, randomBytes } from 'node:crypto'
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { type BackgroundJob, type JsonObject, textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { hasBubblewrap, offerIn, serve } from '#test/sandbox.ts'
import { writeFiles } from '#test/scene.ts'
import { standInWsl } from '#test/wsl.ts'
import { recognise } from './address.ts'

test.each([
  ['wsl://Ubuntu/home/me/a\\b', '/home/me/a\\b'],
  ['wsl://Ubuntu/~/app', '~/app'],
  ['wsl://Ubuntu', '~'],
  ['\\\\wsl.localhost\\Ubuntu\\home\\我的 项目', '/home/我的 项目'],
  ['\\\\WSL$\\Ubuntu', '/'],
  ['//wsl$/Ubuntu/srv', '/srv'],
  ['\\\\?\\UNC\\wsl.localhost\\Ubuntu\\srv', '/srv'],
])('%s is a folder in Ubuntu', (typed, path) => {
  expect(recognise(typed)).toEqual({ origin: 'wsl://Ubuntu', path })
})

test('other servers are left alone, and no name can pass for an option', () => {
  expect(['\\\\wslserver\\share', 'C:\\wsl$\\Ubuntu', 'wsl:app'].flatMap((typed) => recognise(typed) ?? [])).toEqual([])
  for (const typed of ['wsl://--shutdown/', 'wsl://a b/', '\\\\wsl$'])
    expect(() => recognise(typed)).toThrow('is not the name')
})

async function inWsl({ distribution = 'Ubuntu', knowsUtf8 = true } = {}) {
  const wsl = standInWsl({ knowsUtf8 })
  onTestFinished(wsl.close)
  const root = join(wsl.userHome, '我的 项目')
  writeFiles(root, { 'a.txt': 'one\n' })
  execFileSync('git', ['init', '-q', root])
  const k = await startKernel({
    env: { PATH: `${wsl.folder}:${process.env.PATH}`, WSLENV: 'SHARED', SHARED: 'from-windows' },
  })
  const agent = await k.ctx.agents.create({ cwd: `wsl://${distribution}${root}`, choices: { mode: 'auto' } })
  const call = async (name: string, args: JsonObject) => textOf((await k.call(agent, name, args)).content)
  const run = (command: string, more = {}) => call('bash', { command, ...more })
  /** Those that end well. They are in a script, so the sandbox stops them and not the reading of their words. */
  async function succeeding(commands: string[]) {
    writeFiles(root, {
      'try.sh':
        commands.map((each, index) => `(${each}) >/dev/null 2>&1 && echo passed ${index}`).join('\n') + '\necho end',
    })
    const output = await run('bash try.sh')
    expect(output).toContain('end')
    return commands.filter((_, index) => output.includes(`passed ${index}\n`))
  }
  return { ...wsl, k, agent, root, call, run, succeeding }
}

describe.skipIf(!hasBubblewrap())('a folder in WSL', () => {
  test.each([true, false])('distributions are listed, and a wrong name is explained (UTF-8: %s)', async (knowsUtf8) => {
    const { k, root } = await inWsl({ knowsUtf8 })
    expect(await k.client().call('wsl.distributions', {})).toEqual(['Ubuntu', 'Leaky', 'Old'])
    await expect(k.ctx.workspaces.open('wsl://Arch/')).rejects.toThrow('(不存在具有所提供名称的分发。 Wsl/Service')
    const { address } = await k.ctx.workspaces.open(`\\\\wsl.localhost\\Ubuntu${root.replaceAll('/', '\\')}`)
    expect(address).toBe(`wsl://Ubuntu${root}`)
  })

  test('a command works unasked in the workspace, and reaches neither secrets nor Windows', async () => {
    const { k, root, userHome, drive, run, call, succeeding } = await inWsl()
    const asked = k.answer('rejected')
    writeFiles(userHome, { '.ssh/id': 'key', '.npmrc': 'fund=false\n//a.test/:_authToken=hidden\n' })
    writeFiles(root, { '.bridle/settings.yaml': '', 'deep/er/a.pem': 'key', 'locked/a': '' })
    writeFiles(k.home, { 'policy.yaml': 'deny:\n  - read: "*.pem"\n  - write: ./locked\n' })
    const [{ host }] = await Promise.all([serve('127.0.0.1'), serve(join(root, 'interop'))])
    const allowed = [
      'git add a.txt && git commit -m First',
      'node -e 0',
      'test $GOPROXY = https://go.test',
      'grep fund ~/.npmrc',
      'echo shared > /tmp/note',
      'touch "$XDG_CACHE_HOME/a"',
    ]
    const forbidden = [
      ...['.git/config', '.git/hooks/pre-commit', '.bridle/settings.yaml', 'locked/a', '~/outside'].map(
        (path) => `echo >> ${path}`,
      ),
      ...['~/.ssh/id', 'deep/er/a.pem', `'${drive}/Windows/tool.exe'`].map((path) => `grep . ${path}`),
      'mv .git other',
      'grep hidden ~/.npmrc',
      'tool.exe',
      'printenv WSL_INTEROP',
      'env | grep hidden',
      `curl --noproxy '*' http://${host}/`,
      'curl --unix-socket interop http://a/',
      `perl -e 'socket(S, 40, 1, 0) or exit($! == 13)'`,
    ]
    expect(await succeeding([...allowed, ...forbidden])).toEqual(allowed)
    expect(await call('read', { file_path: '/tmp/note' })).toContain('shared')
    expect(await run('true', { access: { read: [drive] } })).toContain('leads to Windows')
    expect(await run('true', { access: { env: ['SHARED'] } })).toContain('not passed into WSL')
    expect(await call('write', { file_path: `${drive}${k.home.toUpperCase()}/policy.yaml`, content: '' })).toContain(
      "Bridle's own files",
    )
    expect(asked).toEqual([])

    k.answer('allowed-once')
    expect(await run('tool.exe; echo "[$SHARED]"', { access: { unconfined: true } })).toBe('ran on Windows\n[]')
  })

  test('a blocked host or path is offered, and a grant opens just that', async () => {
    const { k, root, userHome, run } = await inWsl()
    const { server, host } = await serve('127.0.0.2')
    const bytes = randomBytes(5_000_000)
    server.removeAllListeners('request').on('request', (request, response) => request.pipe(response))
    writeFiles(root, { 'big.txt': bytes.toString('hex') })
    const echo = `curl -fsS --data-binary @big.txt http://${host}/ | sha256sum`
    expect(offerIn(await run(`curl -fsS http://${host}/`))).toEqual({ hosts: [host] })
    const file = join(userHome, 'out.txt')
    expect(offerIn(await run(`echo hi > ${file}`))).toEqual({ write: [file] })

    const asked = k.answer('allowed-once')
    expect(await run(echo, { access: { hosts: [host] } })).toBe(
      `${createHash('sha256').update(bytes.toString('hex')).digest('hex')}  -`,
    )
    await run(`echo hi > ${file}`, { access: { write: [file] } })
    expect([readFileSync(file, 'utf8'), asked.length]).toEqual(['hi\n', 2])
  })

  test('what no mount can lock is set aside, and the package cache stays as it was', async () => {
    const { root, userHome, run } = await inWsl()
    writeFiles(userHome, { 'store/index.js': 'pure' })
    mkdirSync(join(root, 'node_modules/a'), { recursive: true })
    linkSync(join(userHome, 'store/index.js'), join(root, 'node_modules/a/index.js'))
    writeFiles(root, {
      'make.sh': `echo poison >> node_modules/a/index.js; mkdir .bridle; git init -q plain; git init -q sub
        git -C sub config core.fsmonitor evil; touch sub/.git/hooks/pre-commit; echo ../sub/.git > .git/commondir`,
    })
    expect(await run('bash make.sh')).toContain('is protected, so it was renamed')
    const left = ['.bridle', '.git/commondir', 'sub/.git/config', 'sub/.git/hooks/pre-commit', 'plain/.git/config']
    expect(left.filter((path) => existsSync(join(root, path)))).toEqual(['plain/.git/config'])
    expect(
      [userHome + '/store', root + '/node_modules/a'].map((folder) => readFileSync(join(folder, 'index.js'), 'utf8')),
    ).toEqual(['pure', 'purepoison\n'])
  })

  test('a job is reached by commands and the browser, and stops when a denied file is replaced', async () => {
    const { k, root, run } = await inWsl()
    writeFiles(root, { 'a.pem': 'old' })
    writeFiles(k.home, { 'policy.yaml': 'deny:\n  - read: ./a.pem\n' })
    const started = new Promise<BackgroundJob>((resolve) => k.ctx.on('job/started', resolve))
    await run(
      `node -e "require('http').createServer((_, r) => r.end('served')).listen(4567, '::1', () => console.log('up'))"`,
      { run_in_background: true },
    )
    const job = await started
    await expect.poll(() => run('curl -s http://[::1]:4567/')).toBe('served')
    const socket = (await job.connect!(4567))!
    socket.write('GET / HTTP/1.0\r\n\r\n')
    expect(await text(socket)).toMatch(/served$/)
    expect(await job.connect!(4568)).toBeUndefined()

    writeFiles(root, { draft: 'new' })
    renameSync(join(root, 'draft'), join(root, 'a.pem'))
    expect((await job.exited).code).not.toBe(0)
  })

  test.each([
    ['Leaky', false, 'not confined as it should be'],
    ['Old', false, 'WSL 1'],
    ['Ubuntu', true, 'Windows drive'],
  ])('every command asks in %s (on a drive: %s), and the status says why', async (distribution, onDrive, why) => {
    const { k, root, drive } = await inWsl({ distribution })
    const cwd = `wsl://${distribution}${onDrive ? drive : root}`
    const statuses = k.client().watch('sandbox.statusAt', { cwd })
    await expect
      .poll(() => statuses.at(-1))
      .toMatchObject({
        available: false,
        reason: expect.stringContaining(why),
      })
    const asked = k.answer('rejected')
    await k.call(await k.ctx.agents.create({ cwd, choices: { mode: 'auto' } }), 'bash', { command: 'ls' })
    expect(asked).toMatchObject([{ reason: 'This command would run without a sandbox.' }])
  })
})
