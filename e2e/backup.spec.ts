import { expect, test } from './support/app.ts'
import { command, inspectThemes, send, shoot } from './support/window.ts'

test('a backup is made and restored in the settings', async ({ launch }) => {
  const app = await launch()
  const { page, model } = app
  const sessions = page.getByRole('complementary', { name: 'Sessions' }).getByRole('listitem')
  model.script('One.', 'Two.')
  await send(page, 'Kept')
  await expect(page.getByText('One.')).toBeVisible()
  await page.getByRole('button', { name: 'Settings' }).click()
  await page.getByRole('button', { name: 'Backups' }).click()
  await page.getByRole('button', { name: 'Back up now' }).click()
  await expect(page.getByText(/^Wrote .*tar\.gz$/)).toBeVisible()
  await inspectThemes(app, 'backups')

  await command(page, 'New session')
  await send(page, 'Later')
  await expect(sessions).toHaveCount(2)
  await expect(page.getByText('Two.')).toBeVisible()
  await page.getByRole('tab', { name: 'Settings' }).click()
  await page.getByRole('button', { name: /^Restore the backup of/ }).click()
  const reloaded = page.waitForEvent('load')
  await page.getByRole('dialog').getByRole('button', { name: 'Restore' }).click()
  await reloaded
  await expect(page.getByText(/The data from before is in .*before-restore-/)).toBeVisible()
  await expect(sessions).toHaveText([/Kept/])
  await shoot(app, 'restored')
})
