import { existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { gzipSync } from 'node:zlib'
import iconv from 'iconv-lite'
import { expect, test } from './support/app.ts'
import { ROOT, writeFiles } from './support/scene.ts'
import { calling } from './support/script.ts'
import { composer, editorOf, expectAccessible, openFile, send, shoot } from './support/window.ts'

const CHINESE = '这是一份用国标码保存的周报，内容包括本周完成的工作和下周的计划。\r\n第二行也是中文。\r\n'

/** One page that says 周报 in a font that it does not embed, so it needs a character map. */
const PDF = `%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>endobj
4 0 obj<</Length 42>>stream
BT /F 48 Tf 100 90 Td <D6DCB1A8> Tj ET
endstream endobj
5 0 obj<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/GBK-EUC-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0
/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>/FontDescriptor<</FontName/STSong-Light/Flags 6>>>>]>>endobj
trailer<</Root 1 0 R>>`

test('the editor saves as the file was, follows the agent, shows conflicts and keeps unsaved text', async ({
  launch,
}) => {
  const app = await launch({
    files: { '周报.txt': iconv.encode(CHINESE, 'gbk'), 'src/a.ts': 'const one = 1\nconst two = 2\n' },
    settings: { mode: 'full' },
  })
  let { page } = app
  const lines = () => page.locator('.view-lines')
  const onDisk = () => readFileSync(join(app.cwd, 'src/a.ts'), 'utf8')
  await expect(composer(page)).toBeFocused()

  await openFile(page, '周报.txt:2')
  await expect(editorOf(page, '周报.txt')).toBeFocused()
  await page.keyboard.insertText('新增\n')
  await expect(page.getByRole('tab', { name: /周报.txt.*unsaved/ })).toBeVisible()
  await page.keyboard.press('ControlOrMeta+S')
  await expect(page.getByRole('tab', { name: /unsaved/ })).toBeHidden()
  expect(readFileSync(join(app.cwd, '周报.txt'))).toEqual(iconv.encode(CHINESE.replace('第二', '新增\r\n第二'), 'gbk'))
  await page.getByRole('button', { name: 'Encoding: GBK' }).click()
  await shoot(app, 'editor-encoding')
  await page.getByRole('menuitemradio', { name: 'windows-1252' }).click()
  await expect(page.locator('.view-lines').first()).toContainText('ÐÂÔö')
  await page.getByRole('button', { name: 'Encoding: windows-1252' }).click()
  await page.getByRole('menuitem', { name: 'Guess' }).click()
  await expect(page.locator('.view-lines').first()).toContainText('新增')
  await editorOf(page, '周报.txt').focus()

  // The selection goes with the message, and a path in the answer opens at its line.
  await page.keyboard.press('Shift+End')
  const chip = page.getByRole('button', { name: '周报.txt:3' })
  app.model.script({ text: 'Look at `src/a.ts:2`.' })
  await expect(chip).toHaveAttribute('aria-pressed', 'true')
  await send(page, 'Where?')
  await expect(page.getByRole('button', { name: 'src/a.ts:2' })).toBeVisible()
  expect(JSON.stringify(app.model.requests[0].body)).toContain('Selected, in lines 3 to 3:\\n第二行也是中文。')
  await chip.click()
  await page.getByRole('button', { name: 'src/a.ts:2' }).click()
  await expect(editorOf(page, 'src/a.ts')).toBeFocused()
  await page.keyboard.press('Shift+End')
  await expect(page.getByRole('button', { name: 'a.ts:2', exact: true })).toHaveAttribute('aria-pressed', 'false')

  app.model.script(calling('bash', { command: 'echo "const three = 3" >> src/a.ts' }), { text: 'Added.' })
  await send(page, 'Add one')
  await expect(lines()).toContainText('const three')
  expect(JSON.stringify(app.model.requests[1].body)).not.toContain('src/a.ts open')

  await lines().click()
  await page.keyboard.press('ControlOrMeta+H')
  await page.getByRole('textbox', { name: 'Find', exact: true }).fill('const')
  await page.getByRole('textbox', { name: 'Replace', exact: true }).fill('let')
  await page.getByRole('button', { name: /^Replace All/ }).click()
  await expect(lines()).toContainText('let three')
  writeFiles(app.cwd, { 'src/a.ts': 'theirs\n' })
  await expect(page.getByText('This file changed on disk')).toBeVisible()
  await page.keyboard.press('ControlOrMeta+S')
  await expect(page.getByText('src/a.ts was not saved')).toBeVisible()
  await shoot(app, 'editor-conflict')
  await page.getByRole('button', { name: 'Compare' }).click()
  await expect(page.getByRole('dialog', { name: /saving yours/ })).toContainText('theirs')

  await app.killKernel()
  page = await app.restart()
  await expect(lines()).toContainText('let three')
  expect(onDisk()).toBe('theirs\n')
  await page.getByRole('button', { name: 'Save mine' }).click()
  await expect.poll(onDisk).toBe('let one = 1\nlet two = 2\nlet three = 3\n')

  await lines().click()
  await page.keyboard.insertText('// later')
  await page
    .getByRole('tab', { name: /a.ts.*unsaved/ })
    .getByTitle('Close')
    .click()
  await page.getByRole('button', { name: 'Don’t save' }).click()
  await openFile(page, 'a.ts')
  await expect(lines()).toContainText('let three')
  await expect(lines()).not.toContainText('later')
  rmSync(join(app.cwd, 'src'), { recursive: true })
  await expect(page.getByText('This file no longer exists')).toBeVisible()
})

test('the explorer is live and manages files, which preview or say why not; search finds text and messages', async ({
  launch,
}) => {
  const data = mkdtempSync(join(tmpdir(), 'bridle-data-'))
  const app = await launch({
    env: { XDG_DATA_HOME: data },
    files: {
      'notes.md': '# Plan\n\nShip the 购物车 first.\n',
      'page.html': '<h1>Page</h1>',
      'icon.png': readFileSync(join(ROOT, 'resources/icons/icon.png')),
      'report.pdf': PDF,
      'data.bin': gzipSync(PDF),
      'huge.log': 'line\n'.repeat(2_000_000),
      'docs/old.txt': 'old',
    },
  })
  const { page, cwd } = app
  const item = (name) => page.getByRole('treeitem', { name })
  await expect(composer(page)).toBeFocused()
  await page.keyboard.press('ControlOrMeta+Shift+E')

  await item('notes.md').click()
  await page.getByRole('radio', { name: 'Preview' }).click()
  await expect(page.getByRole('heading', { name: 'Plan' })).toBeVisible()
  await item('page.html').click()
  await expect(page.getByRole('tab', { name: 'notes.md' })).toBeHidden()
  await item('icon.png').click()
  await expect(page.getByRole('img', { name: 'icon.png' })).not.toHaveJSProperty('naturalWidth', 0)
  await item('report.pdf').click()
  await expect(page.getByRole('figure', { name: 'Page 1 of 1' })).toHaveText('周报')
  await shoot(app, 'editor-pdf')
  await expectAccessible(page)
  await item('data.bin').click()
  await expect(page.getByText('This is a binary file')).toBeVisible()
  await item('huge.log').click()
  await expect(page.getByText('This file is larger than 8 MB')).toBeVisible()

  await item('docs').click()
  writeFiles(cwd, { 'docs/outside.txt': '' })
  await expect(item('outside.txt')).toBeVisible()
  await page.getByRole('button', { name: 'New file' }).click()
  await page.getByRole('textbox', { name: 'Path' }).fill('docs/old.txt')
  await page.keyboard.press('Enter')
  await expect(page.getByText('docs/old.txt already exists')).toBeVisible()
  await page.getByRole('textbox', { name: 'Path' }).fill('docs/新.txt')
  await page.keyboard.press('Enter')
  await expect(editorOf(page, 'docs/新.txt')).toBeFocused()
  await page.keyboard.insertText('draft')
  await item('新.txt').click()
  await page.keyboard.press('F2')
  await page.getByRole('textbox', { name: 'Path' }).fill('final.txt')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('tab', { name: /final.txt.*unsaved/ })).toBeVisible()
  await expect(page.locator('.view-lines')).toHaveText('draft')
  await item('icon.png').dragTo(item('docs'))
  await expect.poll(() => readdirSync(join(cwd, 'docs'))).toEqual(['icon.png', 'old.txt', 'outside.txt'])
  await item('old.txt').click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Move to the trash' }).click()
  await page.getByRole('button', { name: 'Move to the trash' }).click()
  await expect(page.getByRole('treeitem', { level: 2 })).toHaveText(['icon.png', 'outside.txt'])
  if (process.platform === 'linux') expect(readdirSync(join(data, 'Trash/files'))).toHaveLength(1)
  rmSync(data, { recursive: true })

  await item('notes.md').dragTo(composer(page))
  await composer(page).pressSequentially('@pag')
  await page.getByRole('option', { name: 'page.html' }).click()
  await expect(composer(page)).toHaveValue('@notes.md @page.html ')

  await page.keyboard.press('ControlOrMeta+Shift+F')
  await page.getByRole('textbox', { name: 'Search in files' }).fill('购物')
  await page.getByRole('button', { name: 'Ship the 购物车' }).click()
  await expect(editorOf(page, 'notes.md')).toBeFocused()
  await shoot(app, 'editor-search')

  app.model.script({ text: `结账功能有问题。\n\n${'More.\n\n'.repeat(60)}` }, { text: 'Bye.' })
  await send(page, 'First')
  await send(page, 'Second')
  await expect(page.getByText('Bye.')).toBeInViewport()
  await page.getByRole('button', { name: 'Sessions' }).click()
  await page.getByRole('button', { name: 'Search all sessions' }).click()
  await page.keyboard.insertText('结账')
  await page.getByRole('option', { name: /结账功能/ }).click()
  await expect(page.getByText('结账功能有问题。', { exact: true })).toBeInViewport()
})

