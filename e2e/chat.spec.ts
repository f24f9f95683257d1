import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { blankPng } from './support/images.ts'
import { ROOT, writeFiles } from './support/scene.ts'
import { expectAccessible, shoot } from './support/window.ts'

const PNG = readFileSync(join(ROOT, 'resources/icons/icon.png'))
const NEVER = new Promise(() => {})

const composer = (page: Page) => page.getByRole('textbox', { name: /^(Message|消息)$/ })
const conversation = (page: Page) => page.getByRole('log')
const sidebar = (page: Page) => page.getByRole('complementary')
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
const file = (name: string, mimeType: string, content: string | Buffer) => ({
  name,
  mimeType,
  buffer: Buffer.from(content),
})
const pick = (page: Page, ...files: ReturnType<typeof file>[]) => page.locator('input[type=file]').setInputFiles(files)

async function say(page: Page, text: string) {
  await composer(page).fill(text)
  await composer(page).press('Enter')
}

async function chooseAction(page: Page, name: string) {
  await button(page, 'Session actions').click()
  await page.getByRole('menuitem', { name, exact: true }).click()
}

/** Presses a key while pinyin is being composed, as the browser itself reports it. */
async function pressInComposition(page: Page, key: string, committed: string) {
  const input = await page.context().newCDPSession(page)
  await input.send('Input.imeSetComposition', { text: 'nihao', selectionStart: 5, selectionEnd: 5 })
  await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key, code: key, windowsVirtualKeyCode: 229 })
  await input.send('Input.insertText', { text: committed })
}

test('Enter and Escape that belong to an input method send, save and close nothing', async ({ launch }) => {
  const { page, model } = await launch()
  model.script('Scripted answer')
  await expect(composer(page)).toBeFocused()
  await pressInComposition(page, 'Enter', '你好')
  await page.keyboard.press('Shift+Enter')
  await page.keyboard.insertText('世界')
  await expect(composer(page)).toHaveValue('你好\n世界')
  await page.keyboard.press('Enter')
  await expect(conversation(page)).toContainText('Scripted answer')
  expect(model.requests.map(({ raw }) => raw.includes('你好\\n世界'))).toEqual([true])

  await chooseAction(page, 'Rename')
  const title = page.getByRole('textbox', { name: 'Session title' })
  await expect(title).toBeFocused()
  await pressInComposition(page, 'Enter', '标')
  await pressInComposition(page, 'Escape', '题')
  await expect(title).toHaveValue('标题')
})

test('hostile Markdown makes no markup and no request', async ({ launch }) => {
  const fetched: unknown[] = []
  const server = createServer((request, response) => response.end(String(fetched.push(request.url)))).unref()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const { page, model } = await launch()
  const hostile = [
    `<img src="${url}/a" onerror="document.title='owned'">`,
    `<script>document.title='owned'</script><iframe src="${url}/b"></iframe><link rel="stylesheet" href="${url}/c">`,
    `![picture](${url}/d) [run](javascript:alert(1)) [local](file:///tmp/x) **注意：**结束`,
  ].join('\n\n')
  model.script(hostile)
  await say(page, hostile)

  await expect(conversation(page).locator('strong')).toHaveText('注意：')
  await expect(conversation(page).locator('[data-row=answer]')).toContainText('<script>')
  await expect(page.locator('#root').locator('img, script, iframe, link')).toHaveCount(0)
  await expect(conversation(page).getByRole('link')).toHaveText(['picture'])
  await expect(conversation(page).getByRole('link')).toHaveAttribute('target', '_blank')
  await expect(page).toHaveTitle('project — Bridle')
  expect(fetched).toEqual([])
  server.close()
})

