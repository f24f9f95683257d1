// What shows only with real keys, a second tab or a narrow group.
import { execSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { writeFiles } from './support/scene.ts'
import { calling } from './support/script.ts'
import { command, composer, editorOf, openFile, send, shoot } from './support/window.ts'

const LONG = ['first', 'second', 'third', 'fourth', 'fifth'].map((word) => `the-${word}-long-name.txt`)

test('names and text land where they were typed, and tabs follow their files', async ({ launch }) => {
  const data = mkdtempSync(join(tmpdir(), 'bridle-data-'))
  const app = await launch({
    env: { XDG_DATA_HOME: data },
    files: { 'src/a.js': 'one\ntwo words\n', 'b.js': '', ...Object.fromEntries(LONG.map((name) => [name, ''])) },
  })
  const { page, cwd } = app
  const { keyboard } = page
  const item = (name) => page.getByRole('treeitem', { name })
  const tab = (name) => page.getByRole('tab', { name })
  const path = page.getByRole('textbox', { name: 'Path' })
  async function choose(name, label) {
    await item(name).click({ button: 'right' })
    await page.getByRole('menuitem', { name: label }).click()
  }
  await expect(composer(page)).toBeFocused()
  await keyboard.press('ControlOrMeta+Shift+E')

  await test.step('a new name keeps its folder and its ending', async () => {
    await choose('src', 'New file')
    await expect(path).toBeFocused()
    await keyboard.type('new.js\n')
    await expect(editorOf(page, 'src/new.js')).toBeFocused()
    await choose('new.js', 'Rename or move')
    await expect(path).toBeFocused()
    await keyboard.type('newer\n')
    await expect(editorOf(page, 'src/newer.js')).toBeAttached()
  })

  await test.step('quick open gives a background tab the keys', async () => {
    await openFile(page, 'a.js')
    await expect(editorOf(page, 'src/a.js')).toBeFocused()
    await openFile(page, 'b.js')
    await expect(editorOf(page, 'b.js')).toBeFocused()
    await keyboard.press('ControlOrMeta+P')
    await expect(page.getByRole('combobox', { name: /files by name/ })).toBeFocused()
    await keyboard.type('./src/a.js:2:5\n')
    await expect(editorOf(page, 'src/a.js')).toBeFocused()
    await keyboard.type('X')
    await expect(page.locator('.view-lines')).toContainText('two Xwords')
    await openFile(page, 'b.js')
    await expect(editorOf(page, 'b.js')).toBeFocused()
  })

  await test.step('Mod+L leaves the editor', async () => {
    await keyboard.press('ControlOrMeta+L')
    await expect(composer(page)).toBeFocused()
  })

  await test.step('Mod+L leaves the chat’s other controls', async () => {
    await keyboard.press('Tab')
    await keyboard.press('ControlOrMeta+L')
    await expect(composer(page)).toBeFocused()
  })

  await test.step('the palette keeps the keys from a view that asks for them late', async () => {
    const field = page.getByRole('combobox', { name: /files by name/ })
    const late = await composer(page).elementHandle()
    await keyboard.press('ControlOrMeta+P')
    await expect(field).toBeFocused()
    await late.focus()
    await keyboard.type('b.js')
    await expect(field).toHaveValue('b.js')
    await keyboard.press('Escape')
    await expect(composer(page)).toBeFocused()
  })

  await test.step('F6 goes round the window, and what closes leaves the keys to the tab in front', async () => {
    const terminal = page.getByRole('textbox', { name: 'Terminal input' })
    const editor = editorOf(page, 'b.js')
    for (const [key, target] of [
      ['Control+`', terminal],
      ['Shift+F6', editor],
      ['Shift+F6', composer(page)],
      ['F6', editor],
      ['F6', terminal],
      ['ControlOrMeta+J', editor],
      ['Control+PageUp', page.getByRole('textbox', { name: /^Editor: src/ })],
      ['ControlOrMeta+Shift+X', page.locator('[data-plugin-source]')],
      ['ControlOrMeta+B', page.getByRole('textbox', { name: /^Editor: src/ })],
      ['ControlOrMeta+Shift+E', page.getByRole('tree')],
    ] as const) {
      await keyboard.press(key)
      await expect(target, key).toBeFocused()
    }
  })

  await test.step('the tab in front is in sight', async () => {
    for (const name of [...LONG, 'a.js']) {
      await openFile(page, name)
      await expect(tab(name)).toBeInViewport({ ratio: 0.95 })
    }
    await shoot(app, 'tabs-narrow')
  })

  await test.step('a renamed file keeps its one tab, afloat', async () => {
    await command(page, 'Float or dock')
    const floating = page.locator('.dv-resize-container')
    await expect(floating.getByRole('tab')).toHaveText('a.js')
    await choose('a.js', 'Rename or move')
    await path.fill('./web//c.js')
    await keyboard.press('Enter')
    await expect(floating.getByRole('tab')).toHaveText('c.js')
    await openFile(page, 'c.js')
    await expect(editorOf(page, 'web/c.js')).toBeFocused()
    await expect(tab('c.js')).toHaveCount(1)
    await expect(floating).toContainText('two Xwords')
  })

  await test.step('trashing the folder of an open file is noticed', async () => {
    await choose('web', 'Move to the trash')
    await expect(page.getByText('Unsaved text in web/c.js')).toBeVisible()
    await page.getByRole('button', { name: 'Move to the trash' }).click()
    await expect(page.getByText('This file was deleted while you had unsaved changes.')).toBeVisible()
    await page.getByRole('button', { name: 'Save mine' }).click()
    await expect(tab(/unsaved/)).toHaveCount(0)
    expect(readFileSync(join(cwd, 'web/c.js'), 'utf8')).toBe('one\ntwo Xwords\n')
    await keyboard.press('ControlOrMeta+W')
  })

  await test.step('settings fit half the width, and are found by their choices', async () => {
    await keyboard.press('ControlOrMeta+,')
    const hint = page.locator('[data-setting]', { hasText: 'Theme' })
    await expect(hint).toBeVisible()
    await shoot(app, 'settings-narrow')
    expect((await hint.boundingBox()).width).toBeGreaterThan(300)
    await expect(page.getByRole('searchbox')).toBeFocused()
    await keyboard.type('dark')
    await expect(page.locator('[data-setting]')).toHaveCount(1)
    await expect(page.getByRole('radio', { name: 'Dark' })).toBeVisible()
  })
  rmSync(data, { recursive: true })
})

test('unsaved text is merged with the agent’s edit, and Git and the terminal do as they say', async ({ launch }) => {
  const lines = Array.from({ length: 20 }, (_, index) => `line ${index + 1}\n`).join('')
  const app = await launch({ files: { 'a.txt': lines }, settings: { mode: 'full' } })
  const { page, cwd } = app
  const { keyboard } = page
  const button = (name) => page.getByRole('button', { name, exact: true })
  const onDisk = () => readFileSync(join(cwd, 'a.txt'), 'utf8')
  const sh = (script) => execSync(script, { cwd, encoding: 'utf8' })
  const editor = page.locator('.view-lines')
  sh('git init -qb main; git config user.name Lin; git config user.email lin@example.test')
  sh('git add -A; git commit -qm Start')
  async function agentRuns(script, answer) {
    app.model.script(calling('bash', { command: script }), answer)
    await send(page, 'Edit it')
    await expect(page.getByRole('log')).toContainText(answer)
  }
  await expect(composer(page)).toBeFocused()

  await test.step('other lines merge, and the cursor stays', async () => {
    await openFile(page, 'a.txt:20')
    await expect(editorOf(page, 'a.txt')).toBeFocused()
    await keyboard.type('my ')
    await agentRuns(`perl -pi -e 's/^line 2$/agent 2/; $_ .= "agent 21\\n" if eof' a.txt`, 'Once.')
    await expect(editor).toContainText('agent 21')
    await editorOf(page, 'a.txt').focus()
    await keyboard.type('own ')
    await keyboard.press('ControlOrMeta+S')
    await expect
      .poll(onDisk)
      .toBe(`${lines.replace('line 2\n', 'agent 2\n').replace('line 20', 'my own line 20')}agent 21\n`)
  })

  await test.step('the same line asks, and the answer touches no other', async () => {
    await keyboard.type('last ')
    await agentRuns(`perl -pi -e 's/own/your/; s/^line 5$/agent 5/' a.txt`, 'Twice.')
    await expect(page.getByText('Both versions changed line 20')).toBeVisible()
    await shoot(app, 'editor-overlap')
    await button('Save mine').click()
    await expect.poll(onDisk).toMatch(/agent 5\n.*my own last line 20/s)
    await keyboard.press('ControlOrMeta+Shift+D')
    await button('Keep all').click()
    await expect(page.getByRole('complementary').getByText('Edited since')).toBeVisible()
    await shoot(app, 'changes-edited-since')
  })

  await test.step('discarding keeps what was typed on other lines', async () => {
    await editorOf(page, 'a.txt').focus()
    await keyboard.type('lost ')
    await keyboard.press(process.platform === 'darwin' ? 'Meta+ArrowUp' : 'Control+Home')
    await keyboard.type('top')
    writeFiles(cwd, { 'a.txt': onDisk().replace('own last', 'outer') })
    await expect(page.getByText('Both versions changed line 20')).toBeVisible()
    await keyboard.press('Enter')
    await expect(page.getByText('Both versions changed line 21')).toBeVisible()
    await button('Discard mine').click()
    await expect(editor).toContainText('my outer line 20')
    await keyboard.press('ControlOrMeta+S')
    await expect.poll(onDisk).toMatch(/^top\nline 1\n.*my outer line 20\n/s)
  })

  await test.step('staging and committing warn of unsaved text', async () => {
    await editorOf(page, 'a.txt').focus()
    await keyboard.type('unsaved ')
    await keyboard.press('ControlOrMeta+Shift+G')
    await button('Stage a.txt').click()
    await expect(page.getByRole('dialog')).toContainText('Unsaved text in a.txt')
    await button('Stage anyway').click()
    await expect(button('Unstage a.txt')).toBeVisible()
    await page.getByRole('textbox', { name: 'Commit message' }).fill('Mine')
    await button('Commit').click()
    await button('Commit anyway').click()
    await expect(page.getByText('Nothing to commit')).toBeVisible()
    await expect(page.getByRole('textbox', { name: 'Commit message' })).toHaveValue('')
  })

  await test.step('a merge brings its message, and markers are pointed out', async () => {
    sh('git checkout -qb other; echo a > b.txt; git add -A; git commit -qm A; git checkout -q main')
    writeFiles(cwd, { 'b.txt': 'b\n' })
    sh('git add -A; git commit -qm B; git merge other || true')
    await expect(page.getByRole('textbox', { name: 'Commit message' })).toHaveValue("Merge branch 'other'")
    await button('Stage b.txt').click()
    await expect(page.getByRole('dialog')).toContainText('Conflict markers are left in b.txt')
    await shoot(app, 'git-markers')
    await button('Cancel').click()
    expect(sh('git status --porcelain')).toBe('AA b.txt\n')
  })

  await test.step('the terminal pastes, and stays cleared', async () => {
    const screen = page.locator('.xterm-rows')
    await keyboard.press('Control+`')
    await expect(page.getByRole('textbox', { name: 'Terminal input' })).toBeFocused()
    await keyboard.type('echo old$((1+1)); echo end$((1+1)); cat\n')
    await expect(screen).toContainText('end2')
    await page.locator('.xterm').click({ button: 'right' })
    await page.getByRole('menuitem', { name: 'Clear' }).click()
    await expect(screen).not.toContainText('old2')
    if (app.electron) await app.electron.evaluate(({ clipboard }) => clipboard.writeText('pasted'))
    else {
      await page.context().grantPermissions(['clipboard-read', 'clipboard-write'])
      await page.evaluate(() => navigator.clipboard.writeText('pasted'))
    }
    await page.locator('.xterm').click({ button: 'right' })
    await page.getByRole('menuitem', { name: 'Paste' }).click()
    await expect(screen).toContainText('pasted')
    await keyboard.press('ControlOrMeta+J')
    await expect(screen).toBeHidden()
    await keyboard.press('ControlOrMeta+J')
    await expect(screen).toContainText('pasted')
    await expect(screen).not.toContainText('old2')
  })
})
