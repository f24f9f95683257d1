// What a person does in the window, for the specs.
import { execFileSync } from 'node:child_process'
import { AxeBuilder } from '@axe-core/playwright'
import type { Locator, Page } from '@playwright/test'
import { type App, expect } from './app.ts'

export function composer(page: Page): Locator {
  return page.getByRole('textbox', { name: /^(Message|消息)$/ })
}

export async function send(page: Page, text: string): Promise<void> {
  await composer(page).fill(text)
  await expect(page.getByRole('button', { name: /^(Send|发送)$/ })).toBeEnabled()
  await composer(page).press('Enter')
}

export function approval(page: Page): Locator {
  return page.getByRole('alertdialog')
}

/** Keeps a picture for a person to look at, when BRIDLE_SHOTS names a folder for them. */
export async function shoot({ page, electron }: App, name: string): Promise<void> {
  const folder = process.env.BRIDLE_SHOTS
  if (folder && electron) await page.screenshot({ path: `${folder}/${name}.png`, animations: 'disabled' })
}

export async function expectAccessible(page: Page): Promise<void> {
  // Legacy mode needs no second page, which Electron cannot open.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze()
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`)),
  ).toEqual([])
}

/** Shoots the window and checks it with axe, in dark and then in light. */
export async function inspectThemes(app: App, name: string): Promise<void> {
  for (const colorScheme of ['dark', 'light'] as const) {
    await app.page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
    await expect(app.page.locator('html')).toHaveAttribute('data-theme', colorScheme)
    await shoot(app, `${name}-${colorScheme}`)
    await expectAccessible(app.page)
  }
}

/** For what Playwright cannot reach: native dialogs and menus. */
export function xdotool(...args: string[]): string {
  return execFileSync('xdotool', args, { encoding: 'utf8', timeout: 20_000 }).trim()
}

/** Picks the scene's folder: in the system's own dialog on the desktop, and in the workbench's in a browser. */
export async function pickFolder({ page, electron, cwd }: App): Promise<void> {
  await page.getByRole('button', { name: 'Open a folder' }).first().click()
  if (!electron) {
    const path = page.getByRole('dialog').getByRole('textbox')
    await expect(path).not.toHaveValue('')
    await path.fill(cwd)
    return page.getByRole('dialog').getByRole('button', { name: /^Open/ }).click()
  }
  const dialog = xdotool('search', '--sync', '--onlyvisible', '--name', '^Open')
  // The dialog drops keys while it is still filling its list, so the whole entry is repeated until it closes.
  await expect(async () => {
    xdotool(
      'windowfocus',
      '--sync',
      dialog,
      'key',
      'ctrl+l',
      'sleep',
      '0.3',
      'key',
      'ctrl+a',
      'type',
      '--delay',
      '25',
      cwd,
    )
    xdotool('sleep', '0.3', 'key', 'Return')
    await expect(page.getByRole('button', { name: 'Open a folder', exact: true })).toBeHidden({ timeout: 5000 })
  }).toPass()
}

/** Runs a command from the palette. */
export async function command(page: Page, label: string): Promise<void> {
  await page.keyboard.press('ControlOrMeta+Shift+P')
  await page.getByRole('combobox', { name: /command|命令/ }).fill(`>${label}`)
  await expect(page.getByRole('option').first()).toContainText(label)
  await page.keyboard.press('Enter')
  await expect(page.getByRole('option')).toHaveCount(0)
}

/** Opens a file through quick open. */
export async function openFile(page: Page, name: string): Promise<void> {
  await page.keyboard.press('ControlOrMeta+P')
  await page.getByRole('combobox', { name: /files by name|按名称/ }).fill(name)
  await expect(page.getByRole('option').first()).toContainText(name.replace(/:\d+$/, ''))
  await page.keyboard.press('Enter')
  await expect(page.getByRole('option')).toHaveCount(0)
}

/** The input of the editor that shows a file. */
export function editorOf(page: Page, path: string): Locator {
  return page.getByRole('textbox', { name: `Editor: ${path}` })
}
