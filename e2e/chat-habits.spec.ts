import { readdirSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import Sqlite from 'better-sqlite3'
import { expect, test } from './support/app.ts'
import { blankPng } from './support/images.ts'
import { writeFiles } from './support/scene.ts'
import { calling, FOREVER } from './support/script.ts'
import { approval, command, composer, inspectThemes, openFile, send, shoot } from './support/window.ts'

const log = (page: Page) => page.getByRole('log')
const sessions = (page: Page) => page.getByRole('complementary').getByRole('listitem')
const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true })
const read = (file_path: string) => ({ name: 'read', args: { file_path } })

const chips = (page: Page) => page.getByRole('listitem').filter({ has: button(page, /^Remove/) })

/** As the system drops them, with real entries behind the files. */
async function drop(page: Page, files: string[]) {
  const input = await page.context().newCDPSession(page)
  const { x, y } = (await composer(page).boundingBox())!
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await input.send('Input.dispatchDragEvent', {
      type,
      x: x + 20,
      y: y + 10,
      data: { items: [], files, dragOperationsMask: 1 },
    })
}

for (const tag of ['@desktop', '@browser'])
  test(`files and folders are dropped or picked, outlast a restart, and are read unasked ${tag}`, async ({
    launch,
  }) => {
    const app = await launch()
    const outside = join(app.home, '..', 'outside')
    writeFiles(outside, {
      'app.log': `${'INFO fine\n'.repeat(50_000)}ERROR 磁盘已满\n`,
      '资料/深/a.txt': 'needle',
      '资料/node_modules/b.txt': 'left out',
      'picked/c.txt': 'picked needle',
      'picked/.git/HEAD': 'left out',
      'huge.bin': '',
      ...Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`many/${index}`, ''])),
    })
    truncateSync(join(outside, 'huge.bin'), 2 ** 32)
    await drop(
      app.page,
      ['app.log', '资料', 'huge.bin', 'many'].map((name) => join(outside, name)),
    )
    await expect(app.page.getByText('was left out')).toContainText(
      /huge\.bin was left out.*50 MB.*many was left out.*1000 files/s,
    )
    await button(app.page, 'Attach').click()
    await shoot(app, 'attach-menu')
    const chooser = app.page.waitForEvent('filechooser')
    await app.page.getByRole('menuitem', { name: /^A folder/ }).click()
    await (await chooser).setFiles(join(outside, 'picked'))
    await expect(chips(app.page)).toHaveText(['app.log488 KB', '资料1 file', 'picked1 file'])

    app.model.script('Noted')
    await send(app.page, 'Look at these')
    await expect(log(app.page)).toContainText('Noted')
    const paths = [...app.model.requests[0]!.raw.matchAll(/<attachment path=\\"(.+?)\\"/g)].map(([, path]) => path)

    const page = await app.restart()
    const greps = paths.map((path) => ({ name: 'grep', args: { pattern: 'ERROR|needle|left out', path } }))
    app.model.script({ calls: greps }, 'Found them')
    await button(page, 'Edit and resend').click()
    await expect(page.getByRole('dialog')).toContainText('Its 3 attachments are sent again')
    await button(page, 'Resend').click()
    await expect(log(page)).toContainText('Found them')
    const results = app.model.requests.at(-1)!.body.messages.filter(({ role }) => role === 'tool')
    expect(results.map(({ content }) => content).join()).toMatch(/磁盘已满.*深\/a\.txt.*needle.*picked needle\s*$/s)
    expect(readdirSync(app.cwd)).toEqual([])
    await expect(button(page, 'app.log 488 KB')).toBeVisible()
    await shoot(app, 'attached')
  })

