import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { realpathSync, statSync } from 'node:fs'
import { createRequire } from 'node:module'
import { resolve } from 'node:path'
import { codeOf, UsageError } from '#sdk'
import { note, onStopSignal } from '#sdk/front-end'
import { shipped } from '../kernel/places.ts'
import { adviceOnSandbox } from './chromium-sandbox.ts'
import { EXIT, type ExitCode } from './exit-codes.ts'

/** Opens the desktop app or, where that cannot be, serves the same workbench to a browser. */
export async function open(argument: string | undefined): Promise<ExitCode | void> {
  const folder = argument === undefined ? undefined : resolve(argument)
  if (folder && !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`"${argument}" is neither a folder nor a command. See bridle --help.`)
  }
  const obstacle = await runDesktop(folder && realpathSync(folder))
  if (!obstacle) return EXIT.done
  note(`${obstacle} Serving the workbench to a browser instead.`)
  await (await import('./serve.ts')).serve({ folder })
}

/** Resolves when the app has quit, or with the reason why it could not run. */
async function runDesktop(folder: string | undefined): Promise<string | undefined> {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env
  if (process.platform === 'linux' && !DISPLAY && !WAYLAND_DISPLAY) return 'There is no display for a window.'

  let command: string[]
  try {
    command = desktopCommand()
  } catch (error) {
    return codeOf(error) === 'MODULE_NOT_FOUND'
      ? 'The npm package has no desktop app; the installers do.'
      : 'Electron could not be fetched (behind a firewall, set ELECTRON_MIRROR).'
  }

  const [electron = '', ...args] = [...command, ...(folder ? [`--folder=${folder}`] : [])]
  // Chromium refuses to start its sandbox as root.
  if (process.getuid?.() === 0) args.push('--no-sandbox')
  const app = spawn(electron, args, { stdio: 'inherit', env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined } })
  onStopSignal(() => app.kill())
  const [code] = await once(app, 'exit').catch(() => [1])
  if (code === 0 || app.killed) return undefined
  const advice = args.includes('--no-sandbox') ? undefined : adviceOnSandbox(electron)
  if (advice) note(advice)
  return 'The desktop app could not run; its messages are above.'
}

function desktopCommand(): string[] {
  // The packaged command is the app's own binary, in Node mode.
  if (process.versions.electron) return [process.execPath]
  // Outside Electron, the package gives the path of its binary, and fetches that on first use.
  return [createRequire(shipped('package.json'))('electron') as string, shipped('.')]
}
