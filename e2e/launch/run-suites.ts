// Runs the unit tests, then the specs wherever this machine can run them. With BRIDLE_NO_SKIPS=1 a skip is a failure.
import { spawnSync } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import {
  findBrowser,
  hasBubblewrap,
  hasDisplay,
  hasElectron,
  hasSsh,
  hasWindows,
  onPath,
  testsLackingBash,
  virtualDisplay,
} from './machine.ts'
import { hasOtherServers } from '../support/language-servers.ts'

const scratch = mkdtempSync(join(tmpdir(), 'bridle-suites-'))
const linux = process.platform === 'linux'

const has = {
  electron: hasElectron(),
  display: hasDisplay(),
  bash: testsLackingBash().length === 0,
  browser: Boolean(findBrowser()),
  bubblewrap: hasBubblewrap(),
  ssh: hasSsh(),
  windows: hasWindows(),
  xdotool: linux && Boolean(onPath('xdotool')),
  attributes: Boolean(onPath('setfacl') && onPath('setfattr')),
  libreoffice: Boolean(onPath('soffice')),
  languageServers: hasOtherServers(),
  keychain: linux && Boolean(onPath('dbus-run-session') && onPath('gnome-keyring-daemon') && onPath('secret-tool')),
}

const REMEDIES: Record<keyof typeof has, string> = {
  electron:
    'the specs in Electron: its binary could not be fetched or started. Set ELECTRON_MIRROR or ' +
    'ELECTRON_OVERRIDE_DIST_PATH; on Debian it also needs: apt install libgtk-3-0 libnss3 libasound2',
  display: 'the specs in Electron: there is no display. On Debian: apt install xvfb xauth',
  browser: 'the specs in a browser: install Chromium (apt install chromium), or set BRIDLE_TEST_BROWSER to its path',
  bash: `the ${testsLackingBash().length} files of tests whose commands are written for bash: run them in WSL 2`,
  bubblewrap:
    'the tests of the sandbox, which need Linux and a working bubblewrap: apt install bubblewrap, and see docs/sandbox.md',
  ssh: 'the tests of workspaces over SSH, which need Linux: apt install openssh-server openssh-client',
  windows: 'the tests of Windows, which need Windows, or Wine with its programs: see CONTRIBUTING.md',
  xdotool: 'the specs that type into native dialogs and menus on Linux: apt install xdotool',
  attributes: 'the test of extended attributes, which needs Linux: apt install acl attr',
  libreoffice:
    'the tests that open and draw documents in LibreOffice: apt install libreoffice-writer libreoffice-calc libreoffice-impress',
  languageServers:
    'the tests of Pyright and TypeScript 5: npm install --prefix node_modules/.cache/language-servers pyright typescript@5',
  keychain:
    'the tests of the keychain, which need a throwaway one on Linux: apt install dbus-x11 gnome-keyring libsecret-tools',
}

/** Runs a tool of node_modules with a keychain and a display of its own, so that the developer's are never touched. */
function run(tool: string[], extra: Record<string, string> = {}): boolean {
  const unlock = 'printf test | gnome-keyring-daemon --unlock --components=secrets >/dev/null; exec "$@"'
  const [program = '', ...args] = [
    ...(has.keychain ? ['dbus-run-session', '--', 'sh', '-c', unlock, 'sh'] : []),
    ...virtualDisplay(),
    process.execPath,
    ...tool,
  ]
  const keychain = has.keychain
    ? {
        BRIDLE_TEST_KEYCHAIN: '1',
        XDG_DATA_HOME: mkdtempSync(join(scratch, 'data-')),
        XDG_RUNTIME_DIR: mkdtempSync(join(scratch, 'run-')),
      }
    : { DBUS_SESSION_BUS_ADDRESS: 'disabled:' }
  return spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, ...keychain, ...extra } }).status === 0
}

function readReport<Report>(file: string): Partial<Report> {
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {}
}

const unitReport = join(scratch, 'unit.json')
const specReport = join(scratch, 'specs.json')
const projects = [...(has.electron && has.display ? ['electron'] : []), ...(has.browser ? ['browser'] : [])]

const unitsPassed = run([
  'node_modules/vitest/vitest.mjs',
  'run',
  '--reporter=default',
  '--reporter=json',
  `--outputFile.json=${unitReport}`,
])
const specsPassed =
  projects.length === 0 ||
  run(
    [
      'node_modules/@playwright/test/cli.js',
      'test',
      '--reporter=list,json',
      ...projects.map((name) => `--project=${name}`),
    ],
    {
      PLAYWRIGHT_JSON_OUTPUT_FILE: specReport,
    },
  )

const units = readReport<Record<'numPassedTests' | 'numFailedTests' | 'numPendingTests', number>>(unitReport)
const { stats } = readReport<{ stats: Record<'expected' | 'unexpected' | 'skipped', number> }>(specReport)
rmSync(scratch, { recursive: true, force: true })

const missing = Object.entries(REMEDIES).filter(([part]) => !has[part as keyof typeof has])
for (const [, remedy] of missing) console.log(`Skipped ${remedy}`)
const passed = (units.numPassedTests ?? 0) + (stats?.expected ?? 0)
const failed = (units.numFailedTests ?? 0) + (stats?.unexpected ?? 0)
const skipped = (units.numPendingTests ?? 0) + (stats?.skipped ?? 0)
const skipsFail = process.env.BRIDLE_NO_SKIPS === '1' && (skipped > 0 || missing.length > 0)
if (skipsFail) console.log('BRIDLE_NO_SKIPS is set, so what was skipped fails this run.')
if (failed === 0 && !(unitsPassed && specsPassed)) console.log('A suite failed outside its tests. See above.')
console.log(`${passed} passed, ${failed} failed, ${skipped} skipped`)
process.exitCode = unitsPassed && specsPassed && !skipsFail ? 0 : 1
