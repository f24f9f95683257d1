import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from './support/app.ts'
import { cardFrame } from './support/cards.ts'
import { startCli } from './support/cli.ts'
import { calling } from './support/script.ts'
import { composer, editorOf, openFile, send, shoot } from './support/window.ts'

const textIn = (page) => page.locator('.view-lines').first()

async function typeInEditor(page, text) {
  await editorOf(page, 'a.txt').focus()
  await page.keyboard.press('ControlOrMeta+End')
  await page.keyboard.type(text)
}

async function secondWindow(app) {
  const opening = app.electron?.waitForEvent('window') ?? app.page.waitForEvent('popup')
  await app.page.evaluate((folder) => void window.open(`#${new URLSearchParams({ folder })}`), dirname(app.cwd))
  const second = await opening
  await second.getByRole('button', { name: /^Switch folder/ }).click()
  await second.getByRole('menu').getByText(app.cwd, { exact: true }).click()
  return second
}

test('two windows on one folder share the draft and the unsaved text, and lose neither', async ({ launch }) => {
  const app = await launch({ files: { 'a.txt': 'saved' } })
  const first = app.page
  await composer(first).pressSequentially('one')
  await openFile(first, 'a.txt')
  await typeInEditor(first, ' first')
  const second = await secondWindow(app)

  await expect(composer(second)).toHaveValue('one')
  await composer(second).press('End')
  await composer(second).pressSequentially(' two')
  await expect(composer(first)).toHaveValue('one two')
  await expect(textIn(second)).toHaveText('saved first')
  await typeInEditor(second, ' second')
  await expect(textIn(first)).toHaveText('saved first second')
  await typeInEditor(first, ' third')
  await expect(textIn(second)).toHaveText('saved first second third')
  await shoot({ ...app, page: second }, 'second-window')
  await first.keyboard.press('ControlOrMeta+S')
  await expect.poll(() => readFileSync(join(app.cwd, 'a.txt'), 'utf8')).toBe('saved first second third')
  await expect(textIn(second)).toHaveText('saved first second third')
  await second.close()
  await expect(composer(await app.restart())).toHaveValue('one two')
})

test('two windows share a commit message and what is typed to a room', async ({ launch }) => {
  const app = await launch({ files: { 'a.txt': 'saved' } })
  const press = (page, name) => page.getByRole('button', { name, exact: true }).click()
  const name = () => app.page.getByRole('dialog').getByLabel('Name', { exact: true })
  execFileSync('git', ['init', '-q'], { cwd: app.cwd })
  await press(app.page, 'Bots')
  await press(app.page, 'New bot')
  await app.page.getByRole('menuitem', { name: 'Start from nothing' }).click()
  await name().fill('Ann')
  await press(app.page, 'Create the bot')
  await expect(app.page.getByRole('tab', { name: 'Ann' })).toBeVisible()
  await press(app.page, 'New room')
  await name().fill('Poems')
  await app.page.getByRole('checkbox', { name: 'Ann' }).click()
  await press(app.page, 'Create room')
  await expect(app.page.getByRole('tab', { name: 'Poems' })).toBeVisible()
  await press(app.page, 'Git')
  await expect(app.page.getByRole('textbox', { name: 'Commit message' })).toBeVisible()
  const second = await secondWindow(app)

  for (const box of ['Message to the room', 'Commit message']) {
    const [mine, theirs] = [app.page, second].map((page) => page.getByRole('textbox', { name: box }))
    await mine.pressSequentially('one')
    await expect(theirs).toHaveValue('one')
    await theirs.press('End')
    await theirs.pressSequentially(' two')
    await expect(mine).toHaveValue('one two')
  }
  await second.close()
  const page = await app.restart()
  for (const box of ['Message to the room', 'Commit message'])
    await expect(page.getByRole('textbox', { name: box })).toHaveValue('one two')
})

test('what two windows put on one board is all kept', async ({ launch }) => {
  const app = await launch()
  const drawing = (title) => calling('card', { title, html: '<p>Hello</p>' })
  app.model.script(drawing('One'), drawing('Two'), 'Drawn.')
  await send(app.page, 'Draw two')
  await expect(app.page.getByText('Drawn.')).toBeVisible()
  const second = await secondWindow(app)
  const onBoard = (page) => page.getByRole('button', { name: /^Move “.*” with the arrow keys/ })
  for (const [index, [page, title]] of [
    [app.page, 'One'],
    [second, 'Two'],
  ].entries()) {
    await page.getByRole('button', { name: `Actions for “${title}”` }).click()
    await page.getByRole('menuitem', { name: 'Put on the board' }).click()
    await expect(onBoard(page)).toHaveCount(index + 1)
  }
  await expect(onBoard(app.page)).toHaveCount(2)
  await second.close()
  await expect(onBoard(await app.restart())).toHaveCount(2)
})

