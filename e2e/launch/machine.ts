// What this machine has of the real parts that the tests use.
import { spawnSync } from 'node:child_process'
import { existsSync, globSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'

const FETCH_TIMEOUT_MS = 180_000
const BROWSER_NAMES = ['chromium', 'chromium-browser', 'google-chrome']
const BROWSER_PLACES = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
]

export function onPath(program: string): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? []
  return folders.map((folder) => join(folder, program)).find((path) => existsSync(path))
}

export function findBrowser(): string | undefined {
  return (
    process.env.BRIDLE_TEST_BROWSER ||
    [...BROWSER_NAMES.map(onPath), ...BROWSER_PLACES].find((path) => path && existsSync(path))
  )
}

/** Whether bubblewrap can make its namespaces here. The tests of the sandbox are written for Linux. */
export function hasBubblewrap(): boolean {
  const args = '--unshare-user --unshare-net --unshare-pid --ro-bind / / --proc /proc true'.split(' ')
  const bwrap = onPath('bwrap')
  return bwrap !== undefined && spawnSync(bwrap, args).status === 0
}

export const SSHD = '/usr/sbin/sshd'

/** The tests of remote workspaces are written for Linux. */
export function hasSsh(): boolean {
  return process.platform === 'linux' && existsSync(SSHD) && onPath('ssh') !== undefined
}

/** Whether Electron's binary is there, or can be fetched, and has the libraries that it needs. */
export function hasElectron(): boolean {
  const probe = `
    const { status } = require('node:child_process').spawnSync(require('electron'), ['-e', ''], {
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    })
    process.exit(status ?? 1)`
  return spawnSync(process.execPath, ['--input-type=commonjs', '-e', probe], { timeout: FETCH_TIMEOUT_MS }).status === 0
}

/** The words that run a command on a display of its own, or none where that cannot be done. */
export function virtualDisplay(): string[] {
  return process.platform === 'linux' && onPath('xvfb-run') ? ['xvfb-run', '-a', '-s', '-screen 0 1440x900x24'] : []
}

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || virtualDisplay().length > 0 || Boolean(process.env.DISPLAY)
}

/** A runner may provide Windows' Node, npm and PowerShell under Wine, beside the checkout. */
export const WINE_KIT = process.env.BRIDLE_TEST_WINE ?? join(import.meta.dirname, '../../../shared/test-windows')

export function hasWindows(): boolean {
  return process.platform === 'win32' || (onPath('wine') !== undefined && existsSync(join(WINE_KIT, 'node')))
}

const USES_BASH = /['"]bash['"]|\/bin\/(ba)?sh|mkfifo|#test\/sandbox\.ts/

/** On Windows, the files of tests whose commands are written for bash. Those that know of Windows are not among them. */
export function testsLackingBash(platform = process.platform): string[] {
  if (platform !== 'win32') return []
  const root = join(import.meta.dirname, '../..')
  return globSync('{plugins,src-main,src-renderer,e2e}/**/*.{test,spec}.{ts,tsx}', { cwd: root })
    .filter((file) => {
      const source = readFileSync(join(root, file), 'utf8')
      return USES_BASH.test(source) && !source.includes('#test/windows.ts')
    })
    .map((file) => file.replaceAll('\\', '/'))
}
