import { createHash } from 'node:crypto'
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { app } from 'electron'
import { prepareHome, shipped } from '../kernel/places.ts'
import { autostartEntry, isSwitchedOff } from './autostart-entry.ts'

export const HIDDEN_FLAG = '--hidden'
/** A login has none of the shell's variables, so the home goes on the command line. */
export const HOME_FLAG = '--home='

/** Each home has an item of its own. */
function itemName(): string {
  return `bridle-${createHash('sha256').update(prepareHome(process.env)).digest('hex').slice(0, 8)}`
}

function loginArguments(): string[] {
  return [
    ...(app.isPackaged ? [] : [shipped('.')]),
    ...(app.commandLine.hasSwitch('no-sandbox') ? ['--no-sandbox'] : []),
    HOME_FLAG + prepareHome(process.env),
    HIDDEN_FLAG,
  ]
}

function autostartFile(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'autostart', `${itemName()}.desktop`)
}

/** Windows joins the arguments as they are. */
function windowsArguments(): string[] {
  return loginArguments().map((argument) => `"${argument}"`)
}

export function startedAtLogin(): boolean {
  return process.platform === 'darwin'
    ? app.getLoginItemSettings().wasOpenedAtLogin
    : process.argv.includes(HIDDEN_FLAG)
}

export async function startsAtLogin(): Promise<boolean | undefined> {
  if (process.platform === 'win32')
    return app.getLoginItemSettings().launchItems.some(({ name, enabled }) => name === itemName() && enabled)
  // macOS passes no arguments, so it can start only a packaged app, in the usual home.
  if (process.platform === 'darwin')
    return app.isPackaged && !process.env.BRIDLE_HOME ? app.getLoginItemSettings().openAtLogin : undefined
  return readFile(autostartFile(), 'utf8').then(
    (entry) => !isSwitchedOff(entry),
    () => false,
  )
}

export async function setStartAtLogin(openAtLogin: boolean): Promise<void> {
  if (process.platform !== 'linux')
    return app.setLoginItemSettings({ openAtLogin, name: itemName(), args: windowsArguments() })
  const file = autostartFile()
  if (!openAtLogin) return rm(file, { force: true })
  await mkdir(dirname(file), { recursive: true })
  // An AppImage's own files are mounted somewhere else at each start.
  await writeFile(file, autostartEntry([process.env.APPIMAGE ?? process.execPath, ...loginArguments()]))
}