test('while the agent works, messages queue, steer or are withdrawn, and Stop ends the turn', async ({ launch }) => {
  const { page, model } = await launch({ files: { 'a.txt': 'a' } })
  const { promise: hold, resolve: release } = Promise.withResolvers()
  model.script(
    { text: 'Looking', hold, calls: [{ name: 'read', args: { file_path: 'a.txt' } }] },
    { text: 'Half an answer', hold: NEVER },
    'Did the rest',
  )
  await say(page, 'start')
  await expect(conversation(page)).toContainText('Looking')
  await expect(sidebar(page).getByRole('status', { name: 'Running' })).toBeVisible()

  const queue = page.getByRole('list', { name: 'Queued messages' }).getByRole('listitem')
  for (const text of ['msg-later', 'msg-mistake', 'msg-promoted']) await say(page, text)
  await queue.filter({ hasText: 'msg-mistake' }).getByRole('button', { name: 'Withdraw' }).click()
  await expect(queue).toHaveCount(2)
  await queue.filter({ hasText: 'msg-promoted' }).getByRole('button', { name: 'Steer now' }).click()
  await page.getByRole('radio', { name: 'Steer' }).click()
  await say(page, 'msg-steered')
  await expect(queue).toHaveText([/Queued.*later/, /Steering.*promoted/, /Steering.*steered/])

  release(undefined)
  await expect(conversation(page)).toContainText('Half an answer')
  expect(model.requests[1]!.raw.match(/msg-\w+/g)).toEqual(['msg-promoted', 'msg-steered'])

  await button(page, 'Stop').click()
  await expect(conversation(page)).toContainText(/Half an answer.*Stopped/)
  await button(page, 'Send now').click()
  await expect(conversation(page)).toContainText(/msg-later.*Did the rest/)
})

test('a failed turn says why, and Retry carries on', async ({ launch }) => {
  const { page, model } = await launch()
  model.script({ status: 401, body: { error: { message: 'wrong key' } } }, { text: 'Second try', finish: 'length' })
  await say(page, 'hello')
  await expect(page.getByRole('alert').filter({ hasText: 'needs a valid key' })).toContainText('wrong key')
  await button(page, 'Retry').click()
  await expect(conversation(page)).toContainText(/Second try.*output limit/)
  await expect(button(page, 'Retry')).toBeHidden()
})

test('picked, pasted and dropped files reach the model, and a refused one loses nothing', async ({ launch }) => {
  const { page, model } = await launch()
  model.script('Seen')
  await pick(page, file('shot.png', 'image/png', PNG))
  for (const how of ['paste', 'drop']) {
    await composer(page).evaluate((input, type) => {
      const data = new DataTransfer()
      data.items.add(new File([`内容 by ${type}`], `${type}.txt`))
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data }
      input.dispatchEvent(type === 'paste' ? new ClipboardEvent(type, init) : new DragEvent(type, init))
    }, how)
    await expect(button(page, `Remove ${how}.txt`)).toBeVisible()
  }
  await pick(page, file('torn.png', 'image/png', PNG.subarray(0, 2000)))
  await expect(button(page, 'Remove torn.png')).toBeVisible()

  await say(page, 'look at these')
  await expect(page.getByText(/torn.png is damaged/)).toBeVisible()
  await expect(sidebar(page).getByRole('listitem')).toHaveCount(0)
  await expect(composer(page)).toHaveValue('look at these')
  await button(page, 'Remove torn.png').click()
  await button(page, 'Send').click()

  await expect(conversation(page)).toContainText('Seen')
  await expect(conversation(page).getByRole('img', { name: 'shot.png' })).toHaveJSProperty('naturalWidth', 512)
  await expect(button(page, 'paste.txt')).toBeVisible()
  for (const part of ['内容 by paste', '内容 by drop', PNG.toString('base64')])
    expect(model.requests[0]!.raw).toContain(part)
})

test('the user is told that a model reads only text before sending, and another gets the image scaled', async ({
  launch,
}) => {
  const app = await launch({ models: [{ input: ['text'] }, { id: 'viewer' }] })
  const { page, model } = app
  model.script('Seen')
  await pick(page, file('tall.png', 'image/png', blankPng(900, 9000)))
  const warning = page.getByText('reads only text, so it will not see the attached images')
  await expect(warning).toBeVisible()
  await shoot(app, 'image-for-text-model')

  await page.getByRole('button', { name: /^Model/ }).click()
  await page.getByText('viewer').click()
  await expect(warning).toBeHidden()
  await say(page, 'look')
  await expect(conversation(page)).toContainText('Seen')
  await expect(conversation(page).getByRole('img', { name: 'tall.png' })).toHaveJSProperty('naturalHeight', 2000)
  expect(model.requests[0]!.raw).toContain('scaled from 900×9000')
})

