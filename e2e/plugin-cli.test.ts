import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { spawn as spawnTerminal } from 'node-pty'
import { create as pack } from 'tar'
import { expect, onTestFinished, test } from 'vitest'
import { BIN, runCli } from '#test/cli.ts'
import { greeter, writePackage } from '#test/packages.ts'
import { dshPackage, pluginFolder } from '#test/plugins.ts'
import { createScene } from '#test/scene.ts'
import { calling } from '#test/script.ts'
import { hasBubblewrap } from './launch/machine.ts'

async function scene() {
  const made = await createScene({ settings: { mode: 'full' } })
  onTestFinished(made.close)
  return made
}

const list = async (s) => JSON.parse((await runCli(s, ['plugin', 'list', '--json'])).stdout)

test('a plugin is added only with consent, serves the first turn of a run but not in safe mode, and is removed', async () => {
  const s = await scene()
  const source = writePackage(s, greeter(), { bridle: { permissions: { prompt: true, net: ['*'] } } })
  const unasked = await runCli(s, ['plugin', 'add', source])
  expect(unasked.code).toBe(2)
  expect(unasked.stderr).toMatch(/Add instructions for the model\n.*Connect to any host[^]*--yes/)
  expect(await list(s)).toEqual([])

  expect(await runCli(s, ['plugin', 'add', source, '--yes'])).toMatchObject({
    code: 0,
    stdout: 'Installed greeter (active)\n',
  })
  expect(await list(s)).toMatchObject([{ id: 'greeter', place: 'isolate', grants: { prompt: true, net: ['*'] } }])
  s.model.script(calling('greet', {}), ({ body }) => body.messages.at(-1).content, 'Safe')
  expect((await runCli(s, ['run', 'Greet'])).stdout).toBe('hello\n')
  expect((await runCli(s, ['run', '--safe-mode', 'Hi'])).stderr).toMatch(/safe mode/)
  expect(s.model.requests.map(({ raw }) => raw.includes('"Greets"'))).toEqual([true, true, false])

  expect((await runCli(s, ['plugin', 'remove', 'greeter'])).code).toBe(0)
  expect(await runCli(s, ['plugin', 'remove', 'greeter'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No plugin named'),
  })
})

test('at a terminal, consent is asked in plain words', async () => {
  const s = await scene()
  const source = writePackage(s, greeter(), { bridle: { permissions: { 'sessions.read': true } } })
  async function answer(reply) {
    const terminal = spawnTerminal(process.execPath, [BIN, 'plugin', 'add', source], {
      cwd: s.cwd,
      env: s.env,
      cols: 200,
    })
    const exit = new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode)))
    let screen = ''
    terminal.onData((text) => (screen += text))
    await expect.poll(() => screen).toMatch(/Read all your conversations[^]*Install it\?/)
    terminal.write(`${reply}\r`)
    return exit
  }
  expect(await answer('')).toBe(1)
  expect(await list(s)).toEqual([])
  expect(await answer('y')).toBe(0)
})

test('a plugin that fails, waits or is stopped is named, and the run goes on', async () => {
  const s = await scene()
  const add = (name, code) => runCli(s, ['plugin', 'add', writePackage(s, code, { name }, name), '--yes'])
  expect(await add('thrower', "export function apply() { throw new Error('no luck') }")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/thrower failed to load: .*no luck/),
  })
  await add('waiter', "export const inject = ['webServer']; export function apply() {}")
  await add('greeter', greeter("new Promise(() => setTimeout(() => { throw new Error('late') }))"))
  s.model.script(calling('greet', {}), 'Done')
  const { stdout, stderr } = await runCli(s, ['run', 'Greet'])
  expect(stdout).toBe('Done\n')
  expect(stderr).toMatch(
    /plugin thrower: failed[^]*plugin waiter: pending.*webServer[^]*plugin greeter was stopped.*late/,
  )
})

test('after a trusted plugin killed the kernel, the next start is in safe mode and disables it', async () => {
  const s = await scene()
  const source = writePackage(s, "export function apply() { process.kill(process.pid, 'SIGKILL') }")
  expect((await runCli(s, ['plugin', 'add', source, '--yes', '--trust'])).code).not.toBe(0)
  s.model.script('Alive')
  const { stdout, stderr } = await runCli(s, ['run', 'Hi'])
  expect(stdout).toBe('Alive\n')
  expect(stderr).toMatch(/died while it loaded the plugin greeter[^]*safe mode/)
  expect(await list(s)).toMatchObject([{ enabled: false, status: { state: 'off' } }])
})

test.skipIf(!hasBubblewrap())(
  'a dsh package of TypeScript is added with its dependency, and its tool keeps a file',
  async () => {
    const s = await scene()
    const library = pluginFolder(s, {
      'package/package.json': '{"name": "shout", "version": "1.0.0"}',
      'package/index.js': 'module.exports = (text) => text.toUpperCase()',
    })
    const tarball = join(library, 'shout.tgz')
    await pack({ cwd: library, gzip: true, file: tarball }, ['package'])
    const server = createServer((_, response) => response.end(readFileSync(tarball)))
    onTestFinished(() => void server.close())
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const files = {
      'cordis.patch.yml': `- insert:\n    - name: dsh-sample\n      config:\n        file: !!js dshHomePath('notes.txt')\n`,
      'reply.txt': 'Noted: ',
      'src/index.ts': `
      import { appendFile, readFile } from 'node:fs/promises'
      import { defineTool } from '@deepseek-ai/dsh-tools'
      import shout from 'shout'
      export const inject = ['tools']
      export const apply = (ctx, { file }) => ctx.tools.register(defineTool({
        name: 'note', description: 'Notes', parameters: { text: { type: 'string', required: true } },
        async execute({ text }) {
          await appendFile(file, shout(text))
          return (await readFile(new URL('../reply.txt', import.meta.url))) + (await readFile(file))
        },
      }))`,
    }
    const dependencies = {
      '@deepseek-ai/dsh-tools': '^0.1.0',
      shout: `http://127.0.0.1:${(server.address() as AddressInfo).port}/shout.tgz`,
    }
    const added = await runCli(s, ['plugin', 'add', pluginFolder(s, dshPackage(files, { dependencies })), '--yes'])
    expect(added).toMatchObject({ code: 0, stdout: 'Installed dsh-sample (active)\n' })
    s.model.script(calling('note', { text: 'tea' }), ({ body }) => body.messages.at(-1).content)
    expect((await runCli(s, ['run', 'Note it'])).stdout).toBe('Noted: TEA\n')
    expect(readFileSync(join(s.home, 'plugin-homes/dsh-sample/notes.txt'), 'utf8')).toBe('TEA')
  },
)
