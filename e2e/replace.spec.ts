import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { command, composer, inspectThemes } from './support/window.ts'

test('text is replaced across files after a preview, and undone after a restart', async ({ launch }) => {
  const files = { 'src/cart.js': 'const price = 1\nexport { price }\n', 'README.md': 'The price.\n', 'b.js': 'price\n' }
  const app = await launch({ files })
  let { page } = app
  const sidebar = () => page.getByRole('complementary')
  const texts = () => Object.keys(files).map((path) => readFileSync(join(app.cwd, path), 'utf8'))
  await expect(composer(page)).toBeFocused()
  await command(page, 'Replace in files')
  await expect(page.getByRole('textbox', { name: 'Search in files' })).toBeFocused()
  await page.keyboard.type('price')
  await page.getByRole('textbox', { name: 'Replace with' }).pressSequentially('cost')
  await expect(sidebar().getByRole('insertion')).toHaveText(Array(4).fill('cost'))
  await sidebar().getByRole('button', { name: 'Leave out README.md' }).click()
  await sidebar().getByRole('button', { name: 'cart.js src' }).click()
  await expect(page.getByRole('region', { name: 'Diff of src/cart.js' })).toContainText('cost')
  await inspectThemes(app, 'replace')
  expect(texts()).toEqual(Object.values(files))

  await sidebar().getByRole('button', { name: 'Replace in 2 files' }).click()
  await expect(sidebar()).toContainText('1 matching line')
  expect(texts()).toEqual(['const cost = 1\nexport { cost }\n', 'The price.\n', 'cost\n'])
  await inspectThemes(app, 'replaced')
  page = await app.restart()
  await expect(sidebar()).toContainText('Search')
  await command(page, 'Replace in files')
  await sidebar().getByRole('button', { name: 'Undo' }).click()
  await expect.poll(texts).toEqual(Object.values(files))
})
