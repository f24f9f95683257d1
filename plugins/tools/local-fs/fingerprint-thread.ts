import { createHash } from 'node:crypto'
import { lstatSync } from 'node:fs'
import { sep } from 'node:path'
import { parentPort } from 'node:worker_threads'
import { FolderNames } from './folder-names.ts'

export interface Job {
  folders: string[]
  /** The index of the next folder that no thread has taken. */
  next: Int32Array
}

export type Share = [folder: string, fingerprint: string][]

const FIELDS = 5

const folderNames = new FolderNames()

/** Of all that `inspect` reads. */
function fingerprintOf(folder: string): string {
  const names = folderNames.of(folder)
  const fields = new Float64Array(names.length * FIELDS)
  for (const [index, name] of names.entries()) {
    const { ino, size, mode, mtimeMs, ctimeMs } = lstatSync(folder + sep + name)
    fields.set([ino, size, mode, mtimeMs, ctimeMs], index * FIELDS)
  }
  return createHash('sha256').update(names.join('/')).update(fields).digest('base64')
}

parentPort!.on('message', ({ folders, next }: Job) => {
  const share: Share = []
  for (let folder; (folder = folders[Atomics.add(next, 0, 1)]) !== undefined;) {
    try {
      share.push([folder, fingerprintOf(folder)])
    } catch {
      // It is gone, closed or changing, and gets none.
    }
  }
  parentPort!.postMessage(share)
})
