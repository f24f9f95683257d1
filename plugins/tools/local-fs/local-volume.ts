import { execFile } from 'node:child_process'
import {
  type BigIntStats,
  constants,
  type Dirent,
  lstatSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
} from 'node:fs'
import * as disk from 'node:fs/promises'
import { codeOf, type FsStat } from '#sdk'
import type { Volume } from '#sdk/node/files/index'
import { orUndefined } from '#sdk/shared'

const CHUNK_BYTES = 64 * 1024

/** Where it is synchronous, asking the system is quicker than the trip to the thread pool and back. */
export function localVolume(userHome: string): Volume {
  return {
    userHome: async () => userHome,
    // A start looks for a hundred files that are seldom there, and an error costs more than the question.
    realPath: async (path) => statSync(path, { throwIfNoEntry: false }) && realpathSync.native(path),
    linkAt: async (path) =>
      orUndefined(() =>
        lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined,
      ),
    async stat(path) {
      try {
        const stats = statSync(path, { bigint: true, throwIfNoEntry: false })
        if (!stats) return undefined
        return {
          version: `${stats.ino}:${stats.size}:${stats.mtimeNs}`,
          type: typeOf(stats),
          size: Number(stats.size),
          mode: Number(stats.mode),
          uid: Number(stats.uid),
          gid: Number(stats.gid),
          links: Number(stats.nlink),
        }
      } catch (error) {
        if (codeOf(error) === 'ENOTDIR') return undefined
        throw error
      }
    },
    read: async (path, signal, size = 0) =>
      size > 0 && size <= CHUNK_BYTES ? readFileSync(path) : disk.readFile(path, { signal }),
    async *pieces(path, size, first) {
      if (size > 0 && size <= CHUNK_BYTES) return yield readFileSync(path)
      const file = await disk.open(path)
      try {
        const buffer = Buffer.allocUnsafe(Math.min(Math.max(size, CHUNK_BYTES), first))
        for (let length = buffer.length; ; length = CHUNK_BYTES) {
          const { bytesRead } = await file.read(buffer, 0, length)
          if (bytesRead === 0) return
          yield buffer.subarray(0, bytesRead)
        }
      } finally {
        await file.close()
      }
    },
    requireWritable: (path) => disk.access(path, constants.W_OK),
    create: (path, bytes, like) =>
      writeDurably(disk.open(path, 'wx', like?.mode), async (file) => {
        if (like) await copyAttributes(like.path, path)
        await file.writeFile(bytes)
        if (!like) return
        await file.truncate(bytes.length)
        await file.chown(like.uid, like.gid)
        await file.chmod(like.mode)
      }),
    writeInPlace: (path, bytes) =>
      writeDurably(disk.open(path, 'r+'), async (file) => {
        await file.writeFile(bytes)
        await file.truncate(bytes.length)
      }),
    makeFolders: async (path) => void (await disk.mkdir(path, { recursive: true })),
    rename: (from, to) => disk.rename(from, to),
    remove: (path) => disk.rm(path, { recursive: true }),
  }
}

/** Node has no call for it. macOS copies the content too. A file system or a `cp` that knows no attributes refuses. */
async function copyAttributes(from: string, to: string): Promise<void> {
  if (process.platform === 'win32') return
  const flags = process.platform === 'darwin' ? ['-p'] : ['--attributes-only', '--preserve=mode,xattr']
  await new Promise((resolve) => execFile('/bin/cp', [...flags, '--', from, to], { env: {} }, resolve))
}

async function writeDurably(
  opening: Promise<disk.FileHandle>,
  write: (file: disk.FileHandle) => Promise<void>,
): Promise<void> {
  const file = await opening
  try {
    await write(file)
    await file.sync()
  } finally {
    await file.close()
  }
}

export function typeOf(entry: Pick<Dirent | BigIntStats, 'isFile' | 'isDirectory'>): FsStat['type'] {
  if (entry.isFile()) return 'file'
  return entry.isDirectory() ? 'directory' : 'other'
}
