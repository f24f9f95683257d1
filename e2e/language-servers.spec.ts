import { expect, test } from './support/app.ts'
import { installServer, TYPESCRIPT_PROJECT } from './support/language-servers.ts'
import { hasBubblewrap } from './launch/machine.ts'
import { calling } from './support/script.ts'
import { composer, inspectThemes, send } from './support/window.ts'

test('the editor marks the errors that the agent hears of, and those of unsaved text', async ({ launch }) => {
  test.skip(!hasBubblewrap(), 'It needs bubblewrap.')
  const patch = [{ id: 'language-servers', config: { waitMs: 60_000 } }]
  const app = await launch({ files: TYPESCRIPT_PROJECT, settings: { mode: 'auto' }, patch })
  let { page } = app
  installServer(app.cwd, 'TypeScript 7')
  await expect(composer(page)).toBeFocused()
  await page.keyboard.press('ControlOrMeta+P')
  await page.keyboard.type('cart')
  await page.getByRole('option', { name: /cart\.ts/ }).click()
  await expect(page.getByRole('button', { name: 'Check with TypeScript' })).toBeVisible()

  app.model.script(calling('bash', { command: `sed -i 's/count: number/&, tax: number/' src/价格.ts` }), 'Added.')
  await send(page, 'Add a tax')
  await page.getByText('TypeScript told the agent of 1 new error').click()
  await page.getByRole('button', { name: 'src/cart.ts:2' }).click()
  await expect(page.locator('.squiggly-error')).toHaveCount(1)
  await page.getByRole('button', { name: 'TypeScript: 1 problem' }).click()
  await expect(page.locator('.marker-widget')).toContainText('Expected 2 arguments')
  await inspectThemes(app, 'language-server')

  page = await app.restart()
  await expect(page.getByRole('button', { name: 'TypeScript: 1 problem' })).toBeVisible()
  await page.locator('.view-line', { hasText: 'export const sum' }).click()
  for (const key of ['End', 'ArrowLeft']) await page.keyboard.press(key)
  await page.keyboard.type(', 1')
  await expect(page.getByText('TypeScript: no problems')).toBeVisible()
  await expect(page.locator('.squiggly-error')).toHaveCount(0)
})