test('a search finds text under a wrong guess, and a doubtful encoding is confirmed before new characters are saved', async ({
  launch,
}) => {
  const app = await launch({
    env: { LC_ALL: 'en_US.UTF-8' },
    files: { 'fee.txt': iconv.encode('价格\n', 'gbk'), 'size.txt': iconv.encode('Größe\n', 'latin1') },
  })
  const { page } = app
  await expect(composer(page)).toBeFocused()
  await page.keyboard.press('ControlOrMeta+Shift+F')
  await page.getByRole('textbox', { name: 'Search in files' }).fill('价格')
  await expect(page.getByRole('button', { name: /gb\w+.*价格/i })).toBeVisible()

  await openFile(page, 'size.txt')
  await editorOf(page, 'size.txt').focus()
  await page.keyboard.insertText('ñ')
  await page.keyboard.press('ControlOrMeta+S')
  await expect(page.getByText('its encoding is only a guess')).toBeVisible()
  await shoot(app, 'editor-doubtful-encoding')
  await page.getByRole('button', { name: 'Save as windows-1252' }).click()
  await expect.poll(() => readFileSync(join(app.cwd, 'size.txt'), 'latin1')).toBe('ñGröße\n')
})

test('Save mine keeps a deleted file’s encoding, and asks where a moved folder is', async ({ launch }) => {
  const app = await launch({ files: { 'a.txt': iconv.encode(CHINESE, 'gbk') } })
  const { page, cwd } = app
  const to = `${cwd}-renamed`
  const button = (name) => page.getByRole('button', { name, exact: true })
  const saved = (folder) =>
    existsSync(join(folder, 'a.txt')) && iconv.decode(readFileSync(join(folder, 'a.txt')), 'gbk')
  app.model.script('Hello')
  await send(page, 'A first session')
  await expect(page.getByRole('log')).toContainText('Hello')
  await openFile(page, 'a.txt')
  await expect(editorOf(page, 'a.txt')).toBeFocused()
  await page.keyboard.type('1')
  rmSync(join(cwd, 'a.txt'))
  await button('Save mine').click()
  await expect.poll(() => saved(cwd)).toBe(`1${CHINESE}`)
  await expect(button('Encoding: GBK')).toBeVisible()

  await editorOf(page, 'a.txt').focus()
  await page.keyboard.type('2')
  renameSync(cwd, to)
  await page.keyboard.press('ControlOrMeta+S')
  await button('Save mine').click()
  await button('Cancel').click()
  await button('Save mine').click()
  await page.getByRole('textbox', { name: 'Folder' }).fill(to)
  await shoot(app, 'editor-folder-moved')
  await button('Use this folder').click()
  await expect.poll(() => saved(to)).toBe(`12${CHINESE}`)
  await expect(page.getByText('A first session').first()).toBeVisible()
  await expect(page.getByText(/Folder is gone/)).toBeHidden()
  await shoot(app, 'editor-folder-found')
  expect(existsSync(cwd)).toBe(false)
})

