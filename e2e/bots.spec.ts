import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { inspectThemes } from './support/window.ts'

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
