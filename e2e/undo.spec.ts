import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from './support/app.ts'
import { writeFiles } from './support/scene.ts'
import { GIT_STATE, PAUSE, REPOSITORY } from './support/repository.ts'
import { composer, editorOf, inspectThemes, openFile, send, shoot } from './support/window.ts'

const bash = (command) => ({ calls: [{ name: 'bash', args: { command } }] })

test('a turn is undone and redone, a conflict is settled, and a message is rewound and resent', async ({ launch }) => {
  const files = {
    'cart.js': 'const tax = 0\n',
    '说明.md': 'Old notes\n',
    '.gitignore': 'dist\n',
    'package.json': '{"scripts": {"build": "vite build"}}',
  }
  const app = await launch({ files, settings: { mode: 'full', theme: 'light' } })
  const { page, model, cwd } = app
  const text = (name) => existsSync(join(cwd, name)) && readFileSync(join(cwd, name), 'utf8')
  const button = (name, within = page) => within.getByRole('button', { name, exact: true })
  const dialog = page.getByRole('dialog')

  model.script(
    bash(`echo 'const tax = 0.2' > cart.js; echo 'New notes' > 说明.md; echo ok | tee tax.js; mkdir dist`),
    'Added the tax.',
  )
  await send(page, 'Add the tax')
  const row = page.getByRole('region', { name: 'Changed 3 files' })
  await expect(row).toHaveText(/^Changed 3 files cart\.js, tax\.js, 说明\.mdUndo$/)
  await row.getByRole('button', { name: /^Changed/ }).click()
  await button('cart.js', row).click()
  await expect(row).toContainText('const tax = 0.2')
  await button('What undo does not cover', row).click()
  await expect(row).toContainText('dist looks like dependencies or build output')
  await shoot(app, 'undo-row')

  await button('Undo', row).click()
  await expect(button('Redo', row)).toBeFocused()
  expect(['cart.js', 'tax.js'].map(text)).toEqual(['const tax = 0\n', false])
  await button('Redo', row).click()
  await expect(button('Undo', row)).toBeVisible()
  expect(text('tax.js')).toBe('ok\n')

  writeFiles(cwd, { 'cart.js': 'const tax = 0.25\n', '说明.md': 'My notes\n' })
  await button('Undo', row).click()
  await expect(dialog).toContainText('My notes')
  await expect(dialog).toContainText('Old notes')
  await dialog.getByRole('radiogroup', { name: 'cart.js' }).getByRole('radio', { name: 'Undo' }).click()
  await shoot(app, 'undo-conflict')
  await button('Undo 2, keep 1', dialog).click()
  await expect(button('Redo', row)).toBeVisible()
  expect(['cart.js', '说明.md', 'tax.js'].map(text)).toEqual(['const tax = 0\n', 'My notes\n', false])

  model.script(bash('echo 5 > shipping.js; sleep 60'))
  await send(page, 'Add shipping')
  await expect.poll(() => text('shipping.js')).toBe('5\n')
  await page.getByRole('button', { name: /^Stop/ }).click()
  await expect(page.getByRole('region', { name: 'Changed 1 file' })).toContainText('shipping.js')
  await expect(button('Continue')).toBeVisible()

  model.script(bash('echo 0 > free.js'), 'Shipping is free.')
  await button('Edit and resend').last().click()
  await expect(dialog.getByRole('textbox')).toHaveValue('Add shipping')
  await dialog.getByRole('textbox').fill('Make shipping free')
  await shoot(app, 'undo-edit')
  await button('Resend', dialog).click()
  await expect(dialog.getByRole('radiogroup', { name: 'shipping.js' })).toBeVisible()
  await button('Undo 1 change', dialog).click()
  await expect(page.getByRole('region', { name: 'Changed 1 file' })).toContainText('free.js')
  expect(text('shipping.js')).toBe(false)
  expect(model.requests.at(-1).raw).not.toContain('Add shipping')

  const settings = readFileSync(join(app.home, 'settings.yaml'), 'utf8')
  writeFiles(app.home, { 'settings.yaml': settings.replace('theme: light', 'theme: dark\nlanguage: zh') })
  await page.setViewportSize({ width: 1024, height: 720 })
  await expect(page.getByRole('region', { name: '改动了 1 个文件' })).toBeVisible()
  await shoot(app, 'undo-dark')
  await button('回退到这里').last().click()
  await expect(dialog.getByRole('radio', { name: /^文件和对话/ })).toBeChecked()
  await shoot(app, 'undo-rewind')
  await button('回退', dialog).click()
  await expect(composer(page)).toHaveValue('Make shipping free')
  await expect(page.getByText('Added the tax.')).toBeVisible()
  await expect(page.getByRole('log')).not.toContainText('Make shipping free')
  expect(text('free.js')).toBe(false)
})

