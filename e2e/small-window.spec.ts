import { expect, test } from './support/app.ts'
import { calling, FOREVER } from './support/script.ts'
import { approval, command, composer, inspectThemes, openFile, send, shoot } from './support/window.ts'

const SMALL = { width: 1024, height: 700 }

test('at 1024 px, the composer keeps its height when a turn starts', async ({ launch }) => {
  const app = await launch()
  const { page, model } = app
  await page.setViewportSize(SMALL)
  model.script('Done', { text: 'Working', hold: FOREVER })
  await send(page, 'One')
  await expect(page.getByRole('log')).toContainText('Done')
  await expect(page.getByRole('button', { name: 'Wrap up' })).toBeHidden()
  const idle = await composer(page).boundingBox()
  await send(page, 'Two')
  await expect(page.getByRole('button', { name: 'Wrap up' })).toBeVisible()
  await expect(page.getByRole('button', { name: 'Pause after this step' })).toBeVisible()
  await inspectThemes(app, 'small-running')
  expect((await composer(page).boundingBox()).y).toBe(idle.y)
})

test('beside an editor and above the panel, an approval shows the lines that would change', async ({ launch }) => {
  const context = 'const line = "so long that it wraps in a narrow chat, and then wraps once more"\n'.repeat(5)
  const app = await launch({ files: { 'a.js': `${context}return old\n${context}` } })
  const { page, model } = app
  await page.setViewportSize(SMALL)
  await expect(composer(page)).toBeFocused()
  await openFile(page, 'a.js')
  await command(page, 'Show the background jobs')
  const edit = { file_path: 'a.js', old_string: 'return old', new_string: 'return fresh' }
  model.script(calling('read', { file_path: 'a.js' }), calling('edit', edit))
  await send(page, 'Change it')
  await expect(approval(page).getByRole('button', { name: 'Deny' })).toBeEnabled()
  await inspectThemes(app, 'small-approval')
  for (const size of [SMALL, { width: 800, height: 600 }]) {
    await page.setViewportSize(size)
    await expect(async () => {
      const answers = await approval(page).getByRole('button', { name: 'Allow once' }).boundingBox()
      for (const line of ['return old', 'return fresh'].map((text) => approval(page).getByText(text))) {
        await expect(line).toBeInViewport({ ratio: 0.9 })
        const { y, height } = await line.boundingBox()
        expect(y + height).toBeLessThan(answers.y)
      }
    }).toPass({ timeout: 15_000 })
  }
  await shoot(app, 'tiny-approval')
})

test('a long page fills the main area beside an editor, and has the keyboard after a restart', async ({ launch }) => {
  const app = await launch({ files: { 'a.txt': 'a\n' } })
  const area = (id) => app.page.locator(`[data-area^="tab:${id}"]`)
  await app.page.setViewportSize(SMALL)
  await expect(composer(app.page)).toBeFocused()
  await openFile(app.page, 'a.txt')
  await command(app.page, 'Show the built-in plugins')
  await expect.poll(async () => (await area('built').boundingBox())?.width).toBeGreaterThan(600)
  await inspectThemes(app, 'small-built-ins')
  await area('built').getByRole('searchbox').fill('UNDO')
  await expect(area('built').locator('[data-setting]')).toHaveText([/^checkpoints/])

  await app.page.getByRole('button', { name: 'Bots', exact: true }).click()
  await app.page.getByRole('button', { name: 'New bot', exact: true }).click()
  await app.page.getByRole('menuitem', { name: /Paper digest/ }).click()
  await app.page.getByRole('button', { name: 'Create the bot' }).click()
  await expect(app.page.getByRole('dialog', { name: 'New routine' })).toBeVisible()
  await app.page.keyboard.press('Escape')
  await app.page
    .getByRole('complementary')
    .getByRole('button', { name: /^Profile/ })
    .click()
  await expect.poll(async () => (await area('bot').boundingBox())?.width).toBeGreaterThan(600)
  await inspectThemes(app, 'small-bot')

  await command(app.page, 'Show the overview')
  await expect(area('overview')).toBeVisible()
  await app.restart()
  await expect(area('overview')).toBeFocused()
})

test('the provider form shows what came of a test, and asks before Escape loses it', async ({ launch }) => {
  const app = await launch()
  const { page } = app
  const form = page.getByRole('dialog', { name: 'Add provider' })
  await page.setViewportSize(SMALL)
  await page.getByRole('button', { name: 'Settings', exact: true }).click()
  await page.getByRole('button', { name: 'Models', exact: true }).click()
  await page.getByRole('button', { name: 'Add provider' }).click()
  await form.getByRole('radio', { name: 'Custom' }).click()
  await form.getByLabel('Provider ID').fill('我的 网关')
  await form.getByLabel('Base URL').fill(app.model.url)
  await page.keyboard.press('Enter')
  await expect(form.getByRole('alert')).toBeInViewport({ ratio: 0.9 })
  await expect(form.getByRole('button', { name: 'Save' })).toBeInViewport({ ratio: 0.9 })
  await shoot(app, 'small-provider')
  await page.keyboard.press('Escape')
  await page.getByRole('button', { name: 'Discard' }).click()
  await expect(page.getByRole('dialog')).toHaveCount(0)
})

test('an address that cannot be opened is named under the address bar, which stays in reach', async ({ launch }) => {
  const app = await launch({ files: { 'here.html': '<title>Here</title>' } })
  const { page, model } = app
  const address = page.getByRole('textbox', { name: 'Address' })
  await page.setViewportSize(SMALL)
  model.script('Hello')
  await send(page, 'Hello')
  await expect(page.getByRole('button', { name: 'Trajectory', exact: true })).toBeVisible()
  await command(page, 'Show the session’s browser')
  await address.fill('没有.html')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('tabpanel').getByRole('alert')).toContainText(/没有\.html.*no such file/)
  await shoot(app, 'small-address')
  await address.click()
  await address.fill('here.html')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('tab', { name: /Here/ })).toBeVisible()
  await expect(page.getByRole('tabpanel').getByRole('alert')).toHaveCount(0)
})
