// The files that a sandbox is laid out from: this machine's, or for the length of `onDisk`, another's.
import * as fs from 'node:fs'
import { realLocationOf as realLocationHere } from '#sdk/node'

export type DiskStats = Pick<
  fs.Stats,
  | 'mode'
  | 'size'
  | 'nlink'
  | 'ino'
  | 'ctimeMs'
  | 'birthtimeMs'
  | 'isFile'
  | 'isDirectory'
  | 'isSymbolicLink'
  | 'isSocket'
>
export type DiskEntry = Pick<fs.Dirent, 'name' | 'isDirectory' | 'isSymbolicLink'>

/** `stat` and `lstat` give nothing for a path that is missing. Otherwise each fails as Node's own does. */
export interface Disk {
  exists(path: string): boolean
  stat(path: string): DiskStats | undefined
  lstat(path: string): DiskStats | undefined
  list(folder: string): DiskEntry[]
  read(file: string): Buffer
  readLink(path: string): string
  realLocationOf(path: string): string
  /** With the folders around it. */
  makeFolder(path: string, mode?: number): void
  /** It must not exist yet. */
  makeFile(path: string, bytes: Buffer, mode?: number): void
  makeLink(path: string, target: string): void
  rename(from: string, to: string): void
  unlink(path: string): void
  touch(path: string): void
}

const LOCAL: Disk = {
  exists: (path) => fs.existsSync(path),
  stat: (path) => fs.statSync(path, { throwIfNoEntry: false }),
  lstat: (path) => fs.lstatSync(path, { throwIfNoEntry: false }),
  list: (folder) => fs.readdirSync(folder, { withFileTypes: true }),
  read: (file) => fs.readFileSync(file),
  readLink: (path) => fs.readlinkSync(path),
  realLocationOf: realLocationHere,
  makeFolder: (path, mode) => void fs.mkdirSync(path, { recursive: true, mode }),
  makeFile: (path, bytes, mode) => fs.writeFileSync(path, bytes, { flag: 'wx', mode }),
  makeLink: (path, target) => fs.symlinkSync(target, path),
  rename: (from, to) => fs.renameSync(from, to),
  unlink: (path) => fs.unlinkSync(path),
  touch: (path) => fs.utimesSync(path, new Date(), new Date()),
}

export let disk = LOCAL

/** The work must not wait for anything. */
export function onDisk<Result>(other: Disk, work: () => Result): Result {
  const before = disk
  disk = other
  try {
    return work()
  } finally {
    disk = before
  }
}

export function realLocationOf(path: string): string {
  return disk.realLocationOf(path)
}
