import { spawn as spawnTerminal } from 'node-pty'
import { expect, onTestFinished, test } from 'vitest'
import { BIN, runCli } from '#test/cli.ts'
import { greeter, writePackage } from '#test/packages.ts'
import { createScene } from '#test/scene.ts'
import { calling } from '#test/script.ts'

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
