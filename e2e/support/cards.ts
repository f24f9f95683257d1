import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { FrameLocator, Locator, Page } from '@playwright/test'
import { type App, expect } from './app.ts'
import { send } from './window.ts'

/** The inside of the foreign page with this title, wherever it is drawn. A frame that is parked out of sight does not count. */
export function cardFrame(page: Page, title: string): FrameLocator {
  return page.frameLocator(`:not([inert]) > iframe[title="${title}"]`).frameLocator('iframe')
}

/** A page keeps the focus only after a click, which `press` and `fill` do not make. */
export const clickInto = (frame: FrameLocator) => frame.locator('html').click({ position: { x: 4, y: 4 } })

export async function typeInto(field: Locator, text: string) {
  await field.click()
  await field.fill(text)
}

export const cardOf = (page: Page, title: string) => page.locator(`section[aria-label="${title}"]`)

export async function choose(page: Page, title: string, item: string) {
  await page.getByRole('button', { name: `Actions for “${title}”`, exact: true }).click()
  await page.getByRole('menuitem', { name: item }).click()
}

export async function turn({ page, model }: App, ...replies: Parameters<App['model']['script']>) {
  const answer = `Answer ${model.requests.length}.`
  model.script(...replies, answer)
  await send(page, 'Go on')
  await expect(page.getByText(answer)).toBeVisible({ timeout: 30_000 })
}

/** Takes the place of the save dialog. */
export async function download({ page, electron, cwd }: App, start: () => Promise<void>) {
  const path = join(cwd, `${crypto.randomUUID()}.html`)
  await electron?.evaluate(({ session }, to) => {
    session.defaultSession.once('will-download', (_, item) => item.setSavePath(to))
  }, path)
  const saved = electron ? undefined : page.waitForEvent('download').then((file) => file.saveAs(path))
  await Promise.all([saved, start()])
  await expect.poll(() => existsSync(path) && readFileSync(path).length).toBeTruthy()
  return path
}

export async function openWindow({ page, electron }: App, url: string) {
  if (!electron && url === page.url()) {
    // As the workbench opens one, so that it has this tab's token.
    return (await Promise.all([page.waitForEvent('popup'), page.evaluate(() => void open(location.href))]))[0]
  }
  if (!electron) {
    const other = await page.context().newPage()
    await other.goto(url)
    return other
  }
  const opened = electron.waitForEvent('window')
  await electron.evaluate(({ BrowserWindow, app }, address) => {
    const preload = address.startsWith('file:') ? undefined : `${app.getAppPath()}/out/preload/preload.cjs`
    void new BrowserWindow({ width: 1280, height: 840, webPreferences: { preload, sandbox: true } }).loadURL(address)
  }, url)
  return opened
}
