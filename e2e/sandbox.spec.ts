import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { hasBubblewrap } from './launch/machine.ts'
import { expect, test } from './support/app.ts'
import { runCli } from './support/cli.ts'
import { bundled, writePackage } from './support/packages.ts'
import { approval, inspectThemes, send, shoot } from './support/window.ts'

const bash = (command: string) => ({ calls: [{ name: 'bash', args: { command } }] })

test('a blocked command offers a rerun, and the status bar follows the mode', async ({ launch }) => {
  test.skip(!hasBubblewrap(), 'It needs bubblewrap.')
  const app = await launch({ settings: { mode: 'auto' }, env: { LC_ALL: 'C' } })
  const { page, model, cwd } = app
  const shelf = join(dirname(cwd), 'shelf')
  mkdirSync(shelf)

  async function pick(mode: RegExp): Promise<void> {
    await page.getByRole('button', { name: /Permission mode/ }).click()
    await page.getByRole('menuitemradio', { name: mode }).click()
  }
  await pick(/^Full/)
  await expect(page.getByRole('button', { name: 'Sandbox off' })).toBeVisible()
  await pick(/^Auto/)
  await expect(page.getByRole('button', { name: 'Sandbox on' })).toBeVisible()

  const copy = 'cp out ../shelf/out && echo cop"ied" && until [ -e seen ]; do sleep 0.1; done'
  model.script(bash('echo built > out'), bash(copy), 'I could not copy it.', 'It is on the shelf.')
  await send(page, 'Build it and put it on the shelf')
  await expect(page.getByText('I could not copy it.')).toBeVisible()
  expect(existsSync(join(shelf, 'out'))).toBe(false)

  await page.getByRole('button', { name: 'Rerun with access…' }).click()
  await expect(approval(page)).toContainText('Sandboxed')
  await expect(approval(page)).toContainText(`It may also write to ${shelf}`)
  await shoot(app, 'sandbox-offer')
  await approval(page).getByRole('button', { name: 'Allow once' }).click()
  await expect(page.getByText(/^copied$/m)).toBeVisible()
  await shoot(app, 'sandbox-rerunning')
  writeFileSync(join(cwd, 'seen'), '')
  await expect(page.getByText('It is on the shelf.')).toBeVisible()
  await expect(page.getByText(/^copied$/m)).toHaveCount(1)
  expect(readFileSync(join(shelf, 'out'), 'utf8')).toBe('built\n')
  await expect(page.getByRole('button', { name: 'Rerun with access…' })).toHaveCount(0)

  // The model's own server is on this machine's loopback, so only the proxy leads to it.
  const { host } = new URL(model.url)
  const command = `curl -s --noproxy '' -o /dev/null -w 'status %{http_code}' ${model.url}/models`
  model.script(bash(command), 'No network.', 'It answered.')
  await send(page, 'List the models')
  await expect(page.getByText('No network.')).toBeVisible()
  await page.getByRole('status').filter({ hasText: host }).getByRole('button').click()
  await approval(page).getByRole('button', { name: 'Allow once' }).click()
  await expect(page.getByText('It answered.')).toBeVisible()
  expect(model.requests.at(-1)!.raw).toContain('status 200')
  await shoot(app, 'sandbox-rerun')

  await pick(/^Full/)
  await expect(page.getByRole('button', { name: 'Sandbox off' })).toBeVisible()
})

test('a download waits for one approval, which can be saved for all folders', async ({ launch }) => {
  test.skip(!hasBubblewrap(), 'It needs bubblewrap.')
  const mirror = createServer((_, response) => response.end('a package'))
  await once(mirror.listen(0, '127.0.0.2').unref(), 'listening')
  const host = `127.0.0.2:${mirror.address().port}`
  const app = await launch({ settings: { mode: 'auto' }, env: { PIP_INDEX_URL: `http://${host}/simple` } })
  const echo = ({ body }) => `Got: ${body.messages.at(-1).content}`
  app.model.script(bash(`curl -s ${host}`), echo)
  await send(app.page, 'Install it')
  await expect(approval(app.page)).toContainText(new RegExp(`download packages.*${host}, registry.npmjs.org`))
  await expect(approval(app.page)).toContainText('It is waiting to download from 127.0.0.2.')
  await inspectThemes(app, 'sandbox-registries')
  await approval(app.page).getByRole('button', { name: 'In all folders' }).click()
  await expect(app.page.getByText('Got: a package')).toBeVisible()

  const page = await app.restart()
  app.model.script(bash(`curl -s ${host}; echo ' again'`), echo)
  await send(page, 'Once more')
  await expect(page.getByText('Got: a package again')).toBeVisible()
  await page.keyboard.press('ControlOrMeta+,')
  await page
    .getByRole('tab', { name: 'Permissions' })
    .or(page.getByRole('button', { name: 'Permissions', exact: true }))
    .click()
  await expect(page.getByText('Connect to package registries')).toBeVisible()
  await expect(page.getByText('In all folders')).toBeVisible()
  await shoot(app, 'sandbox-rule')
})