test('calls fold behind the answer, and a search reaches what is folded or not yet loaded', async ({ launch }) => {
  const names = Array.from({ length: 90 }, (_, index) => `${index}.txt`)
  const files = { ...Object.fromEntries(names.map((name) => [name, 'x'])), '1.txt': `${'行\n'.repeat(99)}订单已取消` }
  const app = await launch({ files, settings: { mode: 'auto' } })
  const { page, model } = app
  model.script(
    { calls: names.slice(0, 3).map(read) },
    ...names.slice(3).map((name) => ({ text: `Now ${name}`, calls: [read(name)] })),
    'All read',
  )
  await send(page, 'Read them')
  await expect(log(page)).toContainText('All read', { timeout: 60_000 })
  model.script(
    { reasoning: 'Where to look', calls: [read('0.txt'), read('2.txt'), { name: 'grep', args: { pattern: 'y' } }] },
    calling('read', { file_path: 'gone.txt' }),
    calling('bash', { command: 'echo 1 > new.txt', description: 'Write down the count' }),
    '订单**已取消**，see above.',
  )
  await send(page, 'And now?')
  await expect(log(page)).toContainText(/Read 2 files · Searched once.*gone\.txt.*Failed.*Write down the count echo 1/)
  await expect(page.getByRole('region', { name: 'Changed 1 file' })).toHaveText('Changed 1 file new.txtUndo')
  await inspectThemes(app, 'folded')
  await button(page, /^Read 2 files/).click()
  await expect(button(page, /^Read 2\.txt/)).toBeVisible()
  await shoot(app, 'unfolded')

  await page.reload()
  await expect(log(page)).toContainText('see above')
  await page.keyboard.press('ControlOrMeta+F')
  await page.keyboard.insertText('订单已取消')
  await expect(page.getByRole('search')).toContainText('2 of 2')
  /** The row of the marked match, if a reader can see the match itself. */
  const marked = () =>
    page.evaluate(() => {
      const [range] = (CSS.highlights.get('chat-current-match') ?? []) as unknown as Range[]
      const { left, top } = range?.getBoundingClientRect() ?? { left: 0, top: 0 }
      const seen = document.elementFromPoint(left + 2, top + 5)
      return (
        range &&
        seen?.contains(range.startContainer) &&
        `${seen.closest<HTMLElement>('[data-row]')?.dataset.row}:${range}`
      )
    })
  await expect.poll(marked).toBe('answer:订单已取消')
  await page.keyboard.press('Enter')
  await expect.poll(marked).toBe('call:订单已取消')
  await inspectThemes(app, 'find')
  await page.keyboard.press('Escape')
  await expect(composer(page)).toBeFocused()
  await expect(button(page, /^Read 1\.txt/)).toHaveAttribute('aria-expanded', 'true')

  await page.reload()
  await expect(log(page)).toContainText('see above')
  await command(page, 'Copy the conversation as Markdown')
  await expect(page.getByText('The conversation is on the clipboard.')).toBeVisible()
  await composer(page).press('ControlOrMeta+V')
  await expect(composer(page)).toHaveValue(
    /^# Read them\n\n## You\n\nRead them\n\n## Agent\n\n- Read `0.txt`.*订单\*\*已取消\*\*/s,
  )
})

