import { copyFile, mkdir, readdir, stat, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { unzipSync } from 'fflate'
import { extract, type ReadEntry } from 'tar'
import { messageOf, UsageError } from '#sdk'
import { isWithin } from '#sdk/node'
import type { Budget } from './budget.ts'
import { isSource } from './source-files.ts'

const PLAIN_FILES = ['File', 'OldFile', 'ContiguousFile']

/** Unpacks plain files only, so that no link can lead out of the folder. */
export async function unpack(archive: Buffer, folder: string, budget: Budget, strip: number): Promise<void> {
  await mkdir(folder, { recursive: true })
  function filter(path: string, entry: ReadEntry): boolean {
    if (entry.type === 'SymbolicLink') budget.links.push(path)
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

function isZip(archive: Buffer): boolean {
  return archive.toString('latin1', 0, 4) === 'PK\x03\x04'
}

/** What starts with `#!` becomes executable, since a zip's modes are not read. */
async function unzip(archive: Buffer, folder: string, budget: Budget): Promise<void> {
  const files = unzipSync(archive, {
    filter({ name, size, originalSize }) {
      if (/[\\/]$|^__MACOSX\//.test(name)) return false
      if (!isWithin(folder, join(folder, name))) throw new UsageError(`The archive's ${name} is outside its folder.`)
      budget.addFile(Math.max(size, originalSize))
      return true
    },
  })
  await mkdir(folder, { recursive: true })
  for (const [name, bytes] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true })
    const isScript = String.fromCodePoint(...bytes.subarray(0, 2)) === '#!'
    await writeFile(join(folder, name), bytes, { mode: isScript ? 0o700 : 0o600 })
  }
}

/** npm's tarballs wrap the package in one folder. One made by hand may not. */
export async function unpackAny(archive: Buffer, folder: string, budget: Budget): Promise<string> {
  await (isZip(archive) ? unzip(archive, folder, budget) : unpack(archive, folder, budget, 0))
  const entries = (await readdir(folder, { withFileTypes: true })).filter(({ name }) => !name.startsWith('._'))
  const isWrapped = entries.length === 1 && entries[0]!.isDirectory() && !entries[0]!.name.startsWith('.')
  return isWrapped ? join(folder, entries[0]!.name) : folder
}

/** Links are left out, since one may lead anywhere. */
export async function copyFolder(
  from: string,
  to: string,
  budget: Budget,
  signal: AbortSignal,
  within = '',
): Promise<void> {
  await mkdir(to, { recursive: true })
  for (const entry of await readdir(from, { withFileTypes: true })) {
    signal.throwIfAborted()
    if (!isSource(entry.name)) continue
    const [source, target] = [join(from, entry.name), join(to, entry.name)]
    if (entry.isDirectory()) await copyFolder(source, target, budget, signal, `${within}${entry.name}/`)
    else if (entry.isSymbolicLink()) budget.links.push(within + entry.name)
    else if (entry.isFile()) {
      budget.addFile((await stat(source)).size)
      await copyFile(source, target)
    }
  }
}