test('the folder, the tabs and a draft with its attachment are there after a restart', async ({ launch }) => {
  const app = await launch()
  app.model.script('First answer', 'Second answer')
  await say(app.page, 'First question')
  await expect(conversation(app.page)).toContainText('First answer')
  await composer(app.page).fill('写到一半')
  await pick(app.page, file('notes.txt', 'text/plain', 'kept notes'))
  await expect(button(app.page, 'Remove notes.txt')).toBeVisible()
  await button(app.page, 'Settings').click()
  await expect(app.page.getByRole('heading', { name: 'General' })).toBeVisible()

  const page = await app.restart()
  await expect(page.getByRole('tab')).toHaveText(['First question', 'Settings'])
  await page.getByRole('tab', { name: 'First question' }).click()
  await expect(conversation(page)).toContainText('First answer')
  await expect(composer(page)).toHaveValue('写到一半')
  await composer(page).press('Enter')
  await expect(conversation(page)).toContainText('Second answer')
  expect(app.model.requests[1]!.raw).toContain('kept notes')
})

test('a session is renamed, archived, brought back and deleted', async ({ launch }) => {
  const { page, model } = await launch()
  model.script('Scripted answer')
  await say(page, 'hello')
  await expect(conversation(page)).toContainText('Scripted answer')

  await chooseAction(page, 'Rename')
  await page.getByRole('textbox', { name: 'Session title' }).fill('登录问题')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('tab')).toHaveText('登录问题')
  await expect(button(page, '登录问题')).toBeFocused()

  await chooseAction(page, 'Archive')
  await expect(button(page, '登录问题')).toBeHidden()
  await button(page, 'Archived (1)').click()
  await chooseAction(page, 'Unarchive')
  await expect(button(page, 'Archived (1)')).toBeHidden()

  await chooseAction(page, 'Delete')
  await button(page, 'Cancel').click()
  await chooseAction(page, 'Delete')
  await button(page, 'Delete').click()
  await expect(sidebar(page).getByRole('listitem')).toHaveCount(0)
  await expect(page.getByRole('tab')).toHaveText('New session')
  await expect(composer(page)).toBeFocused()
})

test('a long session opens at its end, draws a part, and pages back to its beginning', async ({ launch }) => {
  const steps = 180
  const files = Object.fromEntries(Array.from({ length: steps }, (_, step) => [`${step}.txt`, 'x']))
  const { page, model } = await launch({ files })
  model.script(
    ...Object.keys(files).map((name) => ({
      text: `Reading ${name}`,
      calls: [{ name: 'read', args: { file_path: name } }],
    })),
    'The very end',
  )
  // A slow window draws many rows at once, and the list then corrects its guesses by scrolling up.
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('Emulation.setCPUThrottlingRate', { rate: 3 })
  await say(page, 'The very beginning')
  await expect(conversation(page).getByText('The very end')).toBeInViewport({ timeout: 60_000 })
  await devtools.send('Emulation.setCPUThrottlingRate', { rate: 1 })
  // The list does so only in some runs, so its call is also made here.
  const moved = await conversation(page).evaluate((list) => {
    const before = list.scrollTop
    list.scrollBy({ top: -200 })
    return list.scrollTop - before
  })
  expect(moved).toBe(0)

  await button(page, 'New session').click()
  await button(page, 'The very beginning').click()
  await expect(conversation(page).getByText('The very end')).toBeInViewport()
  expect(await page.locator('[data-row]').count()).toBeLessThan(steps / 2)

  await conversation(page).hover()
  await expect(async () => {
    await page.mouse.wheel(0, -4000)
    await expect(conversation(page).getByText('The very beginning')).toBeInViewport({ timeout: 300 })
  }).toPass({ intervals: [50] })
  await button(page, 'Go to the latest message').click()
  await expect(conversation(page).getByText('The very end')).toBeInViewport()

  await page.reload()
  await expect(conversation(page).getByText('The very end')).toBeInViewport()
  await conversation(page).press('Home')
  await expect(conversation(page).getByText('The very beginning')).toBeInViewport()

  // For about a second, the list repeats a jump whenever it measures new rows. A change of mind must win over that.
  await conversation(page).press('Home')
  await button(page, 'Go to the latest message').click()
  await page.waitForTimeout(1500)
  await expect(conversation(page).getByText('The very end')).toBeInViewport()

  for (const moveOn of [() => page.mouse.wheel(0, 3000), () => page.keyboard.press('End')]) {
    await conversation(page).hover()
    await conversation(page).press('Home')
    await expect(conversation(page).getByText('The very beginning')).toBeInViewport()
    await moveOn()
    await page.waitForTimeout(1500)
    await expect(conversation(page).getByText('The very beginning')).not.toBeInViewport()
  }
})

