import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { writeFiles } from './support/scene.ts'
import { calling } from './support/script.ts'
import { composer, editorOf, inspectThemes, send, shoot } from './support/window.ts'

const CART = `import { TAX } from './rates.mjs'

export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.price, 0)
}

export function isEmpty(items) {
  return items.length === 0
}

// Orders of 50 or more ship free.
export function shipping(items) {
  return subtotal(items) >= 50 ? 0 : 5
}

export function total(items) {
  return subtotal(items) * (1 + TAX) + shipping(items)
}
`
const CHECK = `import assert from 'node:assert'
import { total } from '../src/cart.mjs'

assert.equal(total([{ price: 20, quantity: 3 }]), 75)
console.log('1 test passed')
`
const FILES = {
  'README.md': '# Shop\n\n购物车的价格计算。\n',
  'src/cart.mjs': CART,
  'src/rates.mjs': 'export const TAX = 0\n',
}

const button = (within, name) => within.getByRole('button', { name, exact: true })

test('a morning’s work: edit, review the agent’s changes, test, commit, and restart into the same layout', async ({
  launch,
}) => {
  const app = await launch({ files: FILES, settings: { mode: 'full' }, env: { SHELL: '/bin/sh' } })
  const { model, cwd } = app
  let { page } = app
  const git = (...args) => execFileSync('git', args, { cwd, encoding: 'utf8' }).trim()
  const onDisk = (path) => readFileSync(join(cwd, path), 'utf8')
  const sidebar = () => page.getByRole('complementary')
  const item = (name) => page.getByRole('treeitem', { name })
  const terminal = () => page.locator('.xterm-rows')
  git('init', '-qb', 'main')
  git('config', 'user.name', 'Lin')
  git('config', 'user.email', 'lin@example.test')
  git('add', '.')
  git('commit', '-qm', 'Start')

  await test.step('open a file and edit it', async () => {
    await expect(composer(page)).toBeFocused()
    await page.keyboard.press('ControlOrMeta+Shift+E')
    await item('src').click()
    await item('rates.mjs').dblclick()
    await expect(editorOf(page, 'src/rates.mjs')).toBeFocused()
    await page.keyboard.press('End')
    await page.keyboard.insertText('.25')
    await page.keyboard.press('ControlOrMeta+S')
    await expect.poll(() => onDisk('src/rates.mjs')).toBe('export const TAX = 0.25\n')
    await item('cart.mjs').dblclick()
    await expect(editorOf(page, 'src/cart.mjs')).toBeFocused()
  })

  await test.step('the agent changes three files', async () => {
    const edit = (file_path, old_string, new_string) => calling('edit', { file_path, old_string, new_string })
    model.script(
      { calls: ['src/cart.mjs', 'README.md'].map((file_path) => ({ name: 'read', args: { file_path } })) },
      edit('src/cart.mjs', 'item.price', 'item.price * item.quantity'),
      edit('src/cart.mjs', '>= 50', '>= 100'),
      edit('README.md', '计算。', '计算，按数量计。'),
      calling('write', { file_path: 'test/cart.mjs', content: CHECK }),
      'The subtotal now counts quantities, and `test/cart.mjs` checks it.',
    )
    await send(page, 'The cart ignores quantities. Fix it and add a test.')
    await expect(page.getByRole('region', { name: 'Changed 3 files' })).toBeVisible()
    await expect(page.locator('.view-lines:visible')).toContainText('item.quantity')
    await expect(item(/^README\.md./)).toBeVisible()
    await inspectThemes(app, 'workbench-editor')
  })

  await test.step('revert one hunk', async () => {
    await page.keyboard.press('ControlOrMeta+Shift+D')
    await button(sidebar(), 'cart.mjs src').click()
    await button(page.getByRole('group', { name: 'Change 2 of 2' }), 'Revert').click()
    await expect.poll(() => onDisk('src/cart.mjs')).toBe(CART.replace('item.price', 'item.price * item.quantity'))
  })

  await test.step('run the tests in the terminal', async () => {
    await page.keyboard.press('Control+`')
    await expect(page.getByLabel('Terminal input')).toBeFocused()
    await page.keyboard.insertText('node test/cart.mjs')
    await page.keyboard.press('Enter')
    await expect(terminal()).toContainText('1 test passed')
    await button(page, 'Explorer').click()
    await expect(item('cart.mjs')).toBeVisible()
    await expect(page.getByRole('group', { name: 'Change 1 of 1' })).toBeVisible()
    await inspectThemes(app, 'workbench-diff')
  })

  await test.step('commit', async () => {
    await page.keyboard.press('ControlOrMeta+Shift+G')
    await button(sidebar(), 'Stage all').click()
    await expect(sidebar()).toContainText('Staged (4)')
    await page.getByRole('textbox', { name: 'Commit message' }).fill('Count quantities')
    await button(sidebar(), 'Commit').click()
    await expect(sidebar()).toContainText('Nothing to commit')
    expect(git('show', '--format=%s', '--name-only').split(/\n+/)).toEqual([
      'Count quantities',
      ...Object.keys(FILES),
      'test/cart.mjs',
    ])
  })

  await test.step('restart into the same layout', async () => {
    const layout = async () => ({
      tabs: await page.getByRole('tab').allInnerTexts(),
      shown: await page.getByRole('tab', { selected: true }).allInnerTexts(),
      tree: await page.getByRole('treeitem').allInnerTexts(),
      boxes: await Promise.all(
        [sidebar(), composer(page), page.getByRole('region', { name: 'Panel' })].map((part) => part.boundingBox()),
      ),
    })
    await page.getByRole('tab', { name: 'rates.mjs' }).click()
    await button(page, 'Explorer').click()
    await expect(page.getByRole('treeitem')).toHaveText(['src', 'cart.mjs', 'rates.mjs', 'test', 'README.md'])
    const edge = await sidebar().boundingBox()
    await page.mouse.move(edge.x + edge.width, 300)
    await page.mouse.down()
    await page.mouse.move(edge.x + edge.width - 40, 300, { steps: 2 })
    await page.mouse.up()
    await expect.poll(async () => (await sidebar().boundingBox()).width).toBeLessThan(edge.width)
    const before = await layout()

    page = await app.restart()
    await expect.poll(layout).toEqual(before)
    await expect(page.locator('.view-lines:visible')).toContainText('TAX = 0.25')
    await expect(editorOf(page, 'src/rates.mjs')).toBeFocused()
    model.script('Noted.')
    await send(page, 'Is it done?')
    await expect(page.getByText('Noted.')).toBeVisible()
    expect(model.requests.at(-1).body.messages.slice(-4).map(JSON.stringify).join()).toMatch(
      /reverted.*src\/cart\.mjs/is,
    )
  })

  await test.step('search in a narrow window, in Chinese', async () => {
    writeFiles(app.home, { 'settings.yaml': `${readFileSync(join(app.home, 'settings.yaml'), 'utf8')}language: zh\n` })
    await page.setViewportSize({ width: 1024, height: 720 })
    await expect(page.locator('html')).toHaveAttribute('lang', /^zh/)
    await expect(page.getByText('Noted.')).toBeVisible()
    await shoot(app, 'workbench-narrow')
    await page.keyboard.press('ControlOrMeta+Shift+F')
    await expect(sidebar().getByRole('textbox').first()).toBeFocused()
    await page.keyboard.insertText('total')
    await expect(sidebar().getByRole('button', { name: 'export function total' })).toBeVisible()
    await page.keyboard.press('ArrowDown')
    await expect(sidebar().locator('button:has(mark)').first()).toBeFocused()
    await sidebar().getByRole('button', { name: 'export function total' }).press('Enter')
    await expect(page.locator('.view-lines:visible')).toContainText('function total')
    await inspectThemes(app, 'workbench-search')
  })
})
