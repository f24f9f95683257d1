import { delimiter, isAbsolute } from 'node:path'
import { BridleError, type Host } from '#sdk'
import { join } from '#sdk/node/paths'
import { findProgram } from '#sdk/node/programs'

const NO_CHROME =
  'Outside the desktop app, the browser needs Chrome, Edge or Chromium, and none was found. Install one, or give its path as "program" of the row "chromium" in patch.yaml.'

const ON_PATH = ['google-chrome', 'google-chrome-stable', 'microsoft-edge', 'chromium', 'chromium-browser']
const ON_MAC = ['Google Chrome', 'Microsoft Edge', 'Chromium']
const ON_WINDOWS = [
  'Google\\Chrome\\Application\\chrome.exe',
  'Microsoft\\Edge\\Application\\msedge.exe',
  'Chromium\\Application\\chrome.exe',
]

function placesIn(env: Host['env']): string[] {
  const within = (folders: (string | undefined)[], files: string[]): string[] =>
    files.flatMap((file) => folders.flatMap((folder) => (folder && isAbsolute(folder) ? join(folder, file) : [])))
  if (process.platform === 'win32') {
    const folders = Object.entries(env).filter(([key]) => /^(LocalAppData|ProgramFiles(\(x86\))?)$/i.test(key))
    return within(Object.values(Object.fromEntries(folders)), ON_WINDOWS)
  }
  if (process.platform !== 'darwin') return within(env.PATH?.split(delimiter) ?? [], ON_PATH)
  const apps = ON_MAC.map((app) => `Applications/${app}.app/Contents/MacOS/${app}`)
  return within(['/', env.HOME], apps)
}

/** The program that the user chose, or else one in the usual places. Throws if it is not there. */
export function findChrome(env: Host['env'], chosen?: string): string {
  const found = chosen ? findProgram(chosen, env) : placesIn(env).find((path) => findProgram(path, env))
  if (found) return found
  if (!chosen) throw new BridleError('NO_BROWSER', NO_CHROME)
  throw new BridleError(
    'NO_BROWSER',
    `There is no program ${chosen}. Correct the option "program" of the plugin "chromium".`,
  )
}
