// What launching Bridle adds to the environment. Commands and the terminal get the user's own, so it is taken out.
import { delimiter } from 'node:path'
import type { Environment } from '#sdk'

const FROM_A_SCRIPT = /^(npm_\w+|pnpm_config_\w+|PNPM_(SCRIPT_SRC_DIR|PACKAGE_NAME)|INIT_CWD|NODE|COLOR|COREPACK_ROOT)$/
/** npm repeats its files' settings among the user's own variables. These say the same in either case. */
const HOW_TO_REACH_REGISTRIES = /^npm_config_(\w*(registry|mirror|proxy)|disturl|cafile)$/
const FROM_A_DESKTOP =
  /^(CHROME_DESKTOP|ELECTRON_(RUN_AS_NODE|NO_ASAR|NO_ATTACH_CONSOLE)|ORIGINAL_XDG_CURRENT_DESKTOP|DESKTOP_STARTUP_ID|XDG_ACTIVATION_TOKEN|GIO_LAUNCHED_DESKTOP_FILE(_PID)?|__CFBundleIdentifier)$/

/** In place, since the login shell that is asked for its PATH inherits it too. */
export function forgetLaunch(env: Environment): void {
  if (env.npm_lifecycle_event !== undefined) forgetScript(env)
  // Electron poses as another desktop, and Chromium marks a missing bus.
  if (env.ORIGINAL_XDG_CURRENT_DESKTOP) env.XDG_CURRENT_DESKTOP = env.ORIGINAL_XDG_CURRENT_DESKTOP
  if (env.XDG_CURRENT_DESKTOP === 'undefined') delete env.XDG_CURRENT_DESKTOP
  if (process.versions.electron && env.DBUS_SESSION_BUS_ADDRESS === 'disabled:') delete env.DBUS_SESSION_BUS_ADDRESS
  for (const name of Object.keys(env)) if (FROM_A_DESKTOP.test(name)) delete env[name]
}

/** Undoes `npm start`, `npx` and their like. */
function forgetScript(env: Environment): void {
  for (const [name, value] of Object.entries(env)) {
    if (FROM_A_SCRIPT.test(name) && !(value && HOW_TO_REACH_REGISTRIES.test(name))) delete env[name]
  }
  // npm's own default.
  if (/^vi$|notepad\.exe$/.test(env.EDITOR ?? '')) delete env.EDITOR
  const folders = env.PATH?.split(delimiter) ?? []
  const lastAdded = folders.findLastIndex((folder) => folder.endsWith('node-gyp-bin'))
  const isAdded = (folder: string, index: number): boolean =>
    index <= lastAdded && /(node_modules[\\/]\.bin|node-gyp-bin)$/.test(folder)
  if (lastAdded >= 0) env.PATH = folders.filter((folder, index) => !isAdded(folder, index)).join(delimiter)
}
