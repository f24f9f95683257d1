// Where a program of this machine is. Windows would look in the current folder first, which may be a stranger's project.
import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process'
import { accessSync, constants, lstatSync, statSync } from 'node:fs'
import { delimiter, isAbsolute } from 'node:path'
import { spawn as spawnBatchFile } from 'cross-spawn'
import type { Environment } from '../host.ts'
import { join, resolve } from './paths.ts'

const WINDOWS = process.platform === 'win32'
/** What Windows can start, in the order that it tries them. */
const ENDINGS = ['.com', '.exe', '.bat', '.cmd']

/** On Windows the case of a variable's name does not count, and `PATH` is usually spelled `Path`. */
export function variableIn(env: Environment, name: string): string | undefined {
  if (!WINDOWS) return env[name]
  return Object.entries(env).findLast(([key]) => key.toUpperCase() === name.toUpperCase())?.[1]
}

/** A file of Windows' own, such as `WindowsPowerShell\v1.0\powershell.exe`. */
export function inSystem32(env: Environment, file: string): string {
  return join(variableIn(env, 'SystemRoot') ?? String.raw`C:\Windows`, 'System32', file)
}

/** A bare name is looked for in the absolute folders of `PATH` alone. A path starts at `cwd`. */
export function findProgram(name: string, env: Environment, cwd = process.cwd()): string | undefined {
  const folders = (variableIn(env, 'PATH') ?? '')
    .split(delimiter)
    .map((folder) => (WINDOWS ? folder.replaceAll('"', '') : folder))
    .filter((folder) => isAbsolute(folder))
  const isPath = (WINDOWS ? /[\\/:]/ : /\//).test(name)
  const endings = !WINDOWS || ENDINGS.some((ending) => name.toLowerCase().endsWith(ending)) ? [''] : ENDINGS
  return (isPath ? [resolve(cwd, name)] : folders.map((folder) => join(folder, name)))
    .flatMap((path) => endings.map((ending) => path + ending))
    .find(canRun)
}

function canRun(path: string): boolean {
  try {
    // A program from the Microsoft Store is a link that cannot be followed.
    if (WINDOWS) return !lstatSync(path).isDirectory()
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

/** Starts a program that has been found, with no window of its own. */
export function startProgram([path = '', ...args]: string[], given: SpawnOptions): ChildProcess {
  const options = { windowsHide: true, ...given }
  if (!WINDOWS || !/\.(cmd|bat)$/i.test(path)) return spawn(path, args, options)
  // The shims that npm writes call a bare `node`, for which cmd.exe would try the current folder first.
  return spawnBatchFile(path, args, { ...options, env: { ...options.env, NoDefaultCurrentDirectoryInExePath: '1' } })
}

/** PowerShell 7, also where its installer was told to leave `PATH` alone. */
export function findPowerShell7(env: Environment): string | undefined {
  const installed = join(variableIn(env, 'ProgramFiles') ?? String.raw`C:\Program Files`, 'PowerShell', '7', 'pwsh.exe')
  return findProgram('pwsh.exe', env) ?? findProgram(installed, env)
}

/** Version 5.1, which every Windows has. */
export function windowsPowerShell(env: Environment): string {
  return inSystem32(env, String.raw`WindowsPowerShell\v1.0\powershell.exe`)
}