test('unsaved text gets its tab back, though another window on the folder stored its own tabs last', async ({
  launch,
}) => {
  const app = await launch({ files: { 'a.txt': 'a\n', 'b.txt': 'b\n' } })
  await expect(composer(app.page)).toBeFocused()
  // The desktop opens no second window for a folder, but one can be led there.
  const address = app.page.url()
  const opened = app.electron ? app.electron.waitForEvent('window') : app.page.context().waitForEvent('page')
  await app.page.evaluate(
    (url) => void window.open(url),
    address.replace(/#.*/, `#folder=${encodeURIComponent(dirname(app.cwd))}`),
  )
  const second = await opened
  await expect(composer(second)).toBeVisible()
  await second.goto(address)
  await second.reload()
  await expect(composer(second)).toBeVisible()

  await openFile(app.page, 'a.txt')
  await expect(editorOf(app.page, 'a.txt')).toBeFocused()
  await app.page.keyboard.type('unsaved ')
  await expect(async () => {
    await openFile(second, 'b.txt')
    await expect(editorOf(second, 'b.txt')).toBeVisible()
    await second.reload()
    await expect(second.getByRole('tab', { name: /a\.txt/ })).toBeVisible({ timeout: 5000 })
    await expect(editorOf(second, 'b.txt')).toBeVisible({ timeout: 5000 })
  }).toPass({ timeout: 40_000 })
  await second.getByRole('tab', { name: /a\.txt/ }).click()
  await expect(second.locator('.view-lines').filter({ hasText: /unsaved.a/ })).toBeVisible()
})
