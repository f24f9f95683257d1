import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { type App, expect, test } from './support/app.ts'
import { writeFiles } from './support/scene.ts'
import { calling, FOREVER } from './support/script.ts'
import { command, composer, editorOf, inspectThemes, openFile, shoot } from './support/window.ts'

const PLAN = 'plan.excalidraw'
const PIXEL =
  'data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
const box = { type: 'rectangle', width: 100, height: 60, backgroundColor: '#ffec99' }
const bound = (elementId: string) => ({ elementId, focus: 0, gap: 6 })
const down = (length: number) => ({ type: 'arrow', width: 0, height: length, points: [0, length].map((y) => [0, y]) })
const words = { type: 'text', width: 50, height: 25, fontSize: 20, fontFamily: 5, textAlign: 'center' }

/** Two shapes to lend, each with an arrow from outside. Its middle is at 0, 0. */
const DRAWING = JSON.stringify({
  type: 'excalidraw',
  version: 2,
  owner: 'another tool',
  appState: { ownSetting: 1 },
  files: { pixel: { id: 'pixel', mimeType: 'image/png', dataURL: PIXEL, created: 1 } },
  elements: [
    {
      id: 'top',
      ...box,
      x: -150,
      y: -150,
      width: 300,
      boundElements: ['in', 'in2'].map((id) => ({ id, type: 'arrow' })),
    },
    {
      id: 'left',
      ...box,
      x: -150,
      y: 20,
      mine: 7,
      boundElements: [
        { id: 'in', type: 'arrow' },
        { id: 'name', type: 'text' },
      ],
    },
    { id: 'name', ...words, x: -125, y: 37, text: 'Draft', containerId: 'left', verticalAlign: 'middle' },
    { id: 'right', ...box, x: 50, y: 20, boundElements: [{ id: 'in2', type: 'arrow' }] },
    { id: 'in', ...down(98), x: -100, y: -84, startBinding: bound('top'), endBinding: bound('left') },
    { id: 'in2', ...down(98), x: 100, y: -84, startBinding: bound('top'), endBinding: bound('right') },
    { id: 'photo', type: 'image', x: -150, y: 130, width: 20, height: 20, fileId: 'pixel', status: 'saved' },
  ],
})

const replacing = (replacement: unknown) => calling('replace_selection', { replacement })
const surface = (page: Page) => page.locator('canvas.interactive')
const locks = (page: Page) => page.getByRole('img', { name: /^(Locked for the agent|已为智能体锁定)$/ })
const bar = (page: Page) => page.getByRole('group', { name: /^AI (edit|修改)$/ })
const unsaved = (page: Page) => page.getByRole('tab', { name: /unsaved|未保存/ })

/** From the middle of the canvas. */
async function drag(page: Page, from: [number, number], to: [number, number]) {
  const { x, y, width, height } = (await surface(page).boundingBox())!
  await page.mouse.move(x + width / 2 + from[0], y + height / 2 + from[1])
  await page.mouse.down()
  await page.mouse.move(x + width / 2 + to[0], y + height / 2 + to[1], { steps: 5 })
  await page.mouse.up()
}

async function wish(page: Page, text: string) {
  await bar(page).getByRole('button', { name: 'AI', exact: true }).click()
  await page.keyboard.insertText(text)
  await page.keyboard.press('Enter')
}

async function save({ page, cwd }: App, path = PLAN) {
  await expect(unsaved(page)).toBeVisible()
  await page.keyboard.press('ControlOrMeta+S')
  await expect(unsaved(page)).toBeHidden()
  const file = JSON.parse(readFileSync(join(cwd, path), 'utf8'))
  return { file, all: file.elements, ...Object.fromEntries(file.elements.map((each) => [each.id, each])) }
}

