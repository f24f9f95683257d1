import { expect, test } from './support/app.ts'
import { cardFrame } from './support/cards.ts'
import { runCli } from './support/cli.ts'
import { example } from './support/plugins.ts'
import { calling } from './support/script.ts'
import { send, shoot } from './support/window.ts'

test('a sandboxed plugin has panels in the sidebar, a tab, the status bar and its tool’s row, until it is removed', async ({
  launch,
}) => {
  const app = await launch({ settings: { mode: 'full' } })
  let { page } = app
  await runCli(app, ['plugin', 'add', example('scratch-list'), '--yes'])
  await expect(cardFrame(page, 'Items to do').locator('body')).toHaveText('0 to do')

  await page.getByRole('button', { name: 'Scratch list' }).click()
  await cardFrame(page, 'Scratch list').getByRole('textbox').fill('<b>买牛奶</b>')
  await cardFrame(page, 'Scratch list').getByRole('textbox').press('Enter')
  app.model.script(calling('add_to_list', { text: 'Ship it' }), 'Added.')
  await send(page, 'Add one')
  await expect(cardFrame(page, 'Add to the list').locator('body')).toHaveText('Added: Ship it')
  await expect(cardFrame(page, 'Items to do').locator('body')).toHaveText('2 to do')
  await page.getByRole('button', { name: 'Whole list' }).click()
  await expect(cardFrame(page, 'Whole list').getByRole('listitem')).toHaveText(['<b>买牛奶</b>', 'Ship it'])
  await shoot(app, 'panels')

  page = await app.restart()
  await expect(cardFrame(page, 'Scratch list').getByRole('listitem')).toHaveCount(2)
  await runCli(app, ['plugin', 'remove', 'scratch-list'])
  await expect(page.locator('main iframe, aside iframe, footer iframe')).toHaveCount(0)
  await expect(page.getByRole('button', { name: 'Scratch list' })).toBeHidden()
})
