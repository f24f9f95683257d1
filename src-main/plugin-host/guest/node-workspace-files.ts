// The synchronous functions of `node:fs`, for a workspace. Paths are absolute. The other forms are made of these.
import fs from 'node:fs'
import { randomBytes } from 'node:crypto'
import { join, relative } from 'node:path'
import { codeOf, messageOf } from '#sdk/errors'
import { acting } from './acting.ts'
import { kernel } from './kernel.ts'

export interface Options {
  encoding?: BufferEncoding | null
  flag?: string
  mode?: number
  recursive?: boolean
  force?: boolean
  withFileTypes?: boolean
  throwIfNoEntry?: boolean
}
type Given = Options | BufferEncoding | null | undefined

const { constants } = fs
const ENTRY_TYPES: Record<string, number> = { other: 0, file: 1, folder: 2, link: 3 }
const TIMES = ['atime', 'mtime', 'ctime', 'birthtime']

export function optionsOf(given: Given): Options {
  return typeof given === 'string' ? { encoding: given } : (given ?? {})
}

function ask(method: string, path: string, ...args: unknown[]): unknown {
  try {
    return kernel.ask(`node.${method}`, acting.current(), path, ...args)
  } catch (error) {
    const refused = codeOf(error) === 'NOT_GRANTED'
    // Many plugins take any error for a missing file, and go on without a word.
    if (refused) console.warn(messageOf(error))
    throw Object.assign(new Error(messageOf(error)), { code: refused ? 'EACCES' : codeOf(error), path })
  }
}

function statBy(method: string) {
  return (path: string, options?: Options): fs.Stats | undefined => {
    try {
      const numbers = Object.entries(ask(method, path) as object).filter(([, value]) => typeof value === 'number')
      const values = Object.fromEntries(numbers) as Record<string, number>
      const dates = TIMES.map((name) => [name, new Date(values[`${name}Ms`]!)])
      return Object.setPrototypeOf({ ...values, ...Object.fromEntries(dates) }, fs.Stats.prototype) as fs.Stats
    } catch (error) {
      if (options?.throwIfNoEntry === false && codeOf(error) === 'ENOENT') return undefined
      throw error
    }
  }
}

const [stat, lstat] = [statBy('stat'), statBy('lstat')]

function entriesIn(folder: string, recursive?: boolean): fs.Dirent[] {
  return (ask('readdir', folder) as [string, string][]).flatMap(([name, type]) => {
    const entry = Reflect.construct(fs.Dirent, [name, ENTRY_TYPES[type], folder]) as fs.Dirent
    entry.parentPath = folder
    return [entry, ...(recursive && type === 'folder' ? entriesIn(join(folder, name), true) : [])]
  })
}

function readdir(path: string, given?: Given): unknown[] {
  const { withFileTypes, recursive } = optionsOf(given)
  const entries = entriesIn(path, recursive)
  return withFileTypes ? entries : entries.map(({ parentPath, name }) => relative(path, join(parentPath, name)))
}

function opendir(path: string): object {
  const entries = entriesIn(path)
  const readSync = (): fs.Dirent | null => entries.shift() ?? null
  return {
    path,
    readSync,
    read: async () => readSync(),
    closeSync() {},
    async close() {},
    async *[Symbol.asyncIterator]() {
      yield* entries.splice(0)
    },
  }
}

function readFile(path: string, given?: Given): Buffer | string {
  const { encoding } = optionsOf(given)
  const bytes = Buffer.from(ask('read', path) as string, 'base64')
  return encoding ? bytes.toString(encoding) : bytes
}

export function bytesOf(data: string | ArrayBufferView, encoding?: BufferEncoding | null): Buffer {
  return typeof data === 'string'
    ? Buffer.from(data, encoding ?? 'utf8')
    : Buffer.from(data.buffer, data.byteOffset, data.byteLength)
}

function writeFile(path: string, data: string | ArrayBufferView, given?: Given): void {
  const { encoding, flag = 'w', mode } = optionsOf(given)
  ask('write', path, bytesOf(data, encoding).toString('base64'), flag.replaceAll(/[+s]/g, ''), mode)
}

function rm(path: string, { recursive, force }: Options = {}): void {
  if (lstat(path, { throwIfNoEntry: !force })) ask('remove', path, recursive ? 'tree' : 'file')
}

function mkdtemp(prefix: string): string {
  const path = prefix + randomBytes(3).toString('hex')
  ask('mkdir', path, false)
  return path
}

/** One of the two paths may be the process's own, so these go through `fs`. */
function copyFile(from: string, to: string, mode = 0): void {
  fs.writeFileSync(to, fs.readFileSync(from), { flag: mode & constants.COPYFILE_EXCL ? 'wx' : 'w' })
}

function cp(from: string, to: string, options: Options & { filter?(from: string, to: string): boolean } = {}): void {
  if (options.filter?.(from, to) === false) return
  if (!options.recursive || !fs.statSync(from).isDirectory())
    return options.force === false && fs.existsSync(to) ? undefined : copyFile(from, to)
  fs.mkdirSync(to, { recursive: true })
  for (const name of fs.readdirSync(from)) cp(join(from, name), join(to, name), options)
}

export const workspaceFiles = {
  stat,
  lstat,
  readdir,
  opendir,
  readFile,
  writeFile,
  rm,
  mkdtemp,
  copyFile,
  cp,
  // A second name would let a file be changed past the rules for its first.
  link: (from: string, to: string) => copyFile(from, to, constants.COPYFILE_EXCL),
  access: (path: string) => void stat(path),
  realpath: (path: string) => ask('realpath', path),
  readlink: (path: string) => ask('readlink', path),
  appendFile: (path: string, data: string, given?: Given) => writeFile(path, data, { flag: 'a', ...optionsOf(given) }),
  mkdir: (path: string, options?: Options) => ask('mkdir', path, options?.recursive === true),
  chmod: (path: string, mode: number | string) =>
    void ask('chmod', path, typeof mode === 'string' ? Number.parseInt(mode, 8) : mode),
  unlink: (path: string) => void ask('remove', path, 'file'),
  rmdir: (path: string, options?: Options) => void ask('remove', path, options?.recursive ? 'tree' : 'folder'),
  rename: (from: string, to: string) => void ask('rename', from, to),
}
