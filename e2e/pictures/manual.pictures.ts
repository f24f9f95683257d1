// Takes the pictures in docs/images from the real window: `npm run pictures`.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { expect, test } from '../support/app.ts'
import { cardFrame } from '../support/cards.ts'
import { GIT_ENV, shellIn, WITH_REMOTE } from '../support/git.ts'
import { ROOT } from '../support/scene.ts'
import { calling } from '../support/script.ts'
import { approval, composer, openFile, send } from '../support/window.ts'
import { salesCard, SHOP, slides } from './shop.ts'

const text = (path) => readFileSync(join(ROOT, path), 'utf8')
const CHINESE = JSON.parse(text('locales/zh.json'))
const vips = createRequire(import.meta.url)('wasm-vips')({ dynamicLibraries: [] })

for (const language of ['en', 'zh']) {
  const say = (english, chinese = CHINESE[english]) => (language === 'en' ? english : chinese)
  const button = (within, name) => within.getByRole('button', { name: say(name), exact: true })

  async function open(launch, mode, files = SHOP) {
    const patch = [{ id: 'document-renderer', config: { useLibreOffice: false } }]
    const app = await launch({ files, settings: { mode, language, theme: 'light' }, env: GIT_ENV, patch })
    await app.page.setViewportSize({ width: 1280, height: 812 })
    await expect(composer(app.page)).toBeVisible()
    return app
  }

  async function keep({ page, cwd }, name) {
    await page.mouse.move(700, 808)
    await page.waitForTimeout(1500)
    // An approval shows a whole path, which here would be that of a temporary folder.
    await page.evaluate((folder) => {
      const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT)
      while (texts.nextNode()) texts.currentNode.data = texts.currentNode.data.replaceAll(folder, '~/project')
    }, cwd)
    expect(await page.locator('body').innerText(), 'a path of this machine').not.toContain(cwd)
    const shot = (await vips).Image.newFromBuffer(await page.screenshot({ animations: 'disabled' }))
    const folder = join(ROOT, 'docs/images', language)
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, `${name}.png`), shot.pngsaveBuffer({ palette: true, dither: 0, compression: 9 }))
  }

  test(`a fix is approved, reviewed and committed (${language})`, async ({ launch }) => {
    const app = await open(launch, 'ask')
    const { page, model } = app
    const sidebar = page.getByRole('complementary')
    const sh = shellIn(app.cwd)
    sh(`${WITH_REMOTE}; git switch -qc fix-total`)
    const fix = { file_path: 'src/cart.js', old_string: 'item.price', new_string: 'item.price * item.quantity' }
    const done = say('The test passes now.', '测试现在通过了。')
    model.script(
      calling('read', { file_path: 'test/cart.test.js' }),
      calling('read', { file_path: 'src/cart.js' }),
      calling('edit', fix, {
        text: say(
          '`subtotal` adds each price once, whatever the quantity. I will multiply the two.',
          '`subtotal` 对每件商品只加了一次单价，没有考虑数量。我来把两者相乘。',
        ),
      }),
      calling('bash', { command: 'npm test', description: say('Run the tests', '运行测试') }),
      `${done} ${say('Three teas at 3.50 cost 15.50 with shipping.', '三罐单价 3.50 的茶，加上运费共 15.50。')}`,
      say('Count quantities in the subtotal', '小计按数量计算'),
    )
    await send(page, say('The cart charges too little for three teas. Fix it.', '买三罐茶时购物车少算了钱，请修复。'))
    await expect(approval(page)).toContainText('quantity')
    await keep(app, 'approval')
    await button(approval(page), 'Allow once').click()
    await expect(approval(page)).toContainText('npm test')
    await button(approval(page), 'Allow once').click()
    await expect(page.getByRole('log')).toContainText(done)

    await page.keyboard.press('ControlOrMeta+Shift+D')
    await sidebar.getByRole('button', { name: 'cart.js src', exact: true }).click()
    await expect(page.locator('.line-insert, .line-delete').first()).toBeAttached()
    await keep(app, 'changes')

    await page.keyboard.press('ControlOrMeta+Shift+G')
    await button(sidebar, 'Stage all').click()
    await expect(button(sidebar, 'Stage all')).toBeHidden()
    await button(sidebar, 'Draft a message with the model').click()
    await expect(sidebar.getByRole('textbox').first()).toHaveValue(/subtotal|小计/)
    await keep(app, 'git')
  })

  test(`the agent writes slides (${language})`, async ({ launch }) => {
    const app = await open(launch, 'auto')
    const { page, model } = app
    const done = say('The shop sold 618 tins, 12.4% more than last week.', '本周共卖出 618 罐，比上周多 12.4%。')
    model.script(
      calling('read', { file_path: 'sales.csv' }),
      calling('write_document', { file_path: 'week.pptx', markdown: slides(say) }),
      `${say('I wrote two slides in `week.pptx`.', '我在 `week.pptx` 中写了两张幻灯片。')} ${done}`,
    )
    await send(page, say('Turn sales.csv into slides for Monday', '把 sales.csv 做成周一例会用的幻灯片'))
    await expect(page.getByRole('log')).toContainText(done)
    await page.keyboard.press('ControlOrMeta+B')
    await openFile(page, 'week.pptx')
    await expect(page.getByRole('document', { name: 'week.pptx' })).toContainText('618')
    await keep(app, 'documents')
  })

  test(`the agent draws a card (${language})`, async ({ launch }) => {
    const app = await open(launch, 'auto')
    const { page, model } = app
    const title = say('Tins sold', '销量（罐）')
    const done = say('Choose how many weeks of stock you want.', '请选择要备几周的货。')
    model.script(calling('read', { file_path: 'sales.csv' }), calling('card', { title, html: salesCard(say) }), done)
    await send(page, say('Chart the sales, and help me reorder', '画出销量图，并帮我补货'))
    await expect(page.getByRole('log')).toContainText(done)
    await expect(cardFrame(page, title).getByRole('button')).toBeVisible()
    await keep(app, 'card')
  })

  test(`the agent checks a page in the browser (${language})`, async ({ launch }) => {
    const three = ['module', 'core'].map((part) => `node_modules/three/build/three.${part}.js`)
    const app = await open(launch, 'auto', {
      ...Object.fromEntries(three.map((path) => [path, text(path)])),
      'buildings.geojson': text('e2e/fixtures/campus/buildings.geojson'),
      'index.html': text('e2e/fixtures/campus/index.html'),
      'campus.js': text('e2e/fixtures/campus/campus.js.txt'),
    })
    const { page, model } = app
    const mend = { old_string: 'properties.building.levels', new_string: '(properties.building?.levels ?? 3)' }
    const done = say(
      'The map shows all 11 buildings now. The Hall has no height in the file, so I gave it three floors.',
      '地图现在显示全部 11 栋建筑。文件里没有礼堂的高度，我按三层处理。',
    )
    model.script(
      calling('browser', { action: 'open', url: 'index.html' }),
      calling('edit', { file_path: 'campus.js', ...mend }),
      calling('browser', { action: 'open', url: 'index.html' }),
      calling('browser', { action: 'screenshot' }),
      done,
    )
    await send(page, say('The campus map is blank. Find out why.', '校园地图是空白的，查一下原因。'))
    await page.keyboard.press('ControlOrMeta+B')
    await button(page, 'Watch in the browser').first().click({ timeout: 90_000 })
    await expect(page.getByRole('log')).toContainText(done, { timeout: 90_000 })
    await keep(app, 'browser')
  })

  test(`a bot gets a routine (${language})`, async ({ launch }) => {
    const app = await open(launch, 'ask')
    const { page } = app
    await button(page, 'Bots').click()
    await button(page, 'New bot').click()
    await page.getByRole('menuitem', { name: say('Daily news') }).click()
    await button(page, 'Create the bot').click()
    await expect(page.getByRole('dialog')).toContainText(say('New routine'))
    await keep(app, 'routine')
  })
}
