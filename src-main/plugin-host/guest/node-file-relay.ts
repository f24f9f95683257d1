// Turns the functions of `node:fs` to the kernel for a path in a workspace. Streams are built on them, and so follow.
import { EventEmitter } from 'node:events'
import fs from 'node:fs'
import { join } from 'node:path'
import { orUndefined } from '#sdk/shared/or-undefined'
import { handleOf, isOpenHere, open, openFiles } from './node-open-files.ts'
import { absolute, isInWorkspace } from './node-places.ts'
import { workspaceFiles } from './node-workspace-files.ts'

type Work = (...args: unknown[]) => unknown

const POLL_MS = 1000
const WITH_TWO_PATHS = ['rename', 'copyFile', 'cp', 'link']
const ON_PATHS = { ...workspaceFiles, open } as unknown as Record<string, Work | undefined>
const ON_DESCRIPTORS = openFiles as unknown as Record<string, Work | undefined>

/** The arguments with absolute paths, and what to do with them if that is not Node's own work. */
function route(name: string, given: unknown[]): { args: unknown[]; work?: Work } {
  if (isOpenHere(given[0])) return { args: given, work: ON_DESCRIPTORS[name] }
  const paths = given.slice(0, WITH_TWO_PATHS.includes(name) ? 2 : 1).map(absolute)
  if (!ON_PATHS[name] || paths.includes(undefined)) return { args: given }
  const args = [...paths, ...given.slice(paths.length)]
  const inside = paths.filter((path) => isInWorkspace(path!))
  if (inside.length === 0) return { args }
  return { args, work: name === 'rename' && inside.length === 1 ? move : ON_PATHS[name] }
}

function move(from: unknown, to: unknown): void {
  workspaceFiles.cp(from as string, to as string, { recursive: true })
  fs.rmSync(from as string, { recursive: true })
}

function replace(holder: object, key: string, name: string, relayed: (work: Work, args: unknown[]) => unknown): void {
  const original = Reflect.get(holder, key) as (Work & { native?: Work }) | undefined
  if (!original) return
  const replacement = (...given: unknown[]): unknown => {
    const { args, work } = route(name, given)
    return work ? relayed(work, args) : original(...args)
  }
  // `promisify` looks for symbols of Node's own.
  for (const symbol of Object.getOwnPropertySymbols(original))
    Reflect.set(replacement, symbol, Reflect.get(original, symbol))
  Reflect.set(holder, key, Object.assign(replacement, original.native && { native: replacement }))
}

function withCallback(name: string, work: Work, args: unknown[]): void {
  const callback = (typeof args.at(-1) === 'function' ? args.pop() : () => {}) as Work
  setImmediate(() => {
    let value: unknown
    try {
      value = work(...args)
    } catch (error) {
      return void callback(error)
    }
    callback(null, value, ...(/^(read|writev?)$/.test(name) ? [args[1]] : []))
  })
}

/** The time of change of a file, or of each entry of a folder. */
function versionsOf(path: string): Map<string, number | undefined> {
  const timeOf = (file: string): number | undefined => orUndefined(() => fs.statSync(file).ctimeMs)
  const names = orUndefined(() => fs.readdirSync(path))
  return new Map(
    names ? names.map((name) => [name, timeOf(join(path, name))]) : [[path.split('/').at(-1)!, timeOf(path)]],
  )
}

function poll(path: string, listener: unknown): object {
  workspaceFiles.access(path)
  const watcher = new EventEmitter()
  if (typeof listener === 'function') watcher.on('change', listener as Work)
  let known = versionsOf(path)
  const timer = setInterval(() => {
    const [before, now] = [known, (known = versionsOf(path))]
    for (const name of new Set([...before.keys(), ...now.keys()]))
      if (before.get(name) !== now.get(name))
        watcher.emit('change', before.get(name) && now.get(name) ? 'change' : 'rename', name)
  }, POLL_MS)
  return Object.assign(watcher, { close: () => clearInterval(timer), ref: () => watcher, unref: () => watcher })
}

export function relayFiles(): void {
  const { existsSync, watch } = fs
  for (const name of new Set([...Object.keys(ON_PATHS), ...Object.keys(ON_DESCRIPTORS)])) {
    replace(fs, `${name}Sync`, name, (work, args) => work(...args))
    replace(fs, name, name, (work, args) => withCallback(name, work, args))
    replace(fs.promises, name, name, async (work, args) =>
      name === 'open' ? handleOf(work(...args) as number) : work(...args),
    )
  }
  Object.assign(fs, {
    existsSync(given: fs.PathLike): boolean {
      const path = absolute(given)
      return path && isInWorkspace(path)
        ? orUndefined(() => workspaceFiles.stat(path)) !== undefined
        : existsSync(path ?? given)
    },
    watch(given: fs.PathLike, ...rest: unknown[]): unknown {
      const path = absolute(given)
      return path && isInWorkspace(path) ? poll(path, rest.at(-1)) : Reflect.apply(watch, fs, [path ?? given, ...rest])
    },
  })
}