test('Escape, Up, /model, /clear, another model and the way back to the first message', async ({ launch }) => {
  const app = await launch({ models: [{}, { id: 'other' }] })
  const { page, model } = app
  await button(page, 'Explain this project').click()
  await button(page, 'Chart my data').click()
  await expect(composer(page)).toHaveValue(/^Find the tables/)
  await inspectThemes(app, 'starters')
  await send(page, '/model other')
  await expect(button(page, 'Model: other')).toBeVisible()
  await expect(sessions(page)).toHaveCount(0)

  model.script('First answer', { text: 'Half', hold: FOREVER }, 'Second opinion')
  await send(page, 'one')
  await expect(log(page)).toContainText('First answer')
  await send(page, 'two\nlines')
  await expect(log(page)).toContainText('Half')
  await shoot(app, 'running')
  await page.keyboard.type('/')
  await expect(page.getByRole('option', { name: /^init/ })).toBeVisible()
  await page.keyboard.press('Escape')
  await page.keyboard.press('Backspace')
  await button(page, 'Attach').click()
  await expect(page.getByRole('menu')).toBeVisible()
  await page.keyboard.press('Escape')
  await button(page, 'Edit and resend').last().click()
  await expect(page.getByRole('dialog')).toContainText('It is stopped first')
  await page.keyboard.press('Escape')
  await composer(page).focus()
  const input = await page.context().newCDPSession(page)
  await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Escape', windowsVirtualKeyCode: 229 })

  for (const [key, value] of [
    ['ArrowUp', 'two\nlines'],
    ['ArrowUp', 'two\nlines'],
    ['ArrowUp', 'one'],
    ['ArrowDown', 'two\nlines'],
    ['ArrowDown', ''],
  ]) {
    await page.keyboard.press(key!)
    await expect(composer(page)).toHaveValue(value!)
  }
  await expect(button(page, 'Stop')).toBeVisible()
  await page.keyboard.press('Escape')
  await expect(log(page)).toContainText('Stopped')

  await button(page, 'Answer again with a model').first().click()
  await shoot(app, 'retry')
  await page.getByRole('menuitem', { name: 'scripted/model' }).click()
  await expect(log(page)).toHaveText(/^oneSecond opinion$/)
  expect(model.requests.map(({ body }) => body.model)).toEqual(['other', 'other', 'model'])

  await send(page, '/model')
  await page.getByRole('option', { name: 'scripted/other' }).click()
  await button(page, 'Rewind to here').click()
  await button(page, 'Rewind').click()
  await expect(page.getByRole('tab')).toHaveText('New session')
  await expect(composer(page)).toHaveValue('one')
  await expect(button(page, 'Model: other')).toBeVisible()
  await sessions(page).first().click()
  await expect(log(page)).toBeVisible()
  await send(page, '/clear')
  await expect(page.getByRole('tab')).toHaveText('New session')
  await expect(sessions(page)).toHaveText([/^one \(2\)/, /^one/])

  // As the native menu runs an action.
  if (!app.electron) return
  const database = new Sqlite(join(app.home, 'bridle.db'), { readonly: true })
  const sessionId = database.prepare(`SELECT id FROM sessions WHERE title = 'one'`).pluck().get()
  database.close()
  await page.evaluate((id) => {
    const args = { sessionId: id, text: 'This element', files: [new File(['<b>'], 'picked.html')] }
    postMessage({ bridle: 'action', id: 'chat.insert', args })
  }, sessionId)
  await expect(log(page)).toContainText('First answer')
  await expect(button(page, 'Remove picked.html')).toBeVisible()
  await expect(composer(page)).toHaveValue('This element')
  await expect(composer(page)).toBeFocused()
})

test('in a low window an approval’s answers are in sight, and the keyboard keeps its place', async ({ launch }) => {
  const app = await launch({ files: { 'notes.txt': 'x' } })
  const { page, model } = app
  await page.setViewportSize({ width: 1024, height: 600 })
  const todos = [{ content: 'Write it', status: 'in_progress' }]
  const write = calling('write', { file_path: 'a.txt', content: 'line\n'.repeat(80) })
  model.script(calling('todo_write', { todos }), write, 'Understood')
  await send(page, 'Write')
  const deny = approval(page).getByRole('button', { name: 'Deny' })
  await expect(deny).toBeEnabled()
  await drop(page, [join(app.cwd, 'notes.txt')])
  await expect(button(page, 'Remove notes.txt')).toBeVisible()
  await composer(page).fill('a draft\nof three\nlines')
  for (const name of ['Deny', 'Allow once']) await expect(button(page, name)).toBeInViewport({ ratio: 1 })
  await shoot(app, 'low-approval')
  await page.keyboard.press('Shift+Tab')
  await expect(deny).toBeFocused()
  await page.keyboard.press('ArrowUp')
  await expect(button(page, 'Allow once')).toBeFocused()
  await page.keyboard.press('ArrowDown')
  await page.keyboard.press('Enter')
  await expect(log(page)).toContainText('Understood')
  await expect(composer(page)).toBeFocused()
})

