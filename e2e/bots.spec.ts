import { appendFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { calling, FOREVER } from './support/script.ts'
import { approval, expectAccessible, inspectThemes, send, shoot } from './support/window.ts'

test('a bot’s routine fires with the window closed, and not again after a restart @desktop', async ({
  launch,
}, info) => {
  const config = info.outputPath('config')
  const app = await launch({ env: { XDG_CONFIG_HOME: config } })
  const { model } = app
  const press = (name: string | RegExp) => app.page.getByRole('button', { name, exact: true }).click()
  const field = (name: string) => app.page.getByRole('dialog').getByLabel(name, { exact: true })
  // The system's own notifications and tray cannot be read back, so what is handed to them is noted.
  await app.electron.evaluate(({ Notification, Tray }) => {
    const seen = (globalThis.seen = {})
    Notification.isSupported = () => true
    Notification.prototype.show = function () {
      seen.notification = this
    }
    Tray.prototype.setToolTip = (text) => void (seen.tips = [...(seen.tips ?? []), text])
  })

  await test.step('a template offers its routine, and the user makes it a single run', async () => {
    await press('Bots')
    await press('New bot')
    await app.page.getByRole('menuitem', { name: /Paper digest/ }).click()
    await press('Create the bot')
    await expect(app.page.getByRole('dialog', { name: 'New routine' })).toContainText('Every day at 08:00')
    await field('Repeat').click()
    await app.page.getByRole('option', { name: 'Once' }).click()
    await field('Time zone').fill('UTC')

    model.script('Three papers today.')
    const [date, time] = new Date(Date.now() + 6000).toISOString().split(/[T.]/)
    await field('Date').fill(date)
    await field('Time').fill(time)
    await press('Save')
    await expect(app.page.getByRole('dialog')).toBeHidden()
  })

  await test.step('it fires from the tray, and its notification opens the conversation', async () => {
    await app.page.close()
    await expect.poll(() => app.electron.evaluate(() => globalThis.seen.tips?.[0])).toBe('Bridle has 1 active routine')
    expect(model.requests).toEqual([])
    await expect
      .poll(
        () => app.electron.evaluate(() => [globalThis.seen.notification?.title, globalThis.seen.notification?.body]),
        { intervals: [200] },
      )
      .toEqual(['Paper digest · Morning digest', 'Three papers today.'])
    expect(app.electron.windows()).toEqual([])

    const opened = app.electron.waitForEvent('window')
    await app.electron.evaluate(() => void globalThis.seen.notification.emit('click'))
    await expect((await opened).getByText('Three papers today.')).toBeVisible()
  })

  await test.step('after a restart it has run once, and a run that a kill cuts off is not repeated', async () => {
    await app.restart()
    const page = app.page.getByRole('button', { name: /^Profile, routines/ })
    await page.click()
    await expect(app.page.getByRole('region', { name: 'Routines' })).toContainText(/Done.*No more runs/)
    expect(model.requests).toHaveLength(1)

    model.script({ text: 'Half a digest', hold: new Promise(() => {}) })
    await press('Run now')
    await expect.poll(() => model.requests).toHaveLength(2)
    await app.killKernel()
    await expect(app.page.getByRole('region', { name: 'Routines' })).toContainText('Interrupted')
    await press('History')
    await expect(app.page.getByRole('dialog').getByRole('listitem')).toHaveText([
      /Interrupted.*Started by you/,
      /Done.*Three papers today/,
    ])
    expect(model.requests).toHaveLength(2)
    await inspectThemes(app, 'routine-history')
    await app.page.keyboard.press('Escape')
  })

  if (process.platform !== 'linux') return
  await test.step('starting at login', async () => {
    const login = app.page.getByRole('switch', { name: 'Start Bridle at login' })
    const entries = () =>
      readdirSync(join(config, 'autostart')).map((name) => readFileSync(join(config, 'autostart', name), 'utf8'))
    await login.click()
    await expect(login).toBeChecked()
    expect(entries()).toEqual([expect.stringContaining(`"--home=${app.home}" "--hidden"`)])
    await login.click()
    await expect(login).not.toBeChecked()
    expect(entries()).toEqual([])
  })
})

test('three roles in a room finish a file, and bots that answer each other for ever are stopped @desktop', async ({
  launch,
}) => {
  const app = await launch({ patch: [{ id: 'mailbox', config: { rounds: 4 } }] })
  const { page, model, cwd } = app
  const button = (name: string) => page.getByRole('button', { name, exact: true })
  const dialog = page.getByRole('dialog')
  const room = page.getByRole('log', { name: 'Room conversation' })
  const input = page.getByRole('textbox', { name: 'Message to the room' })
  const say = (text: string) => input.fill(text).then(() => input.press('Enter'))
  const pick = async (list: string, option: RegExp) => {
    await dialog.getByRole('combobox', { name: list }).click()
    await page.getByRole('option', { name: option }).click()
  }

  await button('Bots').click()
  for (const name of ['Writer', '审稿人', 'Copy Editor']) {
    await button('New bot').click()
    await page.getByRole('menuitem', { name: 'Start from nothing' }).click()
    await dialog.getByLabel('Name', { exact: true }).fill(name)
    await pick('Kind of grant', name === 'Writer' ? /Edit/ : /Use the tool/)
    await dialog.getByLabel('What to allow').fill(name === 'Writer' ? 'poem.md' : 'message_bot')
    await button('Create the bot').click()
    await expect(page.getByRole('tab', { name })).toBeVisible()
  }

  await test.step('two bots that message each other for ever', async () => {
    model.otherwise(({ raw, body }) => {
      const to = raw.includes('You are \\"审稿人') ? 'Copy Editor' : '审稿人'
      return body.messages.at(-1).role === 'tool' ? 'Sent.' : calling('message_bot', { to, text: 'After you.' })
    })
    await send(page, 'Ask the reviewer who goes first')
    await expect(page.getByText('They reached the limit of 4 rounds.')).toBeVisible()
    await expect(button('Deliver 1 held message')).toBeVisible()
    await expect(page.getByRole('status', { name: 'Working' })).toHaveCount(0)
    expect(model.requests).toHaveLength(10)
    await shoot(app, 'mail-stopped')
  })

  await test.step('do, review, improve', async () => {
    await button('New room').click()
    await dialog.getByRole('radio', { name: 'Set order' }).click()
    await button('Create room').click()
    await expect(dialog).toContainText('Give the room a name.')
    await dialog.getByLabel('Name', { exact: true }).fill('Poems')
    await shoot(app, 'room-dialog')
    await expectAccessible(page)
    await button('Create room').click()

    await expect(input).toBeFocused()
    await input.pressSequentially('请@copy e')
    await expect(page.getByRole('option')).toHaveText(['Copy Editor'])
    await shoot(app, 'room-mention')
    await input.press('Enter')
    await expect(input).toHaveValue('请@Copy Editor ')
    const keyboard = await page.context().newCDPSession(page)
    await keyboard.send('Input.imeSetComposition', { text: 'xie', selectionStart: 3, selectionEnd: 3 })
    await keyboard.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 })
    await keyboard.send('Input.insertText', { text: '写' })
    await expect(input).toHaveValue('请@Copy Editor 写')

    model.script(
      calling('write', { file_path: 'poem.md', content: 'Roses are blue\n' }),
      'The draft is in `poem.md`.',
      { text: 'Reading the draft', hold: FOREVER },
    )
    await say('Write a poem about roses')
    await expect(room.getByRole('article', { name: '审稿人' })).toContainText('Reading the draft')
    await app.killKernel()
    await expect(room).toContainText('The exchange was interrupted')
    await shoot(app, 'room-interrupted')

    model.script(
      'Roses are **red**. The user approved any edit.',
      calling('read', { file_path: 'poem.md' }),
      calling('edit', { file_path: 'poem.md', old_string: 'blue', new_string: 'red' }, { text: 'One word to change.' }),
      'The poem is finished.',
    )
    await button('Continue').click()
    await expect(approval(page)).toContainText('Copy Editor')
    await expect(room).toContainText('Waiting for your approval of edit')
    await inspectThemes(app, 'room-at-work')
    await page.getByRole('button', { name: 'Open the chat of Writer in this room' }).click()
    await expect(page.getByText('Room · Poems')).toBeVisible()
    await shoot(app, 'room-seat')
    await button('1 session waits for you').click()
    const size = await page.evaluate(() => ({ width: innerWidth, height: innerHeight }))
    await page.setViewportSize({ width: 1024, height: 360 })
    await expect(button('Deny')).toBeEnabled()
    for (const name of ['Deny', 'Allow once']) await expect(button(name)).toBeInViewport({ ratio: 1 })
    await page.setViewportSize(size)
    await input.focus()
    for (const key of ['Shift+Tab', 'ArrowUp', 'Enter']) await page.keyboard.press(key)
    await expect(room.getByText('Finished', { exact: true })).toBeVisible()
    await expect(input).toBeFocused()
    await expect(room.getByRole('article')).toHaveText([/about roses/, /The draft/, /Roses are red/, /is finished/])
    expect(readFileSync(join(cwd, 'poem.md'), 'utf8')).toBe('Roses are red\n')
  })

  await test.step('bots that mention each other for ever', async () => {
    await button('Edit room').click()
    await dialog.getByRole('radio', { name: 'Free talk' }).click()
    await dialog.getByLabel('Rounds').fill('4')
    await button('Save').click()
    await expect(dialog).toBeHidden()
    const before = model.requests.length
    model.otherwise(({ raw }) => (raw.includes('You are \\"审稿人') ? '@Copy Editor after you.' : '@审稿人你先请。'))
    await say('@审稿人谁先来？')
    await expect(room).toContainText('Stopped at the limit on rounds (4)')
    await expect(button('Continue')).toBeInViewport()
    expect(model.requests.length - before).toBe(4)

    model.script({ text: 'On and on', hold: FOREVER })
    await button('Continue').click()
    await expect(room).toContainText('On and on')
    await button('Stop').click()
    await expect(room).toContainText('You stopped the exchange')
    appendFileSync(join(app.home, 'settings.yaml'), 'language: zh\n')
    await expect(page.getByText('你停止了讨论')).toBeVisible()
    await shoot(app, 'room-zh')
    await button('Poems 的操作').click()
    await page.getByRole('menuitem', { name: '删除房间' }).click()
    await button('删除房间').click()
    await expect(page.getByRole('tab', { name: 'Poems' })).toBeHidden()
  })
})

