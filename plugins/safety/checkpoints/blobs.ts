import { createHash } from 'node:crypto'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { promisify } from 'node:util'
import { deflateRaw, deflateRawSync, inflateRaw } from 'node:zlib'
import type { Database, Statement } from 'better-sqlite3'
import { BridleError, type FileState } from '#sdk'
import { blobOf, type Uncovered } from './states.ts'

export type TreeEntry =
  /** Without a `version`, the file is read again next time. */
  (Exclude<FileState, { kind: 'folder' }> & { version?: string }) | { kind: 'folder'; tree: string } | Uncovered

/** One folder of a snapshot. Snapshots share the folders in which they do not differ. */
export type Tree = ReadonlyMap<string, TreeEntry>

/** Below this, compressing takes less time than handing the work to a thread. */
const SMALL_BYTES = 64 * 1024
const FAST = { level: 1 }
const EMPTY: Tree = new Map()
const [deflate, inflate] = [promisify(deflateRaw), promisify(inflateRaw)]

export function pruned(): BridleError {
  return new BridleError('CHECKPOINT_PRUNED', 'This checkpoint was pruned, so its files can no longer be restored.')
}

function hash(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex')
}

/** Contents and trees, each under its SHA-256. */
export class Blobs {
  private readonly trees = new Map<string, Tree>()
  private batch?: { rows: [string, Uint8Array][]; written: Promise<void> }
  private readonly exists: Statement<[string]>
  private readonly select: Statement<[string], Buffer>
  private readonly insert: Statement<[string, Uint8Array]>

  constructor(private readonly db: Database) {
    this.exists = db.prepare('SELECT 1 FROM blobs WHERE id = ?')
    this.select = db.prepare<[string], Buffer>('SELECT bytes FROM blobs WHERE id = ?').pluck()
    this.insert = db.prepare('INSERT OR IGNORE INTO blobs VALUES (?, ?)')
  }

  has(id: string): boolean {
    return this.exists.get(id) !== undefined
  }

  async put(bytes: Uint8Array): Promise<string> {
    const id = hash(bytes)
    if (this.has(id)) return id
    await this.write(id, bytes.length < SMALL_BYTES ? deflateRawSync(bytes, FAST) : await deflate(bytes, FAST))
    return id
  }

  async get(id: string): Promise<Buffer> {
    return inflate(this.stored(id))
  }

  putTree(tree: Tree): string {
    const bytes = Buffer.from(JSON.stringify([...tree]))
    // The prefix keeps it apart from a file with the same bytes, which is stored compressed.
    const id = `tree-${hash(bytes)}`
    this.insert.run(id, bytes)
    this.trees.set(id, tree)
    return id
  }

  tree(id: string | undefined): Tree {
    if (!id) return EMPTY
    if (!this.trees.has(id)) this.trees.set(id, new Map(JSON.parse(this.stored(id).toString())))
    return this.trees.get(id)!
  }

  /** Deletes all but these blobs and what these trees hold. */
  keepOnly(blobs: Iterable<string | undefined>, trees: Iterable<string>): void {
    const kept = new Set(blobs)
    const reached = new Set(trees)
    for (const id of reached) {
      for (const entry of this.tree(id).values()) {
        if (entry.kind === 'folder') reached.add(entry.tree)
        else kept.add(blobOf(entry))
      }
    }
    this.trees.clear()
    const remove = this.db.prepare('DELETE FROM blobs WHERE id = ?')
    for (const id of this.db.prepare<[], string>('SELECT id FROM blobs').pluck().all()) {
      if (!kept.has(id) && !reached.has(id)) remove.run(id)
    }
  }

  /** Blobs that arrive together share a transaction. */
  private write(id: string, bytes: Uint8Array): Promise<void> {
    this.batch ??= {
      rows: [],
      written: nextTurn().then(() => {
        const { rows } = this.batch!
        this.batch = undefined
        this.db.transaction(() => rows.forEach((row) => this.insert.run(...row))).immediate()
      }),
    }
    this.batch.rows.push([id, bytes])
    return this.batch.written
  }

  private stored(id: string): Buffer {
    const bytes = this.select.get(id)
    if (!bytes) throw pruned()
    return bytes
  }
}