test('in a small window the panel makes room for a diff to approve, and an editor for Settings', async ({ launch }) => {
  const { page, model } = await launch({ files: { 'notes.txt': 'x' } })
  await page.setViewportSize({ width: 1024, height: 600 })
  await expect(composer(page)).toBeFocused()
  await command(page, 'Show the background jobs')
  const panel = page.getByRole('region', { name: 'Panel' })
  model.script(calling('write', { file_path: 'a.txt', content: `1\n2\n3\n4\nfifth\n${'line\n'.repeat(80)}` }), 'Left')
  await send(page, 'Write')
  await approval(page).getByText('fifth').click({ trial: true })
  await expect(panel).not.toBeInViewport({ ratio: 0.5 })
  await button(page, 'Deny').click()
  await expect(panel).toBeInViewport({ ratio: 1 })

  await openFile(page, 'notes.txt')
  const editor = page.locator('.view-lines')
  await expect(editor).toBeInViewport()
  await button(page, 'Settings').click()
  await expect(editor).not.toBeInViewport()
  await page.getByRole('tab', { name: 'Settings' }).getByTitle('Close').click()
  await expect(editor).toBeInViewport()
  await expect(composer(page)).toBeInViewport()
})

test('beside an editor and above the panel, an approval shows its command and can be answered', async ({ launch }) => {
  const app = await launch({ files: { 'notes.txt': 'x' } })
  const { page, model } = app
  await page.setViewportSize({ width: 1024, height: 700 })
  await expect(composer(page)).toBeFocused()
  await openFile(page, 'notes.txt')
  await command(page, 'Show the background jobs')
  const questions = [{ question: 'Which?', options: ['One', 'Two', 'Three', 'Four'].map((label) => ({ label })) }]
  const write = calling('write', { file_path: 'a.txt', content: 'line\n'.repeat(80) })
  model.script(calling('bash', { command: 'touch made' }), write, calling('ask_user_question', { questions }))
  await send(page, 'Make it')
  const shown = approval(page).getByText('touch made').first()
  for (const [width, height] of [
    [1280, 812],
    [1024, 600],
    [1024, 700],
  ]) {
    await page.setViewportSize({ width, height })
    await expect(shown).toBeInViewport({ ratio: 1 })
    await expect(button(page, 'Deny')).toBeInViewport({ ratio: 1 })
    // The answers stay in place over it, and must not cover it.
    await expect(async () => {
      const [text, answer] = [await shown.boundingBox(), await button(page, 'Allow once').boundingBox()]
      expect(text.y + text.height).toBeLessThan(answer.y)
    }).toPass({ timeout: 5000 })
    await shoot(app, `approval-${height}`)
  }
  for (const subject of ['touch made', 'a.txt']) {
    await expect(approval(page)).toContainText(subject)
    for (const name of ['Allow once', 'In all folders', 'Deny'])
      await expect(button(page, name)).toBeInViewport({ ratio: 1 })
    await expect(button(page, 'Deny')).toBeEnabled()
    await shoot(app, `narrow-approval-${subject}`)
    await button(page, 'Deny').press('Enter')
  }
  await expect(button(page, 'Skip')).toBeInViewport({ ratio: 1 })
  await shoot(app, 'narrow-question')
})

