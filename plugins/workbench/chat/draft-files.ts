// Where a draft's attachments are saved: each under a key of its own, and their list apart from the text, so that a
// keystroke neither writes a file again nor takes away one that another window has just added.
import { uploadedBytes } from '#sdk'
import type { UiState } from '#sdk/ui'
import type { DraftFile } from './attachments.ts'

export interface FileRef {
  id: string
  name?: string
}

/** A removed file stays listed, or a window that still has it could not tell it from one that it has added itself. */
export interface ListedFile extends FileRef {
  removed: boolean
  /** How often it was removed or put back. Of two windows' entries, the higher counts. */
  changes: number
}

const MAX_REMOVED = 30

export function refOf({ id, name }: FileRef): FileRef {
  return { id, name }
}

export function presentIn(list: readonly ListedFile[]): ListedFile[] {
  return list.filter(({ removed }) => !removed)
}

/** The list once exactly these files are attached. */
export function relisted(list: readonly ListedFile[], files: readonly FileRef[]): ListedFile[] {
  const mark = (entry: ListedFile, removed: boolean): ListedFile =>
    entry.removed === removed ? entry : { ...entry, removed, changes: entry.changes + 1 }
  const present = files.map((file) =>
    mark(list.find(({ id }) => id === file.id) ?? { ...refOf(file), removed: false, changes: 0 }, false),
  )
  const others = list.filter(({ id }) => !files.some((file) => file.id === id))
  return [...present, ...others.map((entry) => mark(entry, true))].slice(0, files.length + MAX_REMOVED)
}

export function merged(theirs: readonly ListedFile[], mine: readonly ListedFile[]): ListedFile[] {
  const entries = new Map(theirs.map((entry) => [entry.id, entry]))
  for (const entry of mine) if (entry.changes > (entries.get(entry.id)?.changes ?? -1)) entries.set(entry.id, entry)
  return [...entries.values()]
}

/** The content of one draft's files. */
export class FileContents {
  private readonly stored = new Map<string, DraftFile>()

  constructor(
    private readonly memory: UiState,
    private readonly key: string,
  ) {}

  /** Leaves out what is not stored. */
  async read(refs: readonly FileRef[]): Promise<DraftFile[]> {
    const reading = refs.map(async ({ id }) => this.stored.get(id) ?? this.memory.get<DraftFile>(`${this.key}:${id}`))
    const files = (await Promise.all(reading)).filter((file) => file !== undefined)
    for (const file of files) this.stored.set(file.id, file)
    return files
  }

  /** The small ones first, since the app may be closed before a large one is through. */
  add(files: readonly DraftFile[]): void {
    const added = files.filter(({ id }) => !this.stored.has(id))
    for (const file of added.toSorted((a, b) => uploadedBytes(a) - uploadedBytes(b))) {
      this.stored.set(file.id, file)
      this.memory.set(`${this.key}:${file.id}`, file)
    }
  }

  remove(refs: readonly FileRef[]): void {
    this.release(refs)
    for (const { id } of refs) this.memory.set(`${this.key}:${id}`, null)
  }

  /** For files that another window took away. It may be sending them, and removes them itself. */
  release(refs: readonly FileRef[]): void {
    for (const { id } of refs) this.stored.delete(id)
  }
}
