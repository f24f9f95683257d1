import { execFileSync } from 'node:child_process'
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { type App, expect, test } from './support/app.ts'
import { writeFiles } from './support/scene.ts'
import { calling } from './support/script.ts'
import { command, composer, expectAccessible, send, shoot } from './support/window.ts'

const button = (within, name) => within.getByRole('button', { name, exact: true })
const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8' }).trim()

/** In both themes. */
async function inspect(app: App, name: string) {
  for (const colorScheme of ['dark', 'light'] as const) {
    await app.page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
    await expect(app.page.locator('html')).toHaveAttribute('data-theme', colorScheme)
    await shoot(app, `${name}-${colorScheme}`)
    await expectAccessible(app.page)
  }
}

test('the agent’s changes are kept and reverted by hunk and by file, and the marks survive a restart', async ({
  launch,
}) => {
  const original = Array.from({ length: 120 }, (_, index) => `const item${index + 1} = 0\r\n`).join('')
  const app = await launch({ files: { 'src/cart.js': original, '旧 说明.md': 'Old\n' }, settings: { mode: 'full' } })
  const { model, cwd } = app
  let { page } = app
  const cart = () => readFileSync(join(cwd, 'src/cart.js'), 'utf8')
  const sidebar = () => page.getByRole('complementary')
  const hunk = (name) => page.getByRole('group', { name: `Change ${name}` })

  const edit = String.raw`perl -pi -e 's/(item(3|9|110)) = 0/$1 = 1/' src/cart.js; rm 旧*; printf 'a\0b' > logo.bin`
  model.script(calling('bash', { command: edit }), 'Done.')
  await send(page, 'Count the items')
  await expect(page.getByRole('region', { name: 'Changed 3 files' })).toBeVisible()
  await page.keyboard.press('ControlOrMeta+Shift+D')
  await button(sidebar(), 'logo.bin').click()
  await expect(page.getByText('A binary file has no lines to compare')).toBeVisible()
  await button(sidebar(), 'cart.js src').click()
  await expect(button(hunk('1 of 3'), 'Keep')).toBeInViewport()
  await inspect(app, 'changes')

  await button(hunk('1 of 3'), 'Keep').press('Enter')
  await expect(button(hunk('2 of 3'), 'Keep')).toBeFocused()
  await page.keyboard.press('Tab')
  await page.keyboard.press('Enter')
  await expect(button(hunk('2 of 2'), 'Keep')).toBeFocused()
  await expect(hunk('2 of 2')).toBeInViewport()
  expect(cart()).toBe(original.replace(/(item(3|110)) = 0/g, '$1 = 1'))
  await shoot(app, 'changes-hunk')
  await button(sidebar(), 'Revert 旧 说明.md').click()
  await expect(button(sidebar(), 'Restore 旧 说明.md')).toBeVisible()
  expect(existsSync(join(cwd, '旧 说明.md'))).toBe(true)

  page = await app.restart()
  await expect(hunk('1 of 2')).toContainText('Kept')
  await sidebar().getByRole('radio', { name: 'By turn' }).click()
  await expect(sidebar().getByRole('heading', { name: 'Turn 1 · Count the items' })).toBeVisible()
  await button(page, 'Revert file').click()
  await expect(button(page, 'Restore file')).toBeVisible()
  expect(cart()).toBe(original)
  await shoot(app, 'changes-reverted')
})

test('files are staged and committed past a failing hook, and a session gets its own worktree', async ({ launch }) => {
  const app = await launch({ files: { 'cart.js': 'const tax = 0\n' }, settings: { mode: 'full' } })
  const { page, model, cwd } = app
  const sidebar = page.getByRole('complementary')
  const message = page.getByRole('textbox', { name: 'Commit message' })
  const dialog = page.getByRole('dialog')
  await button(page, 'Git').click()
  await expect(sidebar).toContainText('Not a Git repository')

  git(cwd, 'init', '-qb', 'main')
  git(cwd, 'config', 'user.name', 'Lin')
  git(cwd, 'config', 'user.email', 'lin@example.test')
  git(cwd, 'add', '.')
  git(cwd, 'commit', '-qm', 'Start')
  const hook = join(cwd, '.git/hooks/pre-commit')
  writeFiles(cwd, {
    'cart.js': 'const tax = 0.2\n',
    '说明.md': '税率\n',
    '.git/hooks/pre-commit': '#!/bin/sh\necho Lint found 2 problems\nexit 1',
  })
  chmodSync(hook, 0o755)
  await page.evaluate(() => window.dispatchEvent(new Event('focus')))
  await button(sidebar, 'cart.js').click()
  const diff = page.getByRole('region', { name: 'Diff of cart.js' })
  await expect(diff).toContainText('0.2')
  await button(diff, 'Stage').click()
  await expect(button(diff, 'Unstage')).toBeVisible()

  await button(page, 'Git').click()
  await page.keyboard.press('ControlOrMeta+Shift+G')
  await expect(message).toBeFocused()
  const input = await page.context().newCDPSession(page)
  await input.send('Input.imeSetComposition', { text: 'jia', selectionStart: 3, selectionEnd: 3 })
  await input.send('Input.dispatchKeyEvent', {
    type: 'rawKeyDown',
    key: 'Enter',
    modifiers: 2,
    windowsVirtualKeyCode: 229,
  })
  await input.send('Input.insertText', { text: '加上税' })
  await expect(message).toHaveValue('加上税')
  expect(await sidebar.getByRole('alert').or(button(sidebar, 'Stop the commit')).count()).toBe(0)
  await message.press('ControlOrMeta+Enter')
  await expect(sidebar.getByRole('alert')).toContainText('Lint found 2 problems')
  await inspect(app, 'git')
  await page.reload()
  await expect(message).toHaveValue('加上税')
  rmSync(hook)
  await button(sidebar, 'Stage all').click()
  await expect(sidebar).toContainText('Staged (2)')
  await button(sidebar, 'Commit').click()
  await expect(sidebar).toContainText('Nothing to commit')
  await expect(message).toHaveValue('')
  expect(git(cwd, 'log', '-1', '--format=%s')).toBe('加上税')

  await command(page, 'New session in its own worktree')
  await dialog.getByRole('textbox', { name: 'Branch name' }).fill('free shipping')
  await shoot(app, 'worktree-create')
  await page.keyboard.press('Enter')
  await expect(button(page, 'Git branch: free-shipping')).toBeVisible()
  await expect(composer(page)).toBeFocused()
  model.script(calling('write', { file_path: 'shipping.js', content: '0\n' }), 'Done.')
  await send(page, 'Make shipping free')
  await expect(page.getByRole('region', { name: 'Changed 1 file' })).toBeVisible()
  const made = () => [cwd, `${cwd}.worktrees/free-shipping`].map((folder) => existsSync(join(folder, 'shipping.js')))
  expect(made()).toEqual([false, true])

  await command(page, 'Show worktrees')
  await button(dialog, 'Open project').click()
  await expect(button(page, 'Git branch: main')).toBeVisible()
  await command(page, 'Show worktrees')
  await expect(button(dialog, 'Remove free-shipping')).toBeVisible()
  await inspect(app, 'worktrees')
  await button(dialog, 'Remove free-shipping').click()
  await expect(dialog).toContainText('1 file has changes that are not committed')
  await button(dialog, 'Discard and remove').click()
  await expect(dialog).toContainText('Open now')
  expect(made()).toEqual([false, false])
})
