import { expect, test } from './support/app.ts'
import { calling } from './support/script.ts'
import { inspectThemes, send } from './support/window.ts'

const LONG = `export const total = (items) => items.filter((item) => item.inStock).reduce((sum, item) => sum + item.price * item.count, 0) // THE-END`
const CART = [
  `// A cart${', and more'.repeat(12)} TAIL`,
  'const TAX = 0.13',
  'const OLD = true',
  ...Array.from({ length: 60 }, (_, n) => `const item${n} = 0`),
]

test('comments on diffs survive a restart, and reach the agent as one message with their places', async ({
  launch,
}) => {
  const app = await launch({ files: { 'src/cart.js': `${CART.join('\r\n')}\r\n` }, settings: { mode: 'auto' } })
  const { model } = app
  let { page } = app
  await page.setViewportSize({ width: 1280, height: 800 })
  const edit = { file_path: 'src/cart.js', old_string: 'const OLD = true', new_string: LONG }
  model.script(calling('read', { file_path: 'src/cart.js' }), calling('edit', edit), 'Added.', 'Mended.')
  await send(page, 'Add a total')
  await expect(page.getByText('Added.')).toBeVisible()
  const note = (place) => diff().getByRole('group', { name: `Comment on src/cart.js:${place}`, exact: true })
  const diff = () => page.getByRole('region', { name: 'Diff of src/cart.js' })

  await test.step('in the chat, by keyboard', async () => {
    await page.getByRole('log').getByRole('group', { name: 'Changes' }).focus()
    for (const key of ['ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowUp', 'Enter']) await page.keyboard.press(key)
    await page.keyboard.type('税率应来自配置\n')
    await expect(page.getByRole('button', { name: 'Comment on line 2', exact: true })).toBeFocused()
  })

  await test.step('beside the chat at 1280 px, no line’s end is out of sight', async () => {
    await page.keyboard.press('ControlOrMeta+Shift+D')
    await page.getByRole('complementary').getByRole('button', { name: 'cart.js src', exact: true }).click()
    await expect(diff().getByText('END')).toBeInViewport({ ratio: 1 })
    await expect(note('2')).toContainText('税率应来自配置')
  })

  await test.step('on a removed line by mouse, and on a range by keyboard', async () => {
    await diff().locator('.line-delete').getByText('OLD').hover()
    await diff().getByRole('button', { name: 'Comment on line 3' }).click()
    await page.keyboard.type('Why did this go?')
    await page.keyboard.press('Escape')
    await diff().getByText('item4', { exact: true }).last().click()
    for (const key of ['Home', 'Shift+ArrowDown', 'Shift+ArrowDown', 'ControlOrMeta+Enter'])
      await page.keyboard.press(key)
    await page.keyboard.type('Make these')
    await page.keyboard.press('Shift+Enter')
    await page.keyboard.type('a list')
    await expect(note('8-9')).toBeInViewport({ ratio: 1 })
    await inspectThemes(app, 'comments')
  })

  await test.step('side by side, the older text wraps too', async () => {
    await page.setViewportSize({ width: 2400, height: 800 })
    await expect(diff().locator('.original').getByText('TAIL')).toBeInViewport({ ratio: 1 })
    await page.setViewportSize({ width: 1280, height: 800 })
  })

  page = await app.restart()
  await expect(note('8-9')).toContainText('a list')
  await page.getByRole('button', { name: '3 comments', exact: true }).click()
  await inspectThemes(app, 'comments-list')
  await page.getByRole('dialog').getByRole('button', { name: 'Send 3 comments' }).click()
  await expect(page.getByText('Mended.')).toBeVisible()
  expect(model.requests.at(-1).body.messages.map(({ content }) => content)).toContain(
    [
      'Please work through my comments on the changes.',
      '1. src/cart.js:2\n> const TAX = 0.13\n税率应来自配置',
      '2. src/cart.js:3 (before the change)\n> const OLD = true\nWhy did this go?',
      '3. src/cart.js:8-9\n> const item4 = 0\n> const item5 = 0\nMake these\na list',
    ].join('\n\n'),
  )
  await expect(page.getByRole('group', { name: /^Comment on/ })).toHaveCount(0)
})
