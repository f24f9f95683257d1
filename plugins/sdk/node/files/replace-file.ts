import { randomUUID } from 'node:crypto'
import { dirname } from 'node:path'
import { codeOf } from '../../errors.ts'
import { LINK_LOST } from '../../workspace.ts'
import { join } from '../paths.ts'
import type { Ownership, Volume } from './volume.ts'

/** Each makes the folder that it lies in a Python environment. */
export const ENVIRONMENT_MARKS = ['pyvenv.cfg', 'conda-meta']

/** Gives a real path new content. A failure leaves the old content. */
export async function replaceFile(volume: Volume, path: string, bytes: Uint8Array): Promise<void> {
  const existing = await volume.stat(path)
  if (!existing) {
    await volume.makeFolders(dirname(path))
    return swapIn(volume, path, bytes)
  }
  // Renaming over a file would ignore that it is read-only, and would part it from its hard links.
  await volume.requireWritable(path)
  if (existing.links > 1 && !(await isInstalled(volume, path))) return overwrite(volume, path, bytes)
  try {
    await swapIn(volume, path, bytes, existing)
  } catch (error) {
    // The folder is read-only, the file has another owner, or it is a mount point.
    if (!['EACCES', 'EPERM', 'EBUSY'].includes(codeOf(error) ?? '')) throw error
    await overwrite(volume, path, bytes)
  }
}

/** Its other names are then in the user's package cache and in their other projects, which the edit is not meant for. */
async function isInstalled(volume: Volume, path: string): Promise<boolean> {
  const folder = dirname(path)
  if (folder === path) return false
  if (/[\\/](node_modules|site-packages)$/.test(folder)) return true
  const marks = await Promise.all(ENVIRONMENT_MARKS.map((name) => volume.stat(join(folder, name))))
  return marks.some(Boolean) || isInstalled(volume, folder)
}

async function swapIn(volume: Volume, path: string, bytes: Uint8Array, like?: Ownership): Promise<void> {
  const draft = join(dirname(path), `.${randomUUID()}.tmp`)
  try {
    await volume.create(draft, bytes, like && { ...like, path })
    await volume.rename(draft, path)
  } catch (error) {
    await volume.remove(draft).catch(() => undefined)
    throw error
  }
}

async function overwrite(volume: Volume, path: string, bytes: Uint8Array): Promise<void> {
  const before = await volume.read(path)
  try {
    await volume.writeInPlace(path, bytes)
  } catch (error) {
    if (codeOf(error) !== LINK_LOST) await volume.writeInPlace(path, before)
    throw error
  }
}