test('quitting at once loses neither a draft nor a message with a large file @desktop', async ({ launch }) => {
  const app = await launch({ files: { 'big.log': 'INFO fine\n'.repeat(2_900_000), 'small.txt': 'small' } })
  app.model.otherwise('Noted')
  await drop(
    app.page,
    ['big.log', 'small.txt'].map((name) => join(app.cwd, name)),
  )
  await expect(chips(app.page)).toHaveCount(2)
  await composer(app.page).fill('Why did it fail?')
  let page = await app.restart()
  await expect(composer(page)).toHaveValue('Why did it fail?')
  await expect(button(page, 'Remove small.txt')).toBeVisible()
  // The large file may not have been through, which is then said.
  const lost = page.getByText('before big.log was saved')
  await expect(button(page, 'Remove big.log').or(lost)).toBeVisible()
  if (await lost.isVisible()) await drop(page, [join(app.cwd, 'big.log')])
  await expect(chips(page)).toHaveCount(2)

  // The kernel answers in order, so by then it has the file.
  await composer(page).fill('@small')
  await expect(page.getByRole('option', { name: /small\.txt/ })).toBeVisible()
  await send(page, 'Why did it fail?')
  await expect(page.getByText('Attaching…').first()).toBeVisible()
  page = await app.restart()
  const unsent = page.getByText('before this message was sent')
  await expect(unsent.or(sessions(page).filter({ hasText: 'Why did' }))).toBeVisible()
  await shoot(app, 'unsent')
  if (await unsent.isVisible()) await composer(page).press('Enter')
  await expect(sessions(page)).toHaveText([/^Why did it fail/])
  await sessions(page).click()
  await expect(button(page, /^big\.log/)).toBeVisible()
  await expect(composer(page)).toHaveValue('')
})

test('rewinding and commands keep what was typed and attached, and Escape stops /compact', async ({ launch }) => {
  const files = { 'note.txt': '备注\n', 'app.log': 'INFO\n'.repeat(60_000), '资料/深/a.txt': 'needle' }
  const app = await launch({ files, models: [{}, { id: 'other' }] })
  const { page, model } = app
  const names = ['note.txt', 'app.log', '资料', 'shot.png']
  writeFileSync(join(app.cwd, 'shot.png'), blankPng(20, 20))
  await drop(
    page,
    names.map((name) => join(app.cwd, name)),
  )
  await expect(chips(page)).toHaveCount(4)
  const attached = await chips(page).allTextContents()
  model.script('First', 'Second', { text: 'Summary', hold: FOREVER }, 'Written')
  await send(page, 'Look')
  await expect(log(page)).toContainText('First')
  await button(page, 'Rewind to here').click()
  await button(page, 'Rewind').click()
  await expect(chips(page)).toHaveText(attached)
  await composer(page).press('Enter')
  await expect(log(page)).toContainText('Second')
  const [first, second] = model.requests.map(({ body }) => body.messages.at(-1))
  expect(JSON.stringify(first)).toContain('备注')
  expect(second).toEqual(first)

  await send(page, '/compact')
  await expect.poll(() => model.requests).toHaveLength(3)
  await page.keyboard.press('Escape')
  await expect(log(page)).toContainText('Stopped. Nothing was changed.')

  await send(page, '/model oth please explain\nthis')
  await expect(page.getByRole('option', { name: 'scripted/other' })).toBeVisible()
  await page.keyboard.press('Escape')
  await expect(composer(page)).toHaveValue('/model oth please explain\nthis')
  await composer(page).press('Enter')
  await page.getByRole('option', { name: 'scripted/other' }).click()
  await expect(composer(page)).toHaveValue('please explain\nthis')
  await send(page, '/model model and go on')
  await expect(composer(page)).toHaveValue('and go on')
  await expect(button(page, 'Model: model')).toBeVisible()

  await drop(page, [join(app.cwd, 'note.txt')])
  await expect(chips(page)).toHaveCount(1)
  await send(page, '/clear start over')
  await expect(page.getByRole('tab')).toHaveText('New session')
  await expect(composer(page)).toHaveValue('start over')
  await expect(chips(page)).toHaveText([/^note\.txt/])
  await send(page, '/init cover tests')
  await expect(log(page)).toContainText(/\/init cover tests note\.txt.*Written/)
  await shoot(app, 'command-attached')
})
