import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onPath } from './launch/machine.ts'
import { expect, test } from './support/app.ts'
import { BIN } from './support/cli.ts'
import { command, composer, send, shoot, xdotool } from './support/window.ts'

test('settings are searched, plugins get their own options, keys are rebound, and hand edits survive', async ({
  launch,
}) => {
  const app = await launch()
  const { page } = app
  const file = join(app.home, 'settings.yaml')
  writeFileSync(file, `# My own note\n${readFileSync(file, 'utf8')}`)
  await expect(composer(page)).toBeFocused()
  await page.keyboard.press('ControlOrMeta+Shift+P')
  await page.keyboard.type('tab')
  await shoot(app, 'palette')
  await page.keyboard.press('Escape')
  await expect(composer(page)).toBeFocused()

  await command(page, 'Settings')
  await page.getByRole('searchbox', { name: 'Search settings' }).fill('retries first')
  await expect(page.locator('[data-setting]')).toHaveCount(2)
  await expect(page.getByRole('tabpanel').getByRole('heading')).toHaveText(['Search settings', 'Retries'])
  const attempts = page.getByLabel('Attempts, the first included', { exact: true })
  await attempts.fill('0')
  await attempts.press('Enter')
  await expect(page.getByText(/plugins\.retry\.maxAttempts: Too small/)).toBeVisible()
  await attempts.fill('2')
  await attempts.press('Enter')
  await expect(page.getByRole('button', { name: 'Reset: Attempts' })).toBeVisible()
  await shoot(app, 'settings-search')

  await page.getByRole('button', { name: 'Keyboard' }).click()
  await page.evaluate(() => new Promise(requestAnimationFrame))
  await expect(page.getByRole('button', { name: 'Keyboard', exact: true })).toBeFocused()
  await page.getByRole('button', { name: 'Change the keys of: Show or hide the sidebar' }).click()
  await page.keyboard.press('Alt+Shift+S')
  await expect(page.getByText('Alt+Shift+S')).toBeVisible()
  await shoot(app, 'keyboard')
  await page.keyboard.press('ControlOrMeta+B')
  await expect(page.getByRole('complementary')).toBeVisible()
  await page.keyboard.press('Alt+Shift+S')
  await expect(page.getByRole('complementary')).toBeHidden()
  expect(readFileSync(file, 'utf8')).toMatch(/^# My own note\n[^]*maxAttempts: 2[^]*sidebar\.toggle: Alt\+Shift\+S/)
})

test('tabs split, maximise and float, and come back that way', async ({ launch }) => {
  const app = await launch()
  let { page } = app
  const tab = (name) => page.getByRole('tab', { name })
  async function fromMenu(item) {
    await tab('Settings').click({ button: 'right' })
    await page.getByRole('menuitem', { name: item }).click()
  }

  await composer(page).pressSequentially('/co')
  await page.getByRole('option', { name: /compact/ }).waitFor()
  await shoot(app, 'completion')
  await page.keyboard.press('Tab')
  await expect(composer(page)).toHaveValue('/compact ')

  await page.keyboard.press('ControlOrMeta+,')
  await expect(composer(page)).toBeHidden()
  await fromMenu('Move the tab to the right')
  await expect(composer(page)).toBeInViewport()
  await fromMenu('Maximise')
  await expect(composer(page)).not.toBeInViewport()
  await page.keyboard.press('ControlOrMeta+Shift+M')
  await expect(composer(page)).toBeInViewport()

  await fromMenu('Float')
  await page.keyboard.press('ControlOrMeta+B')
  await expect(page.getByRole('complementary')).toBeHidden()
  await shoot(app, 'floating')
  page = await app.restart()
  await expect(page.locator('.dv-resize-container').getByRole('tab', { name: 'Settings' })).toBeVisible()
  await expect(page.getByRole('complementary')).toBeHidden()

  await page.getByRole('button', { name: 'Float or dock the tab' }).click()
  await expect(page.locator('.dv-resize-container')).toHaveCount(0)
  await tab('Settings').dragTo(tab('New session'))
  await expect(page.getByRole('tablist')).toHaveCount(1)

  // A slow window may draw nothing between a click and the next key.
  await page.evaluate(() => (window.requestAnimationFrame = () => 0))
  await tab('New session').click()
  await expect(tab('New session')).toHaveAttribute('aria-selected', 'true')
})

test('a second start opens its folder in a window of the same app, and both come back @desktop', async ({ launch }) => {
  const app = await launch()
  const other = join(app.cwd, '../另一个 项目')
  mkdirSync(other)
  const gate = Promise.withResolvers()
  app.model.script({ text: 'First is working', hold: gate.promise }, 'Second is done')
  await send(app.page, 'One')
  await expect(app.page.getByText('First is working')).toBeVisible()

  const opened = app.electron.waitForEvent('window')
  expect(await once(spawn(process.execPath, [BIN, other], { env: app.env, timeout: 20_000 }), 'exit')).toEqual([
    0,
    null,
  ])
  const second = await opened
  await send(second, 'Two')
  await expect(second.getByText('Second is done')).toBeVisible()
  await expect(app.page.getByRole('button', { name: 'Stop', exact: true })).toBeVisible()
  gate.resolve()

  await app.electron.evaluate(({ BrowserWindow, Menu }) => {
    for (const window of BrowserWindow.getAllWindows()) window.setBounds({ x: 40, y: 30, width: 900, height: 700 })
    const view = Menu.getApplicationMenu().items.find(({ label }) => label === 'View')
    view.submenu.items.find(({ label }) => label === 'Zoom in').click({ triggeredByAccelerator: false })
  })
  await expect.poll(() => second.evaluate(() => devicePixelRatio)).toBeGreaterThan(1)

  const page = await app.restart()
  const windows = () =>
    app.electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()
        .map((window) => `${window.getTitle()} ${window.getBounds().width}`)
        .sort(),
    )
  await expect.poll(windows).toEqual(['project — Bridle 900', '另一个 项目 — Bridle 900'])
  await expect.poll(() => page.evaluate(() => devicePixelRatio)).toBeGreaterThan(1)
})

test('work keeps the machine awake, outlives its window, and makes quitting ask @desktop', async ({ launch }) => {
  test.skip(!onPath('xdotool'), 'needs xdotool')
  const { page, electron, model } = await launch()
  const awake = () => electron.evaluate(({ powerSaveBlocker }) => powerSaveBlocker.isStarted(0))
  const gate = Promise.withResolvers()
  model.script(
    { text: 'Working on it', hold: gate.promise, calls: [{ name: 'glob', args: { pattern: '*' } }] },
    'Done unseen',
  )
  await send(page, 'Work')
  await expect.poll(awake).toBe(true)

  await electron.evaluate(({ app }) => app.quit())
  const question = xdotool('search', '--sync', '--onlyvisible', '--name', '^Bridle$')
  xdotool('windowfocus', '--sync', question, 'sleep', '0.3', 'key', 'Escape')
  await expect(page.getByText('Working on it')).toBeVisible()

  await electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close())
  await expect.poll(() => page.isClosed()).toBe(true)
  gate.resolve()
  await expect.poll(awake).toBe(false)

  const reopened = electron.waitForEvent('window')
  await electron.evaluate(({ app }) => app.emit('activate'))
  await expect((await reopened).getByText('Done unseen')).toBeVisible()
})