test('selected shapes are locked, replaced in one undo step, and merged with what the user drew', async ({
  launch,
}) => {
  const app = await launch({ files: { [PLAN]: DRAWING } })
  const { page } = app
  const refused: string[] = []
  page.on('console', (message) => /Content Security Policy/.test(message.text()) && refused.push(message.text()))
  await expect(composer(page)).toBeFocused()
  await openFile(page, PLAN)
  await expect(bar(page)).toContainText('Draw something new')
  await drag(page, [175, 105], [-175, 0])
  await expect(bar(page)).toContainText('Change the 2 selected shapes')
  await expect(unsaved(page)).toBeHidden()

  const end = Promise.withResolvers<void>()
  app.model.script(
    replacing([
      { id: 'left', type: 'ellipse', y: 50, label: '草稿' },
      { id: 'done', type: 'diamond', x: 30, y: 30, width: 140, height: 100, label: 'OK', fill: '#b2f2bb' },
      { id: 'next', type: 'arrow', from: 'left', to: 'done' },
    ]),
    { text: 'Made it a flow.', hold: end.promise },
  )
  await bar(page).getByRole('button', { name: 'AI', exact: true }).click()
  const input = page.getByRole('textbox', { name: 'Your wish' })
  await input.fill('liucheng')
  await input.dispatchEvent('keydown', { key: 'Enter', isComposing: true })
  await input.fill('Make it a flow')
  await input.press('Enter')
  await expect(locks(page)).toHaveCount(2)
  await expect.poll(() => app.model.requests.length).toBe(2)
  expect(app.model.requests[0].raw).toContain('Draft')
  expect(app.model.requests[0].raw).not.toContain('liucheng')
  await expect(unsaved(page)).toBeHidden()
  await inspectThemes(app, 'canvas-locked')

  // Dragging, deleting, erasing and unlocking get nowhere. Drawing goes on.
  await drag(page, [-130, 30], [-130, 100])
  await drag(page, [175, 105], [-175, 0])
  await page.keyboard.press('Delete')
  await page.keyboard.press('e')
  await drag(page, [30, 50], [170, 50])
  await page.keyboard.press('v')
  const middle = (await surface(page).boundingBox())!
  await surface(page).click({ button: 'right', position: { x: middle.width / 2 + 100, y: middle.height / 2 + 50 } })
  await expect(page.locator('[data-testid=toggleElementLock]')).toBeHidden()
  await page.locator('[data-testid=deleteSelectedElements]').click()
  await surface(page).click({ button: 'right', position: { x: 20, y: middle.height / 2 } })
  await expect(page.locator('[data-testid=unlockAllElements]')).toBeHidden()
  await page.locator('[data-testid=selectAll]').click()
  await page.keyboard.press('Delete')
  await page.keyboard.press('ControlOrMeta+Z')
  await expect(locks(page)).toHaveCount(2)
  await page.keyboard.press('o')
  await drag(page, [0, 160], [60, 200])
  const during = await save(app)
  expect([during.left, during.name, during.right]).toMatchObject([{ y: 20 }, { text: 'Draft' }, { x: 50 }])
  expect(during.all.filter((each) => each.locked)).toEqual([])
  const mine = during.all.find((each) => each.type === 'ellipse').id

  end.resolve()
  await expect(locks(page)).toHaveCount(0)
  const after = await save(app)
  const [diamond, arrow] = [
    after.all.find((each) => each.type === 'diamond'),
    after.all.find((each) => each.startBinding?.elementId === 'left'),
  ]
  expect(after.left).toMatchObject({ type: 'ellipse', y: 50, mine: 7, backgroundColor: '#ffec99', locked: false })
  expect(after.name).toMatchObject({ text: '草稿', containerId: 'left' })
  expect(after.left.boundElements.map(({ id }) => id).sort()).toEqual([arrow.id, 'in', 'name'].sort())
  expect(arrow.endBinding.elementId).toBe(diamond.id)
  expect(diamond.boundElements).toContainEqual({ id: arrow.id, type: 'arrow' })
  expect(after.in.endBinding.elementId).toBe('left')
  expect(after.in.y + after.in.points[1][1]).toBeCloseTo(45, -1)
  expect([after.right, after.in2.endBinding, after[mine]]).toEqual([undefined, null, during[mine]])
  expect(after.file).toMatchObject({
    type: 'excalidraw',
    version: 2,
    owner: 'another tool',
    appState: { ownSetting: 1 },
  })
  expect(after.file.files.pixel.dataURL).toBe(PIXEL)
  const fonts = await page.evaluate(() =>
    [...document.fonts].filter(({ status }) => status === 'loaded').map(({ family }) => family),
  )
  expect(fonts).toEqual(expect.arrayContaining(['Excalifont', 'Xiaolai']))
  await bar(page).getByRole('button', { name: 'Open its chat' }).click()
  await expect(page.getByText('Made it a flow.')).toBeVisible()
  await shoot(app, 'canvas-replaced')

  await page.locator('.excalidraw').first().focus()
  await page.keyboard.press('ControlOrMeta+Z')
  const undone = await save(app)
  // Excalidraw lays out labels and arrows anew when it undoes.
  const outline = ({ all }) => all.map(({ id, text, locked, endBinding }) => [id, text, locked, endBinding?.elementId])
  expect(outline(undone)).toEqual(outline(during))
  expect([undone.left, undone.right]).toMatchObject([{ type: 'rectangle', y: 20 }, { x: 50 }])
  expect(refused).toEqual([])
})

