import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, globSync, mkdtempSync, readFileSync, readlinkSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { listPackage } from '@electron/asar'
import { FuseState, FuseV1Options, getCurrentFuseWire } from '@electron/fuses'
import { test as base, chromium, expect } from '@playwright/test'
import { spawn as spawnTerminal } from 'node-pty'
import { runCli, startCli } from '../support/cli.ts'
import { pdfOf } from '../support/documents.ts'
import { startFeed } from '../support/feed.ts'
import { greeter, writePackage } from '../support/packages.ts'
import { createScene, ROOT } from '../support/scene.ts'
import { calling } from '../support/script.ts'
import { command, composer, send } from '../support/window.ts'
import { echo, expectRunWorks, expectSelfTestPasses, expectServeWorks } from './main-job.ts'
import { foreignEnv, must } from './outside.ts'
import { addShims, isStandIn, packageInto } from './packaged.ts'

base.skip(process.platform !== 'linux', 'Only the Linux app is tested.')

const test = base.extend({
  packaged: [
    // oxlint-disable-next-line no-empty-pattern
    async ({}, provide) => {
      const place = mkdtempSync(join(tmpdir(), 'bridle-packaged-'))
      await packageInto(place)
      const folder = join(place, 'my 应用')
      renameSync(globSync(join(place, 'linux*-unpacked'))[0], folder)
      const resources = join(folder, 'resources')
      const archived = listPackage(join(resources, 'app.asar'), { isPack: false })
      if (isStandIn) await addShims(resources)
      symlinkSync(join(resources, 'bin/bridle'), join(place, 'bridle'))
      await provide({ resources, archived, binary: join(folder, 'bridle-desktop'), link: join(place, 'bridle') })
      rmSync(place, { recursive: true })
    },
    { scope: 'worker' },
  ],
  async bridle({ packaged }, provide) {
    const report = 'echo "Node mode: ${ELECTRON_RUN_AS_NODE:-off}"; readlink /proc/self/ns/net'
    const files = { 'report.sh': report, 'notes.txt': 'a needle here', 'a.pdf': pdfOf(['周报']) }
    const scene = await createScene({ files, env: { SHELL: '/bin/sh', LANGUAGE: 'en_US' } })
    await provide({ ...scene, env: foreignEnv(scene.env), command: [packaged.link] })
    await scene.close()
  },
})

test('it holds only what runs, and nothing in the archive that has to be a real file', ({ packaged }) => {
  const { archived, resources } = packaged
  expect(archived.filter((path) => path.includes('.')).sort()).toEqual([
    '/out/archived/app.cjs',
    '/out/preload/preload.cjs',
    '/package.json',
  ])
  const files = globSync('node_modules/**/*', { cwd: resources })
  expect(files.filter((path) => /darwin|win32|musl|\.(exe|map|ts|c|cc|h|gyp)$|bin\/node$/.test(path))).toEqual([])
  expect(files.filter((path) => path.endsWith('.node'))).toHaveLength(4)

  const licences = readFileSync(join(resources, 'out/licences.txt'), 'utf8')
  const shipped = globSync('**/node_modules/{*,@*/*}/package.json', { cwd: resources })
    .map((path) => JSON.parse(readFileSync(join(resources, path), 'utf8')))
    .map(({ name, version }) => `${name} ${version}`)
  expect(shipped).toEqual(expect.arrayContaining([expect.stringMatching(/^zod /), expect.stringMatching(/^trash /)]))
  expect(shipped.filter((each) => !licences.includes(`\n${each}`))).toEqual([])
  expect(existsSync(join(resources, '../LICENSES.chromium.html'))).toBe(true)
})