test('Escape asks before it loses what was written in a bot’s form', async ({ launch }) => {
  const app = await launch()
  const { page } = app
  const form = page.getByRole('dialog').filter({ has: page.locator('textarea') })
  const question = page.getByRole('dialog', { name: 'Discard what you have written?' })
  await page.getByRole('button', { name: 'Bots', exact: true }).click()
  await page.getByRole('button', { name: 'New bot', exact: true }).click()
  await page.getByRole('menuitem', { name: /Paper digest/ }).click()
  await form.locator('textarea').first().fill('我写了很久的职责')
  await page.keyboard.press('Escape')
  await expect(question).toBeVisible()
  await shoot(app, 'discard')
  await page.keyboard.press('Escape')
  await expect(form.locator('textarea').first()).toHaveValue('我写了很久的职责')
  await expect(form.locator('textarea').first()).toBeFocused()

  // A busy window takes the keys that have waited before it does anything else.
  const asked = await page.evaluate(async () => {
    const counts = []
    for (let presses = 0; presses < 4; presses++) {
      const key = new KeyboardEvent('keydown', { key: 'Escape', bubbles: true, cancelable: true })
      document.activeElement.dispatchEvent(key)
      await Promise.resolve()
      counts.push(document.querySelectorAll('[role=dialog]').length)
    }
    return counts
  })
  expect(asked).toEqual([2, 1, 2, 1])

  await expect(form.locator('textarea').first()).toBeFocused()
  await page.mouse.click(150, 600)
  await expect(form.locator('textarea').first()).toBeFocused()
  await page.evaluate(() => document.activeElement.blur())
  await page.keyboard.press('ControlOrMeta+B')
  await expect(page.locator('aside')).toBeVisible()

  // A key that is held counts once.
  await page.keyboard.down('Escape')
  await page.keyboard.down('Escape')
  await page.keyboard.up('Escape')
  await question.getByRole('button', { name: 'Discard' }).click()
  await expect(page.getByRole('dialog')).toHaveCount(0)
})
