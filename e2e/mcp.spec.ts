import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { hasBubblewrap } from './launch/machine.ts'
import { expect, test } from './support/app.ts'
import { cardFrame } from './support/cards.ts'
import { official } from './support/mcp.ts'
import { calling } from './support/script.ts'
import { approval, composer, inspectThemes, send, shoot } from './support/window.ts'

test('a pasted server runs after consent, and its App is a card whose calls ask too', async ({ launch }, {
  project,
}) => {
  const app = await launch({ settings: { mcpServers: { broken: { command: 'no-such-program' } } } })
  const { page, model, home } = app
  await expect(composer(page)).toBeFocused()
  await page.getByRole('button', { name: 'MCP: broken not connected' }).click()
  await page.getByRole('button', { name: 'Add servers' }).click()
  const dialog = page.getByRole('dialog')
  // The variable names the secret, and both projects run at once on one keychain.
  const env = { [`${project.name}_API_KEY`]: 'pasted-secret' }
  const clock = { command: 'node', args: [official('basic-vanillajs'), '--stdio'], env }
  await dialog.getByRole('textbox').fill(JSON.stringify({ mcpServers: { 时钟: clock } }, null, 2))
  await dialog.getByRole('button', { name: 'Continue' }).click()
  await expect(dialog.getByRole('textbox', { name: 'May read', exact: true })).toHaveValue(/node_modules$/)
  await expect(dialog).toContainText('keychain')
  if (!hasBubblewrap()) await dialog.getByRole('radio', { name: 'Trusted' }).click()
  await inspectThemes(app, 'mcp-consent')
  await dialog.getByRole('button', { name: 'Add and start' }).click()
  const server = page.getByRole('group', { name: '时钟' })
  await expect(server).toContainText('Connected')
  expect(readFileSync(join(home, 'settings.yaml'), 'utf8')).toMatch(/API_KEY: \$\{MCP_\w+\}/)
  const broken = page.getByRole('group', { name: 'broken' })
  await broken.getByRole('button', { name: 'Log' }).click()
  await expect(broken.getByRole('alert')).toContainText('Check that its command is installed')
  await inspectThemes(app, 'mcp-servers')

  model.script(({ body }) => calling(/mcp__\w+__get-time/.exec(JSON.stringify(body.tools))[0], {}), 'Here it is.')
  await page.getByRole('tab', { name: 'New session' }).click()
  await send(page, 'What time is it?')
  await approval(page).getByRole('button', { name: 'Allow once' }).click()
  await expect(page.getByText('Here it is.')).toBeVisible()
  await expect(page.getByText('goes on without the MCP server broken')).toBeVisible()
  await expect(page.getByRole('button', { name: /^MCP 时钟 · get-time/ })).toBeVisible()
  const card = cardFrame(page, 'Get Time')
  const first = model.requests[1].body.messages.at(-1).content
  await expect(card.locator('#server-time')).toHaveText(first)

  await card.getByRole('button', { name: 'Get Server Time' }).click()
  await expect(approval(page)).toContainText('时钟 · get-time')
  await shoot(app, 'mcp-app')
  await expect(card.locator('#server-time')).toHaveText(first)
  await approval(page).getByRole('button', { name: 'Allow once' }).click()
  await expect(card.locator('#server-time')).toHaveText(new RegExp(`^(?!${first})\\d{4}-`))
  await expect(page.getByText('The App called get-time of 时钟')).toBeVisible()

  await page.getByRole('button', { name: 'MCP: broken not connected' }).click()
  await broken.getByRole('button', { name: 'Edit…' }).click()
  await expect(dialog.getByRole('textbox')).toHaveValue(/no-such-program/)
  await shoot(app, 'mcp-edit')
  await dialog.getByRole('textbox').fill(JSON.stringify({ broken: { command: 'node', args: clock.args } }))
  await dialog.getByRole('button', { name: 'Continue' }).click()
  await dialog.getByRole('button', { name: 'Save' }).click()
  await expect(broken).toContainText('Connected')
  await server.getByRole('button', { name: 'Remove' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click()
  await expect(server).toBeHidden()
})