test('a new canvas takes new drawings, also out of sight, and a stop or a crash changes nothing', async ({
  launch,
}) => {
  const app = await launch()
  const path = 'canvas.excalidraw'
  let { page } = app
  await expect(composer(page)).toBeFocused()
  await command(page, 'New canvas')
  await expect(bar(page)).toBeVisible()
  await drag(page, [0, 0], [1, 1])
  await page.keyboard.press('r')
  await drag(page, [-50, -50], [50, 50])
  const [drawn] = (await save(app, path)).all

  app.model.script(replacing([]), { text: 'Removing', hold: FOREVER })
  await wish(page, 'Remove it')
  await expect(locks(page)).toHaveCount(1)
  await page.keyboard.press('ControlOrMeta+Z')
  await expect.poll(() => app.model.requests.length).toBe(2)
  await bar(page).getByRole('button', { name: 'Stop' }).click()
  await expect(bar(page)).toContainText('Stopped. Nothing was changed.')
  await expect(locks(page)).toHaveCount(0)
  await expect(unsaved(page)).toBeHidden()
  await shoot(app, 'canvas-stopped')

  // The result waits for a closed tab, and moves off what is there.
  const end = Promise.withResolvers<void>()
  const sun = { id: 'sun', type: 'ellipse', x: drawn.x, y: drawn.y, width: 90, height: 90 }
  app.model.script(replacing([sun, { id: 'ray', type: 'arrow', from: 'sun', to: drawn.id, label: 'shines' }]), {
    text: 'A sun.',
    hold: end.promise,
  })
  await wish(page, 'Add a sun')
  await bar(page).getByRole('button', { name: 'Stop' }).waitFor()
  await bar(page).getByRole('button', { name: 'Open its chat' }).click()
  await page.getByRole('tab', { name: path }).last().click({ button: 'middle' })
  await expect(surface(page)).toBeHidden()
  end.resolve()
  await expect(page.getByText('A sun.')).toBeVisible()
  await openFile(page, path)
  const { all } = await save(app, path)
  expect(all.map(({ type }) => type)).toEqual(['rectangle', 'ellipse', 'arrow', 'text'])
  expect(all[1].x).toBeGreaterThan(drawn.x + drawn.width)

  app.model.script(replacing([]), { text: 'Removing', hold: FOREVER })
  await page.locator('.excalidraw').first().press('ControlOrMeta+A')
  await wish(page, 'Remove all')
  await expect(locks(page)).toHaveCount(3)
  await expect.poll(() => app.model.requests.length).toBe(6)
  await app.killKernel()
  if (!app.electron) page = await app.restart()
  await expect(bar(page)).toContainText('Bridle was interrupted. Nothing was changed.')
  await expect(locks(page)).toHaveCount(0)
  await expect(unsaved(page)).toBeHidden()
})

test('a canvas follows the disk, in Chinese, and a damaged or newer file is left alone', async ({ launch }) => {
  const app = await launch({ files: { [PLAN]: '', 'notes.txt': 'notes' }, settings: { language: 'zh' } })
  const { page } = app
  await expect(composer(page)).toBeFocused()
  await openFile(page, PLAN)
  await expect(page.getByRole('radio', { name: '矩形' })).toBeAttached()
  writeFiles(app.cwd, { [PLAN]: DRAWING })
  await expect(async () => {
    await page.locator('.excalidraw').first().press('ControlOrMeta+A')
    await expect(bar(page)).toContainText('6 个图形', { timeout: 500 })
  }).toPass()
  await expect(unsaved(page)).toBeHidden()

  // A covered tab applies its result.
  const end = Promise.withResolvers<void>()
  app.model.script(replacing([{ id: 'left', label: '只留这个' }]), { text: '好了。', hold: end.promise })
  await wish(page, '只留一个')
  await expect(locks(page)).toHaveCount(6)
  await shoot(app, 'canvas-zh')
  await openFile(page, 'notes.txt')
  end.resolve()
  await unsaved(page).click()
  expect((await save(app)).all.map(({ id }) => id)).toEqual(['left', 'name'])

  // The disk wins over a lock.
  const late = Promise.withResolvers<void>()
  app.model.script(replacing([]), { text: '删了。', hold: late.promise })
  await page.locator('.excalidraw').first().press('ControlOrMeta+A')
  await wish(page, '删掉')
  await expect(locks(page)).toHaveCount(1)
  writeFiles(app.cwd, { [PLAN]: DRAWING.replaceAll('"left"', '"other"') })
  await expect(locks(page)).toHaveCount(0)
  late.resolve()
  await expect(bar(page)).toContainText('结果未应用')
  await bar(page).getByRole('button', { name: '丢弃' }).click()

  writeFiles(app.cwd, { [PLAN]: DRAWING.slice(0, 200) })
  await expect(page.getByText('不是可读取的 Excalidraw 绘图')).toBeVisible()
  writeFiles(app.cwd, { [PLAN]: DRAWING.replace('"image"', '"hologram"') })
  await expect(page.getByText('仅以只读方式显示')).toBeVisible()
  await drag(page, [-100, 50], [0, 0])
  await expect(unsaved(page)).toBeHidden()
})

