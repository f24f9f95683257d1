import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { greeter, packageFiles } from './support/packages.ts'
import { writeFiles } from './support/scene.ts'
import { composer, expectAccessible, send, shoot } from './support/window.ts'

const SHOP = {
  '.claude-plugin/marketplace.json': JSON.stringify({
    name: 'shop',
    plugins: [
      { name: 'issues', description: 'Fixes what was reported', source: './issues' },
      { name: 'other', source: { source: 'pip' } },
    ],
  }),
  'issues/commands/fix-issue.md': '---\nargument-hint: [number]\n---\nFix issue #$1',
  'issues/hooks/hooks.json': '{"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "make lint"}]}]}}',
  'issues/.lsp.json': '{}',
}

test('a marketplace is added and searched, and a command of its plugin is completed and sent', async ({ launch }) => {
  const app = await launch()
  const { page, model, cwd } = app
  writeFiles(join(cwd, 'shop'), SHOP)
  writeFiles(join(cwd, 'greeter'), packageFiles(greeter()))
  const dialog = page.getByRole('dialog')
  const box = page.getByRole('textbox', { name: 'Plugin to install' })
  await page.getByRole('button', { name: 'Plugins', exact: true }).click()
  await box.fill('./shop')
  await box.press('Enter')
  await dialog.getByRole('button', { name: 'Add' }).click()
  await expect(page.getByRole('button', { name: 'Install other' })).toBeDisabled()
  await page.getByRole('textbox', { name: 'Search this marketplace' }).fill('reported')
  await expect(page.getByRole('button', { name: 'Install other' })).toBeHidden()
  await page.getByRole('button', { name: 'Install issues' }).click()
  await expect(dialog).toContainText(/PostToolUse: make lint.*fix-issue.*does not use: LSP servers/)
  await expectAccessible(page)
  await dialog.getByRole('button', { name: 'Install', exact: true }).click()
  await expect(page.getByRole('button', { name: 'Installed', exact: true })).toBeVisible()

  await box.fill('./greeter')
  await box.press('Enter')
  await dialog.getByRole('button', { name: 'Install', exact: true }).click()
  await page.getByRole('textbox', { name: 'Option’s name' }).fill('limit')
  await page.getByRole('textbox', { name: 'Value, as text or JSON' }).fill('3')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('textbox', { name: 'limit' })).toHaveValue('3')
  await shoot(app, 'plugin-free-options')

  await page.getByRole('tab', { name: 'New session' }).click()
  await send(page, '/nonesuch 1')
  await expect(page.getByText('There is no command or skill /nonesuch.')).toBeVisible()
  await expect(composer(page)).toHaveValue('/nonesuch 1')
  await shoot(app, 'command-unknown')
  await composer(page).fill('/fix')
  const option = page.getByRole('option', { name: /fix-issue.*\[number\]/ })
  await expect(option).toBeVisible()
  await shoot(app, 'command-completion')
  await option.click()
  model.script('Fixed.')
  await page.keyboard.type('123')
  await page.keyboard.press('Enter')
  await expect(page.getByText('Fixed.')).toBeVisible()
  expect(model.requests[0].raw).toContain('Fix issue #123')
})