test('an answer that goes on leaves a reader who scrolled up where they are', async ({ launch }) => {
  const { page, model } = await launch({ files: { 'a.txt': 'a' } })
  const { promise: hold, resolve: release } = Promise.withResolvers()
  const text = Array.from({ length: 80 }, (_, index) => `Paragraph ${index}.`).join('\n\n')
  model.script({ text, hold, chunkDelayMs: 2, calls: [{ name: 'read', args: { file_path: 'a.txt' } }] }, 'Finished')
  await say(page, 'write')
  await expect(page.getByText('Paragraph 79.')).toBeInViewport()

  await conversation(page).hover()
  await page.mouse.wheel(0, -10_000)
  await expect(page.getByText('Paragraph 0.')).toBeInViewport()
  release(undefined)
  await expect(button(page, 'Stop')).toBeHidden()
  await expect(page.getByText('Paragraph 0.')).toBeInViewport()
  await button(page, 'Go to the latest message').click()
  await expect(page.getByText('Finished')).toBeInViewport()
})

test('the window turns dark and Chinese, and is accessible either way', async ({ launch }) => {
  const { page, model } = await launch({ files: { 'a.txt': 'a\n' }, settings: { theme: 'light', mode: 'auto' } })
  model.script(
    { reasoning: 'Thinking it over', calls: [{ name: 'read', args: { file_path: 'a.txt' } }] },
    {
      calls: [
        { name: 'edit', args: { file_path: 'a.txt', old_string: 'a', new_string: 'b' } },
        { name: 'unheard_of', args: { a: 1 } },
      ],
    },
    '## Done\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```ts\nconst a = "b" // c\n```',
  )
  await say(page, 'go')
  await expect(conversation(page).locator('pre span').first()).toHaveText('const')
  await expect(page.getByText('Thinking it over')).toBeHidden()
  await expectAccessible(page)

  await button(page, 'Settings').click()
  await expectAccessible(page)
  await page.getByRole('radio', { name: 'Dark' }).click()
  await page.getByRole('combobox', { name: 'Language' }).click()
  await page.getByRole('option', { name: '简体中文' }).click()
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark')
  await expect(page.getByRole('tab')).toHaveText(['go', '设置'])
  await expectAccessible(page)

  await page.getByRole('tab', { name: 'go' }).click()
  await button(page, '思考过程').click()
  await expect(page.getByText('Thinking it over')).toBeVisible()
  await expectAccessible(page)
})

test('a folder’s own settings apply only while they are trusted, and broken settings are named', async ({ launch }) => {
  const { page, home } = await launch({ files: { '.bridle/settings.yaml': 'preset: minimal\n' } })
  await expect(page.getByRole('dialog')).toContainText('preset: minimal')
  await expectAccessible(page)
  await button(page, 'Ignore them').click()
  await expect(button(page, 'Preset: Standard')).toBeVisible()
  await button(page, 'Folder settings ignored').click()
  await button(page, 'Trust these settings').click()
  await expect(button(page, 'Preset: Minimal')).toBeVisible()

  writeFiles(home, { 'settings.yaml': '# mine\nmode: sometimes\n' })
  await expect(page.getByText(/settings\.yaml:2: mode:/)).toBeVisible()
})

test('a first run goes from the folder to the model to the composer @browser', async ({ launch }) => {
  const { page, cwd, home } = await launch({ firstRun: true, settings: null, files: { 'inner/a.txt': '' } })
  await button(page, 'Open a folder').click()
  const path = page.getByRole('textbox', { name: 'Folder path' })
  await path.fill(join(cwd, 'missing'))
  await path.press('Enter')
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('missing')
  await path.fill(cwd)
  await button(page, 'inner').click()
  await pressInComposition(page, 'Escape', '')
  await button(page, 'Open').click()

  await expect(page.getByRole('heading', { name: 'Choose a model' })).toBeVisible()
  await expect(button(page, 'Switch folder: inner')).toBeVisible()
  await expectAccessible(page)
  writeFiles(home, { 'settings.yaml': 'model: deepseek/deepseek-flash\n' })
  await expect(composer(page)).toBeFocused()
})

test('the token leaves the address bar, and a wrong one is explained @browser', async ({ launch }) => {
  const { page } = await launch()
  await expect(composer(page)).toBeVisible()
  expect(page.url()).not.toContain('token')
  await page.reload()
  await expect(composer(page)).toBeVisible()
  await page.goto(new URL('#token=wrong', page.url()).href)
  await expect(page.getByText('Pair this device')).toBeVisible()
})