test('what is typed while serve restarts is kept @browser', async ({ launch }) => {
  const app = await launch({ files: { 'a.txt': 'saved' } })
  const { page } = app
  await expect(composer(page)).toBeFocused()
  await openFile(page, 'a.txt')
  await typeInEditor(page, ' online')
  // The editor fetches its worker on first need, which it could not do once the server is gone.
  async function awaitWorker() {
    await expect.poll(() => page.workers()).not.toHaveLength(0)
    await page.workers()[0].evaluate(() => true)
  }
  await awaitWorker()
  const { port } = new URL(page.url())
  await app.killKernel()
  await expect(page.getByText(/reconnect/i).first()).toBeVisible()
  await typeInEditor(page, ' offline')
  await composer(page).pressSequentially('Do not lose this')

  const server = startCli(app, ['serve', '--port', port])
  try {
    const link = (await server.printed(/^http\S+\n/)).trim()
    await expect(page.getByText('Pair this device')).toBeVisible()
    await page.goto(link)
    await expect(composer(page)).toHaveValue('Do not lose this')
    await expect(textIn(page)).toHaveText('saved online offline')
    await awaitWorker()
  } finally {
    server.child.kill()
    await server.finished
  }
})

test('under npm run dev, a tab loads anew with its draft when serve is back @browser', async ({ launch }) => {
  const app = await launch()
  const { page } = app
  const env = { ...app.env, BRIDLE_DEV_PORT: new URL(page.url()).port, BRIDLE_DEV_TOKEN: `dev-${crypto.randomUUID()}` }
  await expect(composer(page)).toBeFocused()
  await app.killKernel()
  await page.goto('about:blank')
  let server = startCli({ ...app, env }, ['serve'])
  try {
    await page.goto((await server.printed(/^http\S+\n/)).trim())
    await expect(composer(page)).toBeFocused()
    server.child.kill()
    await server.finished
    await expect(page.getByText(/reconnect/i).first()).toBeVisible()
    await composer(page).fill('Do not lose this')
    const reloaded = page.waitForEvent('load')
    server = startCli({ ...app, env }, ['serve'])
    await reloaded
    await expect(composer(page)).toHaveValue('Do not lose this')
  } finally {
    server.child.kill()
    await server.finished
  }
})

const CHECKLIST = `<ul id="list"></ul><p id="fired">none</p><label>Note <input oninput="fired.textContent = 'note'"></label>
<script>
  function row(text) {
    const item = document.createElement('li')
    item.innerHTML = '<label><input type="checkbox"> ' + text + '</label>'
    item.onchange = () => (fired.textContent = text)
    return item
  }
  card.onData(({ items }) => list.replaceChildren(...items.map(row)))
</script>`

test('restoring a card fires no handler, and a tick stays with its item or gives way to newer data', async ({
  launch,
}) => {
  const app = await launch()
  const card = () => cardFrame(app.page, 'List')
  const say = async (answer, args) => {
    app.model.script(calling('card', args), answer)
    await send(app.page, 'Go on')
    await expect(app.page.getByText(answer)).toBeVisible()
  }
  const ticked = () => card().locator('li:has(:checked)')
  await say('Drawn.', { title: 'List', html: CHECKLIST, data: { items: ['Milk', 'Eggs', 'Tea'] } })
  await card().getByLabel('Milk').check()
  await card().getByLabel('Note').pressSequentially('by Friday')
  await say('Unchanged.', { id: 'c1', data: { items: ['Milk', 'Eggs', 'Tea'] } })
  await app.restart()
  await expect(card().getByLabel('Note')).toHaveValue('by Friday')
  await expect(ticked()).toHaveText(['Milk'])
  await expect(card().locator('#fired')).toHaveText('none')

  await say('Redrawn.', { id: 'c1', data: { items: ['Eggs', 'Tea'] } })
  await app.restart()
  await expect(card().getByLabel('Note')).toHaveValue('by Friday')
  await expect(card().getByRole('listitem')).toHaveText(['Eggs', 'Tea'])
  await expect(ticked()).toHaveCount(0)
  await expect(card().locator('#fired')).toHaveText('none')
})

test('a chat behind another tab is not being watched @desktop', async ({ launch }) => {
  const app = await launch()
  const { page, model, electron } = app
  await electron.evaluate(({ Notification }) => {
    Notification.isSupported = () => true
    Notification.prototype.show = function () {
      ;(globalThis.shown ??= []).push(this.body)
    }
  })
  const answer = Promise.withResolvers()
  model.script(() => answer.promise)
  await send(page, 'Think')
  await expect.poll(() => model.requests.length).toBe(1)
  await page.getByRole('button', { name: 'Settings' }).click()
  await expect(composer(page)).toBeHidden()
  answer.resolve(calling('write', { file_path: 'a.txt', content: 'a' }))
  await expect.poll(() => electron.evaluate(() => globalThis.shown)).toEqual([expect.stringContaining('approval')])
})
