import { copyFile, mkdir, readdir, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { extract, type ReadEntry } from 'tar'
import { messageOf, UsageError } from '#sdk'
import type { Budget } from './budget.ts'
import { isSource } from './source-files.ts'

const PLAIN_FILES = ['File', 'OldFile', 'ContiguousFile']

/** Unpacks plain files only, so that no link can lead out of the folder. */
export async function unpack(archive: Buffer, folder: string, budget: Budget, strip: number): Promise<void> {
  await mkdir(folder, { recursive: true })
  function filter(_path: string, entry: ReadEntry): boolean {
    if (!PLAIN_FILES.includes(entry.type)) return false
    budget.addFile(entry.size)
    entry.mode = 0o600 | ((entry.mode ?? 0) & 0o100)
    return true
  }
  try {
    await extract({ input: archive, cwd: folder, strip, strict: true, preserveOwner: false, filter })
  } catch (error) {
    throw error instanceof UsageError ? error : new UsageError(`It is not a sound tarball (${messageOf(error)}).`)
  }
}

/** Links are left out, for the same reason. */
export async function copyFolder(from: string, to: string, budget: Budget, signal: AbortSignal): Promise<void> {
  await mkdir(to, { recursive: true })
  for (const entry of await readdir(from, { withFileTypes: true })) {
    signal.throwIfAborted()
    if (!isSource(entry.name)) continue
    const [source, target] = [join(from, entry.name), join(to, entry.name)]
    if (entry.isDirectory()) await copyFolder(source, target, budget, signal)
    else if (entry.isFile()) {
      budget.addFile((await stat(source)).size)
      await copyFile(source, target)
    }
  }
}