test('after a restart, undo brings back the repository, and what was typed in the editor during the command', async ({
  launch,
}) => {
  const app = await launch({ settings: { mode: 'auto' } })
  const sh = (command) => execFileSync('bash', ['-c', command], { cwd: app.cwd, encoding: 'utf8' })
  sh(REPOSITORY)
  const before = sh(GIT_STATE)
  let { page } = app

  app.model.script(bash(`${PAUSE}; git clean -qfdx; git reset -q --hard HEAD~1; rm -rf .git`), 'Cleaned up.')
  await send(page, 'Clean up')
  await expect.poll(() => existsSync(join(app.cwd, 'node_modules/started'))).toBe(true)
  await openFile(page, 'notes.md')
  await expect(editorOf(page, 'notes.md')).toBeFocused()
  await page.keyboard.type('My own ')
  await page.keyboard.press('ControlOrMeta+S')
  await expect.poll(() => sh('cat notes.md')).toBe('My own notes\n')
  writeFiles(app.cwd, { 'node_modules/go': '' })
  await expect(page.getByRole('region', { name: /and the repository$/ })).toContainText('.env')

  page = await app.restart()
  const row = page.getByRole('region', { name: /and the repository$/ })
  await row.getByRole('button', { name: /^Changed/ }).click()
  await expect(row).toContainText('Commits, branches, stash or index')
  await inspectThemes(app, 'undo-repository')
  await row.getByRole('button', { name: 'Undo', exact: true }).click()
  await expect(page.getByRole('dialog')).toContainText('notes.md')
  await inspectThemes(app, 'undo-unsure')
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^Undo \d+ changes$/ })
    .click()
  await expect(row.getByRole('button', { name: 'Redo' })).toBeVisible()
  expect(sh(GIT_STATE)).toBe(before)
  expect(sh('cat notes.md .env')).toBe('My own notes\nPASSWORD=hunter2\n')
})

test('a formatter’s work is undone as proposed, a lone save stays, and doing nothing is said', async ({ launch }) => {
  const sources = Object.fromEntries([1, 2, 3, 4, 5, 6].map((number) => [`src/${number}.js`, 'old\n']))
  const format = `sed -i 's/$/;/' src/*`
  const app = await launch({
    settings: { mode: 'auto' },
    files: { ...sources, 'notes.md': 'old\n', 'format.sh': format },
  })
  const { page, model, cwd } = app
  const text = (name) => readFileSync(join(cwd, name), 'utf8')
  const dialog = page.getByRole('dialog')
  model.script(bash(`sleep 1.1; sh format.sh; sleep 1.1; ${PAUSE}`), 'Formatted.')
  await send(page, 'Format')
  await expect.poll(() => existsSync(join(cwd, 'node_modules/started')), { timeout: 20_000 }).toBe(true)
  writeFiles(cwd, { 'notes.md': 'mine\n', 'node_modules/go': '' })
  const undo = page.getByRole('region', { name: 'Changed 7 files' }).getByRole('button', { name: 'Undo', exact: true })
  await undo.click()
  await expect(dialog.getByRole('radiogroup').first()).toHaveAccessibleName('notes.md')
  await shoot(app, 'undo-burst')
  await dialog.getByRole('button', { name: 'Undo 6, keep 1' }).click()
  await expect(page.getByRole('button', { name: 'Redo' })).toBeVisible()
  expect(['src/1.js', 'src/6.js', 'notes.md'].map(text)).toEqual(['old\n', 'old\n', 'mine\n'])

  await undo.click()
  await dialog.getByRole('button', { name: 'Keep and close' }).click()
  await expect(page.getByText('Nothing was changed, because everything was kept.').first()).toBeVisible()
  await shoot(app, 'undo-nothing')
})

test('a save from another editor that a command overwrites is restored from the chat, after a restart', async ({
  launch,
}) => {
  const files = { '说明.md': 'Old notes\n', 'make.sh': 'echo Generated > 说明.md' }
  const app = await launch({ files, settings: { mode: 'full' } })
  const { cwd, home } = app
  app.model.script(bash(`${PAUSE}; sh make.sh`), 'Generated the notes.')
  await send(app.page, 'Generate the notes')
  await expect.poll(() => existsSync(join(cwd, 'node_modules/started'))).toBe(true)
  writeFiles(cwd, { '说明.md': '我的笔记\n' })
  const db = new Sqlite(join(home, 'checkpoints.db'), { readonly: true })
  await expect.poll(() => db.prepare(`SELECT 1 FROM calls WHERE instr(baseline, 'glimpses')`).get()).toBeTruthy()
  db.close()
  writeFiles(cwd, { 'node_modules/go': '' })
  await expect(app.page.getByRole('region', { name: 'Changed 1 file' })).toBeVisible()

  const page = await app.restart()
  await page.getByRole('button', { name: 'Kept a replaced version of 说明.md' }).click()
  await page.getByRole('button', { name: /^说明.md .*\d/ }).click()
  await expect(page.getByText('我的笔记')).toBeVisible()
  await inspectThemes(app, 'undo-versions')
  await page.getByRole('button', { name: 'Restore this version' }).click()
  await expect.poll(() => readFileSync(join(cwd, '说明.md'), 'utf8')).toBe('我的笔记\n')
})