test('its fuses are set', async ({ packaged }) => {
  const { ENABLE, DISABLE } = FuseState
  expect(await getCurrentFuseWire(packaged.binary)).toMatchObject({
    [FuseV1Options.RunAsNode]: ENABLE,
    [FuseV1Options.EnableCookieEncryption]: ENABLE,
    [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: DISABLE,
    [FuseV1Options.EnableNodeCliInspectArguments]: DISABLE,
    [FuseV1Options.EnableEmbeddedAsarIntegrityValidation]: ENABLE,
    [FuseV1Options.OnlyLoadAppFromAsar]: ENABLE,
    ...(!isStandIn && { [FuseV1Options.GrantFileProtocolExtraPrivileges]: DISABLE }),
  })
})

test('the command runs a task, and serves the window to a browser', async ({ bridle }) => {
  await expectRunWorks(bridle)
  await expectServeWorks(bridle)
})

test('the command passes its self-test', ({ bridle }) => expectSelfTestPasses(bridle))

test('the command chats in a terminal', async ({ packaged, bridle: { cwd, env, model } }) => {
  model.script('Forty-two')
  const terminal = spawnTerminal(packaged.link, ['tui'], { cwd, env })
  const exited = new Promise((resolve) => terminal.onExit(resolve))
  let screen = ''
  terminal.onData((text) => (screen += text))
  try {
    await expect.poll(() => screen).toContain('scripted/model')
    terminal.write('Hello')
    await expect.poll(() => screen).toContain('Hello')
    terminal.write('\r')
    await expect.poll(() => screen).toContain('Forty-two')
  } finally {
    terminal.kill()
    await exited
  }
})

test('the command uses the keychain, an isolate, a Node plugin and the guide for Creator mode', async ({ bridle }) => {
  expect((await runCli(bridle, ['auth', 'set', 'PACKAGED_KEY'], 'sesame')).code).toBe(0)
  expect(must(['secret-tool', 'lookup', 'account', 'PACKAGED_KEY'])).toBe('sesame')

  bridle.model.script(calling('run_code', { code: 'return 6 * 7', description: 'Multiply' }), echo)
  expect((await runCli(bridle, ['run', '--preset', 'code', 'Multiply'])).stdout).toContain('42')

  const code = greeter("basename('/from/node')", "import { basename } from 'node:path'")
  const plugin = writePackage(bridle, code, { bridle: { permissions: { node: true } } })
  expect((await runCli(bridle, ['plugin', 'add', plugin, '--yes'])).stdout).toBe('Installed greeter (active)\n')
  bridle.model.script(calling('greet', {}), echo)
  expect((await runCli(bridle, ['run', '--mode', 'full', 'Greet'])).stdout).toBe('Saw "node"\n')

  bridle.model.script(calling('plugin_docs', { topics: ['sdk/tools'] }), echo)
  expect((await runCli(bridle, ['run', '--preset', 'creator', 'Look'])).stdout).toContain('ToolDefinition')
})

test('the window runs a task with a sandboxed command, a document and a plugin, the browser, a terminal and search', async ({
  packaged,
  bridle,
}) => {
  const { model, cwd, home } = bridle
  expect((await runCli(bridle, ['plugin', 'add', writePackage(bridle, greeter()), '--yes'])).code).toBe(0)
  // The fuses leave Playwright no way into the main process, so it drives the page alone.
  const flags = ['--remote-debugging-port=0', '--disable-background-networking', `--folder=${cwd}`]
  if (process.getuid() === 0) flags.push('--no-sandbox')
  const app = startCli({ ...bridle, command: [packaged.binary] }, flags)
  try {
    await expect.poll(() => app.output.stderr).toMatch(/ws:\S+\n/)
    const browser = await chromium.connectOverCDP(/ws:\S+/.exec(app.output.stderr)[0], { noDefaults: true })
    await expect.poll(() => browser.contexts()[0].pages().length).toBe(1)
    const [page] = browser.contexts()[0].pages()

    await page.getByRole('button', { name: /mode: Ask/i }).click()
    await page.getByRole('menuitemradio', { name: /^Auto/ }).click()
    model.script(calling('bash', { command: 'sh report.sh' }), calling('read', { file_path: 'a.pdf' }), echo)
    await send(page, 'Work')
    await expect(page.getByText(/^Saw.*周报/)).toBeVisible()
    const report = model.requests[1].body.messages.at(-1).content
    expect(report).toMatch(/Node mode: off\nnet:\[\d+\]/)
    expect(report).not.toContain(readlinkSync('/proc/self/ns/net'))

    model.script(
      calling('write_document', { file_path: 'b.xlsx', sheets: [{ name: '销售', rows: [['华东', 362]] }] }),
      calling('view_document', { file_path: 'b.xlsx' }),
      'Drawn',
    )
    await send(page, 'Draw')
    await expect(page.getByRole('img', { name: /^b\.xlsx, / })).toBeVisible({ timeout: 60_000 })
    await expect(page.getByText('Drawn', { exact: true }).first()).toBeVisible()

    model.script(calling('greet', {}), echo)
    await send(page, 'Greet')
    await expect(page.getByText(/^Saw .hello.$/)).toBeVisible()

    model.script(calling('browser', { action: 'eval', url: 'notes.txt', text: 'navigator.userAgent' }), echo)
    await send(page, 'Look')
    await expect(page.getByText(/Value: .*Electron\//)).toBeVisible()

    await composer(page).press('Control+Shift+F')
    await page.keyboard.insertText('needle')
    await expect(page.getByText('a needle here')).toBeVisible()

    await command(page, 'About Bridle')
    await page.getByRole('button', { name: 'Show: Third-party licences' }).click()
    await expect(page.getByRole('dialog')).toContainText('better-sqlite3')
    await page.keyboard.press('Escape')

    await page.keyboard.press('Control+`')
    await expect(page.getByLabel('Terminal input')).toBeFocused()
    await page.keyboard.insertText('echo 终端$((6 * 7))')
    await page.keyboard.press('Enter')
    await expect(page.locator('.xterm-rows')).toContainText('终端42')

    await test.step('`bridle FOLDER` starts the app, which hands the folder to the one that runs', async () => {
      expect((await runCli(bridle, [join(home, '../greeter')])).code).toBe(0)
      await expect.poll(() => browser.contexts()[0].pages().at(-1).url()).toContain('greeter')
    })
  } finally {
    app.child.kill()
    await app.finished
  }
})

test('where Electron cannot be downloaded, packaging says so, and takes no other in its place', async () => {
  const mirror = await startFeed(404)
  const cache = mkdtempSync(join(tmpdir(), 'bridle-cache-'))
  const { origin } = new URL(mirror.url)
  const mirrors = { ELECTRON_MIRROR: `${origin}/`, ELECTRON_BUILDER_BINARIES_MIRROR: `${origin}/` }
  const env = { ...process.env, ...mirrors, XDG_CACHE_HOME: cache }
  const making = spawn(process.execPath, ['src-main/package/make.ts'], {
    cwd: ROOT,
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  const [said, [code]] = await Promise.all([text(making.stderr), once(making, 'close')])
  await mirror.close()
  rmSync(cache, { recursive: true })
  expect(said).toMatch(/could not be made: .*404[^]*ELECTRON_MIRROR/)
  expect([code, mirror.requests > 0]).toEqual([1, true])
})
