// What a guest's `node:fs` needs for a workspace, which its process does not see. Bytes cross as base64.
import { existsSync } from 'node:fs'
import * as fs from 'node:fs/promises'
import { basename, dirname, isAbsolute } from 'node:path'
import { z } from 'zod'
import type { BridgeMethods } from '#sdk'
import { realLocationOf } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { type Access, checked } from './access.ts'
import { checkSize, denied, type FileAccess, type FileUse } from './file-access.ts'
import { claimedMethods, Path } from './file-methods.ts'

const Absolute = Path.refine(isAbsolute)
const Flag = z.enum(['w', 'wx', 'a', 'ax'])

function methodsFor(files: FileAccess): BridgeMethods {
  async function real(use: FileUse, path: string): Promise<string> {
    const found = realLocationOf(path)
    await files.permit(use, found, path)
    return found
  }

  /** An entry itself, not what it links to. */
  async function entry(use: FileUse, path: string): Promise<string> {
    const own = join(realLocationOf(dirname(path)), basename(path))
    await files.permit(use, own, path)
    return own
  }

  /** A pipe or a device would hold up the kernel. */
  async function plain(use: FileUse, path: string): Promise<string> {
    const file = await real(use, path)
    const stat = await fs.stat(file).catch(() => undefined)
    if (stat && !stat.isFile() && !stat.isDirectory()) throw denied(`${path} is not a plain file.`)
    if (use === 'read') checkSize(stat?.size ?? 0, path)
    return file
  }

  /** Judges all that a folder holds, and where each entry would end up. */
  async function permitTree(folder: string, movedTo?: string): Promise<void> {
    if (!(await fs.lstat(folder)).isDirectory()) return
    for (const name of await fs.readdir(folder)) {
      const to = movedTo && join(movedTo, name)
      for (const path of [join(folder, name), to ?? []].flat()) await files.permit('write', path, path)
      await permitTree(join(folder, name), to)
    }
  }

  return {
    stat: checked([Absolute], async (path) => fs.stat(await real('look', path))),
    lstat: checked([Absolute], async (path) => fs.lstat(await entry('look', path))),
    realpath: checked([Absolute], async (path) => fs.realpath(await real('look', path))),
    readlink: checked([Absolute], async (path) => fs.readlink(await entry('look', path))),
    readdir: checked([Absolute], async (path) => {
      const entries = await fs.readdir(await real('look', path), { withFileTypes: true })
      return entries.map((each) => [
        each.name,
        each.isFile() ? 'file' : each.isDirectory() ? 'folder' : each.isSymbolicLink() ? 'link' : 'other',
      ])
    }),
    read: checked([Absolute], async (path) => {
      const file = await plain('read', path)
      const content = await fs.readFile(file, 'base64')
      await files.observe(file)
      return content
    }),
    write: checked([Absolute, z.string(), Flag, z.int().nullable()], async (path, content, flag, mode) => {
      const [file, bytes] = [await plain('write', path), Buffer.from(content, 'base64')]
      checkSize(bytes.length, path)
      await files.change(file, () => fs.writeFile(file, bytes, { flag, mode: (mode ?? 0o666) & 0o777 }))
      await files.observe(file)
    }),
    mkdir: checked([Absolute, z.boolean()], async (path, recursive) => {
      if (recursive && existsSync(await real('look', path))) return undefined
      const folder = await real('write', path)
      return files.change(folder, () => fs.mkdir(folder, { recursive }))
    }),
    chmod: checked([Absolute, z.int()], async (path, mode) => {
      const file = await real('write', path)
      await files.change(file, () => fs.chmod(file, mode & 0o777))
    }),
    remove: checked([Absolute, z.enum(['file', 'folder', 'tree'])], async (path, kind) => {
      const own = await entry('write', path)
      if (kind === 'tree') await permitTree(own)
      await files.change(own, () =>
        kind === 'file' ? fs.unlink(own) : kind === 'folder' ? fs.rmdir(own) : fs.rm(own, { recursive: true }),
      )
    }),
    rename: checked([Absolute, Absolute], async (from, to) => {
      const [source, destination] = [await entry('write', from), await entry('write', to)]
      await permitTree(source, destination)
      await files.change(source, () => fs.rename(source, destination), destination)
      await files.observe(destination)
    }),
  }
}

export function nodeFileMethods(access: Access): BridgeMethods {
  return claimedMethods('node', access, methodsFor)
}