test('a job that could write a hook in a new repository is stopped, and the chat says so', async ({ launch }) => {
  test.skip(!hasBubblewrap(), 'It needs bubblewrap.')
  const app = await launch({ settings: { mode: 'auto' } })
  const { page, model, cwd } = app
  const job = { name: 'bash', args: { command: 'echo serving; sleep 300', run_in_background: true } }
  model.script({ calls: [job] }, 'It is running.', 'Saved.')
  await send(page, 'Start the server')
  await expect(page.getByText('It is running.')).toBeVisible()
  const git = (...args) => spawnSync('git', args, { cwd, encoding: 'utf8' }).stdout
  git('init', '-q')
  git('config', 'core.hooksPath', '.husky')
  await expect(page.getByText('The sandbox stopped a command')).toBeVisible()
  await expect(page.getByRole('button', { name: 'Save them…' })).toBeVisible()
  await inspectThemes(app, 'sandbox-stopped')

  await page.getByRole('button', { name: 'Save them…' }).click()
  await approval(page).getByRole('button', { name: 'Allow once' }).click()
  await expect(page.getByText('Saved.')).toBeVisible()
  expect(git('config', 'core.hooksPath')).toBe('.husky\n')
})

test('a secret file asks, and the model and the Trajectory get a placeholder', async ({ launch }) => {
  const app = await launch({ settings: { mode: 'auto' }, files: { '.env': 'PORT=3000\nAPI_KEY=planted-a8f3k2\n' } })
  const { page, model } = app
  model.script(
    { calls: [{ name: 'read', args: { file_path: '.env' } }] },
    ({ body }) => `It has: ${body.messages.at(-1).content}`,
  )
  await send(page, 'Which port do we use?')
  await expect(approval(page)).toContainText('This file holds secrets')
  await inspectThemes(app, 'secret-file')
  await approval(page).getByRole('button', { name: 'Allow once' }).click()
  await expect(page.getByText(/It has:.*API_KEY=\[secret:API_KEY\]/s)).toBeVisible()
  await page.getByRole('button', { name: 'Trajectory' }).click()
  await expect(page.getByRole('tab', { name: /Trajectory/ })).toBeVisible()
  await shoot(app, 'secret-masked')
  await expect(page.locator('body')).not.toContainText('planted')
})

test('a sandboxed daemon does not outlive a kill of the kernel', async ({ launch }) => {
  test.skip(!hasBubblewrap(), 'It needs bubblewrap.')
  const app = await launch({ settings: { mode: 'auto' } })
  const marker = `300.${process.pid}`
  const running = () => spawnSync('pgrep', ['-fx', `sleep ${marker}`]).status === 0
  app.model.script(bash(`trap '' TERM; (setsid sleep ${marker} &); sleep 300`))
  await send(app.page, 'Start it')
  await expect.poll(running).toBe(true)
  await app.killKernel()
  await expect.poll(running).toBe(false)
})

test('without a sandbox, the status bar and the card say so', async ({ launch }) => {
  test.skip(process.platform !== 'linux', 'It stands in for a bubblewrap that Linux blocks.')
  const bin = mkdtempSync(join(tmpdir(), 'bridle-bin-'))
  writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2', {
    mode: 0o755,
  })
  const settings = { mode: 'auto', language: 'zh', theme: 'dark' }
  const app = await launch({ settings, env: { PATH: `${bin}:${process.env.PATH}` } })
  const { page } = app
  app.model.script(bash('ls'))
  await send(page, '看看')
  await expect(approval(page)).toContainText('不在沙箱中')
  rmSync(bin, { recursive: true })
  await page.getByRole('button', { name: '没有沙箱' }).click()
  await expect(page.getByRole('dialog')).toContainText(/AppArmor 配置.*setting up uid map/)
  await shoot(app, 'sandbox-unavailable')
})

for (const [language, label, open, session] of [
  ['en', 'Write guard only', /read.* delete/s, 'Allow for this session'],
  ['zh', '仅写入防护', /读取.*删除/s, /会话/],
] as const) {
  test(`the status bar and the approval say what a write guard holds, in ${language}`, async ({ launch }) => {
    test.skip(!hasBubblewrap(), 'It needs bubblewrap.')
    const app = await launch({ settings: { mode: 'auto', language } })
    const { page, model, cwd } = app
    const plugin = writePackage(app, bundled('write-guard.ts'))
    expect(await runCli(app, ['plugin', 'add', '--yes', '--trust', plugin])).toMatchObject({ code: 0 })
    // The window asks for the status once, and its kernel loads the plugin a moment later.
    await expect(async () => {
      await page.reload()
      await page.getByRole('button', { name: label }).click({ timeout: 3000 })
    }).toPass()
    await expect(page.getByRole('dialog')).toContainText(open)
    await inspectThemes(app, `write-guard-${language}`)
    await page.keyboard.press('Escape')

    model.script(bash('mkdir -p a'), bash('mkdir -p a'), 'It is there.')
    await send(page, 'Make a folder')
    await expect(approval(page)).toContainText(label)
    await expect(approval(page)).toContainText(open)
    await shoot(app, `write-guard-approval-${language}`)
    await approval(page).getByRole('button', { name: session }).click()
    await expect(page.getByText('It is there.')).toBeVisible()
    expect(existsSync(join(cwd, 'a'))).toBe(true)
  })
}
