import { appendFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from './support/app.ts'
import { GALLERY, GALLERY_FILES, GALLERY_SAYS } from './support/card-files.ts'
import { cardFrame, cardOf, choose, download, openWindow, turn } from './support/cards.ts'
import { calling } from './support/script.ts'
import { inspectThemes, shoot } from './support/window.ts'

test('a card loads the files that were named, also in an export and after a restart, and tells what it cannot', async ({
  launch,
}) => {
  const app = await launch({ files: { ...GALLERY_FILES, 'notes.txt': 'Private', 'app/broken.js': '\nnull.name' } })
  const { page, model } = app
  await page.setViewportSize({ width: 1024, height: 800 })
  await turn(app, calling('card', GALLERY))
  await expect(cardFrame(page, 'Gallery').locator('#out')).toHaveText(GALLERY_SAYS)
  await expect(cardOf(page, 'Gallery')).not.toContainText('error')
  await shoot(app, 'card-files')

  await choose(page, 'Gallery', 'Export as HTML')
  await expect(page.getByRole('dialog')).toContainText('node_modules/three')
  await inspectThemes(app, 'card-export')
  const file = await download(app, () => page.getByRole('dialog').getByRole('button', { name: 'Export' }).click())
  const exported = await openWindow(app, pathToFileURL(file).href)
  await expect(exported.locator('#out')).toHaveText(GALLERY_SAYS)
  await exported.close()

  await app.restart()
  await expect(cardFrame(app.page, 'Gallery').locator('#out')).toHaveText(GALLERY_SAYS)

  const html = `<img alt="Plan" src="app/plan.png"><link rel="stylesheet" href="https://fonts.invalid/a.css">
    <script>fetch('notes.txt')</script><script type="module">import 'lodash'</script><script type="module" src="app/broken.js"></script>`
  await turn(app, calling('card', { title: 'Broken', html, files: ['app'] }))
  for (const error of [
    'app/plan.png was not loaded. There is no such file.',
    'https://fonts.invalid/a.css was not loaded: a card has no network.',
    'notes.txt was not loaded. It is not among the files',
    'give it a path in an import map',
    '(app/broken.js:2)',
  ]) {
    await expect(cardOf(app.page, 'Broken')).toContainText(error)
    expect(model.requests.at(-1).raw).toContain(error)
  }

  writeFileSync(join(app.cwd, 'app/broken.js'), '')
  await turn(app, calling('card', { id: 'c2', files: ['app', 'notes.txt'] }))
  await expect(cardOf(app.page, 'Broken')).toContainText('This card has 3 errors')
  appendFileSync(join(app.home, 'settings.yaml'), 'language: zh\n')
  await expect(cardOf(app.page, 'Broken')).toContainText('app/plan.png 未加载。没有这个文件。')
  await shoot(app, 'card-file-errors-zh')
})

test('a card’s form sees its fields, its dialogs work, a double click is one turn, and a scene has a fixed height', async ({
  launch,
}) => {
  const app = await launch({ files: { 'fit.js': '(onresize = () => (view.height = innerHeight))()' } })
  const { page, model } = app
  const html = `<form onsubmit="card.send('Order ' + qty.value)"><input name="qty" aria-label="Count" value="3"> <button>Order</button></form>
    <p><button onclick="remove()">Remove</button> <button onclick="empty()">Clear</button> <span id="out"></span></p>
    <script>let runs = 0; const empty = () => confirm('Sure?')
    async function remove() { runs++; out.textContent = await card.confirm('Remove the order?') ? 'Removed at try ' + runs + ': ' + await card.prompt('Why?', 'Too late') : 'Kept' }</script>`
  await turn(app, calling('card', { title: 'Shop', html }))
  const shop = cardFrame(page, 'Shop')
  const press = (name: string) => shop.getByRole('button', { name }).click()
  model.script('Ordered.')
  await shop.getByRole('button', { name: 'Order' }).dblclick()
  await expect(page.getByText('Ordered.')).toBeVisible()

  await press('Remove')
  await expect(shop.getByRole('dialog')).toContainText('Remove the order?')
  await expect(shop.locator('#out')).toBeEmpty()
  await expect(shop.getByRole('dialog')).toBeInViewport({ ratio: 1 })
  await shoot(app, 'card-confirm')
  await page.keyboard.press('Escape')
  await expect(shop.locator('#out')).toHaveText('Kept')
  await press('Remove')
  await press('OK')
  await expect(shop.getByLabel('Why?').last()).toBeFocused()
  await page.keyboard.type('太贵\n')
  await expect(shop.locator('#out')).toHaveText('Removed at try 2: 太贵')
  await expect(page.getByRole('note', { name: 'Sent by the card “Shop”' })).toHaveText([/Order 3$/])
  await expect(cardOf(page, 'Shop')).not.toContainText('error')
  expect(model.requests[1].raw).toContain('Change it to await card.confirm().')
  await press('Clear')
  await expect(cardOf(page, 'Shop')).toContainText('Use await card.confirm()')

  await turn(
    app,
    calling('card', {
      title: 'Scene',
      html: '<canvas id="view"></canvas><script src="fit.js"></script>',
      files: ['fit.js'],
    }),
  )
  const heights = () =>
    cardFrame(page, 'Scene')
      .locator('html')
      .evaluate((root) => [innerHeight, root.scrollHeight])
  await expect.poll(heights).toEqual([480, 480])
})
