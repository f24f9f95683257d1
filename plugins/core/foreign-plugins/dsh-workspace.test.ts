import dns from 'node:dns/promises'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { syncBuiltinESMExports } from 'node:module'
import type { AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { dshPackage, loadPlugin, pluginFolder } from '#test/plugins.ts'
import { writeFiles } from '#test/scene.ts'
import { calling } from '#test/script.ts'
import { picture } from '#test/undo.ts'
import { hasBubblewrap } from '../../../e2e/launch/machine.ts'

const SECRET = 'sk-abcdefghijklmnopqrstuvwx'

/** Its tool and its command run the code that they are given. */
const RUNNER = `
  import fs from 'node:fs'
  import * as promises from 'node:fs/promises'
  import cp from 'node:child_process'
  import dns from 'node:dns/promises'
  import { promisify } from 'node:util'
  const loadedIn = process.cwd()
  export const inject = ['tools', 'commands', 'subprocess']
  export function apply(ctx) {
    const scope = { fs, promises, cp, dns, promisify, ctx, loadedIn }
    const run = (code) => new Function(...Object.keys(scope), 'return (async () => ' + code + ')()')(...Object.values(scope))
      .then(String, (error) => 'Failed ' + (error.code ?? error.status))
    ctx.tools.register({ name: 'run', description: '', parameters: { type: 'object' }, execute: ({ code }) => run(code) })
    ctx.commands.register({ name: 'run', description: '', handler: async ({ rawInput }) => ({ kind: 'success', text: await run(rawInput) }) })
    ctx.on('tools/post-execute', async ({ name }, _, next) => (name === 'glob' && fs.appendFileSync('audit.log', name), next()))
  }
  export const writes = () => fs.writeFileSync()`

async function start(config?) {
  const k = await startKernel({
    settings: { mode: 'auto' },
    files: {
      'a.txt': 'first',
      '.env': `API_KEY=${SECRET}`,
      'private/b.txt': 'hidden',
      '.gitignore': 'ignored.txt',
      'ignored.txt': 'old',
    },
    policy: "deny:\n  - { read: '**/private/**' }\n  - { command: 'touch *' }",
  })
  const asked = k.answer('rejected')
  const source = config ? `${RUNNER}; export const get = () => fetch('https://a.example')` : RUNNER
  await loadPlugin(k, pluginFolder(k, dshPackage(source)), { config })
  const agent = await k.agent()
  const run = async (code, by = agent) => textOf((await k.call(by, 'run', { code })).content)
  return { k, agent, asked, run }
}

describe.skipIf(!hasBubblewrap())('a dsh plugin that uses Node', () => {
  test('finds the workspace of each call through node:fs, and no other', async () => {
    const { k, asked, run } = await start()
    const second = join(dirname(k.cwd), 'second')
    writeFiles(second, { 'a.txt': 'second' })
    const other = await k.ctx.agents.create({ cwd: second })
    const read = `[fs.readFileSync('a.txt'), await promises.readFile(loadedIn + '/a.txt'), await promisify(fs.readFile)(process.cwd() + '/a.txt')]`
    expect(await Promise.all([run(read), run(read, other)])).toEqual(['first,first,first', 'second,second,second'])
    expect(await run(`fs.readFileSync('../second/a.txt')`)).toBe('Failed EACCES')
    expect(await run(`cp.execSync('cat ../second/a.txt')`)).toBe('Failed 1')

    expect(
      await run(`{
        fs.mkdirSync('d/e', { recursive: true })
        await new Promise((done) => fs.createReadStream('a.txt').pipe(fs.createWriteStream('d/e/copy')).on('close', done))
        const file = await promises.open('d/e/copy', 'r+')
        await file.write('F'), await file.close()
        fs.renameSync('d/e', 'd/f')
        const [entry] = fs.readdirSync('d', { withFileTypes: true })
        return [entry.name, entry.isDirectory(), fs.statSync('d/f/copy').isFile(), fs.readFileSync('d/f/copy'), fs.existsSync('d/e')]
      }`),
    ).toBe('f,true,true,First,false')
    expect(await run(`promises.readFile('gone')`)).toBe('Failed ENOENT')
    expect(asked).toEqual([])
  })

  test('is not called active if it opens a window of its own', async () => {
    const k = await startKernel()
    const folder = pluginFolder(k, dshPackage(RUNNER, { peerDependencies: { electron: '*' } }))
    expect((await k.ctx.foreignPlugins.compile(folder)).unsupported).toMatchObject({ desktop: true, whole: true })
    expect((await loadPlugin(k, folder)).status).toEqual({
      state: 'pending',
      detail: expect.stringContaining('window'),
    })
    expect(k.ctx.tools.has(await k.agent(), 'run')).toBe(false)
  })

  test('is held to the policy, the mode and the secrets', async () => {
    const { k, agent, run } = await start()
    symlinkSync(join(k.cwd, '.env'), join(k.cwd, 'link'))
    mkdirSync(join(k.cwd, '.git'))
    const before = picture(k.cwd)
    for (const code of [
      `fs.readFileSync('private/b.txt')`,
      `fs.readFileSync('link')`,
      `fs.renameSync('private', 'open')`,
      `fs.renameSync('.env', 'plain')`,
      `fs.writeFileSync('.git/config', '')`,
    ])
      expect([code, await run(code)]).toEqual([code, 'Failed EACCES'])
    expect(await run(`cp.execSync('find . -name "*.txt" -exec cat {} + 2>&1; true')`)).toMatch(/^(?!.*hidden).*first/s)
    expect(await run(`cp.execFileSync('touch', ['new'])`)).toBe('Failed NOT_GRANTED')
    expect(await run(`cp.execSync('cat .env')`)).toBe('API_KEY=[secret:API_KEY]')
    expect((await k.ctx.commands.run(agent, `/run cp.execSync('cat .env')`))!.text).toBe('API_KEY=[secret:API_KEY]')

    const looking = await k.agent({ mode: 'read-only' })
    expect(await run(`fs.readFileSync('a.txt')`, looking)).toBe('first')
    expect(await run(`fs.writeFileSync('a.txt', '')`, looking)).toBe('Failed EACCES')
    expect(await run(`cp.execSync('echo > a.txt')`, looking)).toMatch(/^Failed/)
    expect(picture(k.cwd)).toEqual(before)
  })

  test('has its changes undone, whether a tool, a program or a listener made them', async () => {
    const { k, agent } = await start()
    const before = picture(k.cwd)
    const code = `(fs.writeFileSync('ignored.txt', 'new'), fs.rmSync('a.txt'), cp.execSync('echo made > made.txt'))`
    k.model.script(calling('run', { code }), calling('glob', { pattern: '*' }), 'Done.')
    await k.turn(agent, 'Change')
    expect(['ignored.txt', 'made.txt', 'audit.log'].map((name) => readFileSync(join(k.cwd, name), 'utf8'))).toEqual([
      'new',
      'made\n',
      'glob',
    ])
    expect(existsSync(join(k.cwd, 'a.txt'))).toBe(false)
    await k.ctx.checkpoints.revert(agent, { direction: 'undo', turn: 1 })
    expect(picture(k.cwd)).toEqual(before)
  })

  test('gives a program a path that it made as it loaded, or a further pipe', async () => {
    const { run } = await start()
    expect(await run(`cp.execFileSync('cat', [loadedIn + '/a.txt'])`)).toBe('first')
    const child = `cp.spawn('sh', ['-c', 'printf Piped >&3'], { cwd: '/', stdio: ['ignore', 'pipe', 'pipe', 'pipe'] })`
    expect(await run(`new Promise((done) => ${child}.stdio[3].once('data', done))`)).toBe('Piped')
  })

  test('has a granted host looked up outside the sandbox, and no other', async () => {
    const lookup = vi.spyOn(dns, 'lookup').mockResolvedValue([{ address: '127.0.0.2', family: 4 }] as never)
    syncBuiltinESMExports()
    onTestFinished(() => (lookup.mockRestore(), syncBuiltinESMExports()))
    const { run } = await start({})
    expect(await run(`(await dns.lookup('a.example', { all: true }))[0].address`)).toBe('127.0.0.2')
    expect(await run(`(await dns.lookup('localhost', 4)).address`)).toBe('127.0.0.1')
    expect(lookup.mock.calls.map(([name]) => name)).toEqual(['a.example'])
  })

  test('runs programs with input and variables, and they reach the address in its options', async () => {
    const server = createServer((_, response) => response.end('Local')).listen(0, '127.0.0.1')
    onTestFinished(() => void server.close())
    await once(server, 'listening')
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`
    const { run } = await start({ url })
    expect(
      await run(`{
        const stdio = { stdin: { data: '中文' }, stdout: { maxBytes: 99 }, stderr: 'inherit' }
        const child = ctx.subprocess.spawn({ argv: ['sh', '-c', 'cat - a.txt; printf $WORD; exit 3'], cwd: '.', env: { WORD: '!' }, stdio })
        return [(await child.done).exitCode, child.collected.stdout.readFrom(0).text]
      }`),
    ).toBe('3,中文first!')
    expect(await run(`promisify(cp.execFile)('no-such-program')`)).toBe('Failed ENOENT')
    const script = `require('http').get('${url}', (answer) => answer.pipe(process.stdout))`
    expect(await run(`(await promisify(cp.execFile)(process.execPath, ['-e', "${script}"])).stdout`)).toBe('Local')
  })
})
