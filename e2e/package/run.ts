// Runs the specs of this folder. On Linux they get a display and a keychain of their own.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { virtualDisplay } from '../launch/machine.ts'

const UNLOCK = 'printf test | gnome-keyring-daemon --unlock --components=secrets >/dev/null; exec "$@"'
const scratch = mkdtempSync(join(tmpdir(), 'bridle-keychain-'))

const [program = '', ...args] = [
  ...(process.platform === 'linux' ? ['dbus-run-session', '--', 'sh', '-c', UNLOCK, 'sh', ...virtualDisplay()] : []),
  process.execPath,
  'node_modules/@playwright/test/cli.js',
  'test',
  '--config=e2e/package/playwright.config.ts',
  ...process.argv.slice(2),
]
const env = { ...process.env, XDG_DATA_HOME: scratch, XDG_RUNTIME_DIR: scratch }
const { status, error } = spawnSync(program, args, { stdio: 'inherit', env })
rmSync(scratch, { recursive: true, force: true })
if (error) console.error(`${error.message}. On Debian: apt install dbus-x11 gnome-keyring xvfb xauth`)
process.exit(status ?? 1)
