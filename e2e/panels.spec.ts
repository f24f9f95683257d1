import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { cardFrame, turn, typeInto } from './support/cards.ts'
import { runCli } from './support/cli.ts'
import { example, pluginFolder } from './support/plugins.ts'
import { calling } from './support/script.ts'
import { inspectThemes, send, shoot } from './support/window.ts'

test('a sandboxed plugin has panels in the sidebar, a tab, the status bar and its tool’s row, until it is removed', async ({
  launch,
}) => {
  const app = await launch({ settings: { mode: 'full' } })
  let { page } = app
  await runCli(app, ['plugin', 'add', example('scratch-list'), '--yes'])
  await expect(cardFrame(page, 'Items to do').locator('body')).toHaveText('0 to do')

  await page.getByRole('button', { name: 'Scratch list' }).click()
  await typeInto(cardFrame(page, 'Scratch list').getByRole('textbox'), '<b>买牛奶</b>')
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
  await panel().getByLabel('Note').click()
  await panel().getByLabel('Note').pressSequentially('by Friday')
  await panel().getByLabel('Milk').click()
  await expect(panel().getByRole('listitem')).toHaveText(['Eggs', 'Tea'])

  await app.restart()
  await expect(panel().getByLabel('Note')).toHaveValue('by Friday')
  await expect(panel().getByRole('listitem')).toHaveText(['Eggs', 'Tea'])
  await expect(panel().locator(':checked')).toHaveCount(0)
  await expect(panel().locator('#fired')).toHaveText('none')
})

const COUNTER_PAGE = `<button onclick="card.save(++this.textContent)"></button><img alt="" src="logo.png">
<script>document.querySelector('button').textContent = card.state ?? 0; missing()</script>`
const COUNTER = `export const inject = ['panels']
export function apply({ panels }) {
  panels.register({ name: 'side', slot: 'sidebar', title: 'Counter', html: ${JSON.stringify(COUNTER_PAGE)} })
  panels.register({ name: 'bar', slot: 'statusBar', title: 'Mark', html: 'Mark<script>gone()</script>' })
}`

test('a panel’s failures reach the user and the agent, and each folder has its own state', async ({ launch }) => {
  const app = await launch()
  const { page, model } = app
  const count = cardFrame(page, 'Counter').getByRole('button')
  const files = { 'index.ts': COUNTER, 'package.json': '{"name": "counter", "version": "1.0.0"}' }
  await runCli(app, ['plugin', 'add', pluginFolder(app, files), '--yes'])
  await page.getByRole('button', { name: 'Counter', exact: true }).click()
  await expect(page.getByRole('status').filter({ hasText: '“Counter” has 2 errors' })).toContainText(
    'logo.png was not loaded',
  )
  await expect(page.getByRole('button', { name: '“Mark” has an error' })).toBeVisible()
  await count.click()
  await inspectThemes(app, 'panel-errors')
  await turn(app)
  expect(model.requests[0].raw).toMatch(/counter\/side.*missing is not defined \(line 2\)/)

  async function open(folder: string) {
    await page.evaluate((wanted) => (location.hash = String(new URLSearchParams({ folder: wanted }))), folder)
    await page.reload()
  }
  mkdirSync(join(app.cwd, 'other'))
  await open(join(app.cwd, 'other'))
  await page.getByRole('button', { name: 'Counter', exact: true }).click()
  await expect(count).toHaveText('0')
  await open(app.cwd)
  await expect(count).toHaveText('1')
})