test('groups, frames and arrows to the outside stay whole, and of two windows one applies the result', async ({
  launch,
}) => {
  const elements = [
    { id: 'one', ...box, x: -150, y: -100, groupIds: ['pair'], frameId: 'frame' },
    {
      id: 'two',
      ...box,
      x: 50,
      y: -100,
      groupIds: ['pair'],
      frameId: 'frame',
      boundElements: [{ id: 'out', type: 'arrow' }],
    },
    {
      id: 'out',
      ...down(108),
      x: 100,
      y: -34,
      groupIds: ['pair'],
      startBinding: bound('two'),
      endBinding: bound('far'),
    },
    { id: 'frame', type: 'frame', x: -170, y: -140, width: 340, height: 190 },
    { id: 'far', ...box, x: 50, y: 80, boundElements: [{ id: 'out', type: 'arrow' }] },
  ]
  const app = await launch({ files: { [PLAN]: JSON.stringify({ type: 'excalidraw', version: 2, elements }) } })
  const { page } = app
  await expect(composer(page)).toBeFocused()
  await openFile(page, PLAN)
  await expect(bar(page)).toBeVisible()
  const end = Promise.withResolvers<void>()
  const note = { id: 'note', type: 'text', x: -140, y: 0, label: 'Note', group: 'pair' }
  app.model.script(replacing([{ id: 'one', label: 'First' }, { id: 'two', x: 40 }, { id: 'out' }, note]), {
    text: 'Noted.',
    hold: end.promise,
  })
  await drag(page, [-100, -70], [-100, -70])
  await wish(page, 'Add a note')
  await expect(locks(page)).toHaveCount(3)
  await drag(page, [100, 120], [0, 120])

  // The desktop has one window for a folder.
  const [second] = app.electron
    ? []
    : await Promise.all([page.context().waitForEvent('page'), page.evaluate(() => void window.open(location.href))])
  if (second) await expect(locks(second)).toHaveCount(3)
  end.resolve()
  for (const each of [page, second ?? page]) await expect(locks(each)).toHaveCount(0)
  await second?.close()
  const { all, far, out, two } = await save(app)
  const words = all.filter(({ type }) => type === 'text')
  expect(words).toMatchObject(['First', 'Note'].map((text) => ({ text, groupIds: ['pair'], frameId: 'frame' })))
  expect([far.x, two.x, out.startBinding.elementId, out.endBinding.elementId]).toEqual([-50, 40, 'two', 'far'])
  expect(out.x + out.points[1][0]).toBeLessThan(50)
  await shoot(app, 'canvas-frame')
  await page.locator('.App-toolbar__extra-tools-trigger').click()
  await expect(page.getByRole('button', { name: /Frame tool/ })).toBeVisible()
  await expect(page.getByText(/Mermaid|Web Embed/).filter({ visible: true })).toHaveCount(0)
})

test('locked text refuses edits, moves with those around it, and is replaced in one undo step', async ({ launch }) => {
  const app = await launch({ files: { 'a.txt': 'one\ntwo\nthree\ntwo\n' } })
  const { page } = app
  const { keyboard } = page
  const saved = async () => {
    await expect(unsaved(page)).toBeVisible()
    await keyboard.press('ControlOrMeta+S')
    await expect(unsaved(page)).toBeHidden()
    return readFileSync(join(app.cwd, 'a.txt'), 'utf8')
  }
  const end = Promise.withResolvers<void>()
  app.model.script(replacing('2 二'), { text: 'Done.', hold: end.promise })
  await expect(composer(page)).toBeFocused()
  await openFile(page, 'a.txt:2')
  await expect(editorOf(page, 'a.txt')).toBeFocused()
  await keyboard.press('Shift+End')
  await expect(bar(page).getByRole('button', { name: 'AI' })).toBeVisible()
  await shoot(app, 'text-selected')
  await keyboard.press('ControlOrMeta+Alt+I')
  await page.getByRole('textbox', { name: 'Your wish' }).fill('In figures')
  await keyboard.press('Enter')
  await expect(bar(page).getByRole('button', { name: 'Stop' })).toBeVisible()
  await expect(editorOf(page, 'a.txt')).toBeFocused()

  await keyboard.press('Backspace')
  await expect(page.getByText('This text is locked').first()).toBeVisible()
  await keyboard.press('ArrowLeft')
  await keyboard.type('x')
  await shoot(app, 'text-locked')
  await keyboard.press('ControlOrMeta+Home')
  await keyboard.type('zero\n')
  expect(await saved()).toBe('zero\none\ntwo\nthree\ntwo\n')

  end.resolve()
  expect(await saved()).toBe('zero\none\n2 二\nthree\ntwo\n')
  await keyboard.press('ControlOrMeta+Z')
  expect(await saved()).toBe('zero\none\ntwo\nthree\ntwo\n')
})
