import { randomUUID } from 'node:crypto'
import { constants, type Stats } from 'node:fs'
import { access, mkdir, open, readFile, rename, rm, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { codeOf } from '#sdk'

/** Gives a real path new content. A failure leaves the old content. */
export async function replaceFile(path: string, bytes: Uint8Array): Promise<void> {
  const existing = await stat(path).catch(() => undefined)
  if (!existing) {
    await mkdir(dirname(path), { recursive: true })
    return swapIn(path, bytes)
  }
  // Renaming over a file would ignore that it is read-only, and would part it from its hard links.
  await access(path, constants.W_OK)
  if (existing.nlink > 1) return overwrite(path, bytes)
  try {
    await swapIn(path, bytes, existing)
  } catch (error) {
    // The folder is read-only, the file has another owner, or it is a mount point.
    if (!['EACCES', 'EPERM', 'EBUSY'].includes(codeOf(error) ?? '')) throw error
    await overwrite(path, bytes)
  }
}

async function swapIn(path: string, bytes: Uint8Array, like?: Stats): Promise<void> {
  const draft = join(dirname(path), `.${randomUUID()}.tmp`)
  const file = await open(draft, 'wx', like?.mode)
  try {
    try {
      await file.writeFile(bytes)
      if (like) {
        await file.chown(like.uid, like.gid)
        await file.chmod(like.mode)
      }
      await file.sync()
    } finally {
      await file.close()
    }
    await rename(draft, path)
  } catch (error) {
    await rm(draft, { force: true })
    throw error
  }
}

async function overwrite(path: string, bytes: Uint8Array): Promise<void> {
  const before = await readFile(path)
  try {
    await writeInPlace(path, bytes)
  } catch (error) {
    await writeInPlace(path, before)
    throw error
  }
}

/** Truncates last, so that the old content's space is still there if the disk turns out to be full. */
async function writeInPlace(path: string, bytes: Uint8Array): Promise<void> {
  const file = await open(path, 'r+')
  try {
    await file.writeFile(bytes)
    await file.truncate(bytes.length)
    await file.sync()
  } finally {
    await file.close()
  }
}
