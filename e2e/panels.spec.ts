import { expect, test } from './support/app.ts'
import { cardFrame } from './support/cards.ts'
import { runCli } from './support/cli.ts'
import { example, pluginFolder } from './support/plugins.ts'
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

const TO_DO_PAGE = `<label>Note <input id="note"></label><ul id="list"></ul><p id="fired">none</p>
<script>
  card.onData((items) => (list.innerHTML = items.map((text) => '<li><label><input type="checkbox">' + text).join('')))
  list.onchange = () => ((fired.textContent = 'done'), card.call('done', {}))
</script>`
const TO_DO = `export const inject = ['storage', 'panels']
export function apply({ storage, panels }) {
  const lists = storage.open('lists')
  const data = () => lists.get('all') ?? ['Milk', 'Eggs', 'Tea']
  const handle = () => (lists.set('all', data().slice(1)), panels.refresh('side'))
  panels.register({ name: 'side', slot: 'sidebar', title: 'To do', icon: 'list', html: ${JSON.stringify(TO_DO_PAGE)}, data, handle })
}`

test('a to-do panel loses no item at the next start @desktop', async ({ launch }) => {
  const app = await launch()
  const panel = () => cardFrame(app.page, 'To do')
  const files = { 'index.ts': TO_DO, 'package.json': '{"name": "to-do", "version": "1.0.0"}' }
  await runCli(app, ['plugin', 'add', pluginFolder(app, files), '--yes'])
  await app.page.getByRole('button', { name: 'To do', exact: true }).click()
  await panel().getByLabel('Note').pressSequentially('by Friday')
  await panel().getByLabel('Milk').click()
  await expect(panel().getByRole('listitem')).toHaveText(['Eggs', 'Tea'])

  await app.restart()
  await expect(panel().getByLabel('Note')).toHaveValue('by Friday')
  await expect(panel().getByRole('listitem')).toHaveText(['Eggs', 'Tea'])
  await expect(panel().locator(':checked')).toHaveCount(0)
  await expect(panel().locator('#fired')).toHaveText('none')
})
