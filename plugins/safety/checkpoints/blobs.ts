import { createHash, createHmac, randomBytes } from 'node:crypto'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { promisify } from 'node:util'
import { constants, deflateRaw, deflateRawSync, inflateRaw, inflateRawSync } from 'node:zlib'
import type { Database, Statement } from 'better-sqlite3'
import { BridleError, type FileState } from '#sdk'
import type { Packs } from './packs.ts'
import { blobOf, type Uncovered } from './states.ts'

export type TreeEntry =
  /** Without a `version`, the file is read again next time. */
  | (Exclude<FileState, { kind: 'folder' }> & { version?: string })
  | { kind: 'folder'; tree: string; mode?: number; version?: string; isOutput?: true }
  | Uncovered

/** One folder of a snapshot. Snapshots share the folders in which they do not differ. */
export type Tree = ReadonlyMap<string, TreeEntry>

type Table = (typeof TABLES)[number]

/** Below this, compressing takes less time than handing the work to a thread. */
const SMALL_BYTES = 64 * 1024
/** Enough of a compressed blob to give its first bytes. */
const HEAD_BYTES = 512
const FAST = { level: 1 }
const TABLES = ['blobs', 'private_blobs'] as const
const KEY = 'key'
const EMPTY: Tree = new Map()
const [deflate, inflate] = [promisify(deflateRaw), promisify(inflateRaw)]

export function pruned(): BridleError {
  return new BridleError('CHECKPOINT_PRUNED', 'This checkpoint was pruned, so its files can no longer be restored.')
}

export function hash(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex')
}

/** Contents and trees, each under its SHA-256. A backup leaves out the private ones. */
export class Blobs {
  private readonly trees = new Map<string, Tree>()
  private batch?: { rows: [Table, string, Uint8Array][]; written: Promise<void> }
  private readonly exists: Record<Table, Statement<[string]>>
  private readonly insert: Record<Table, Statement<[string, Uint8Array]>>
  private readonly select: Statement<{ id: string }, Buffer>

  constructor(
    private readonly db: Database,
    readonly packs: Packs,
  ) {
    const forEach = <Values extends unknown[]>(sql: (table: Table) => string): Record<Table, Statement<Values>> => ({
      blobs: db.prepare(sql('blobs')) as Statement<Values>,
      private_blobs: db.prepare(sql('private_blobs')) as Statement<Values>,
    })
    this.exists = forEach((table) => `SELECT 1 FROM ${table} WHERE id = ?`)
    this.insert = forEach((table) => `INSERT OR IGNORE INTO ${table} VALUES (?, ?)`)
    const either = TABLES.map((table) => `SELECT bytes FROM ${table} WHERE id = @id`).join(' UNION ALL ')
    this.select = db.prepare<{ id: string }, Buffer>(either).pluck()
  }

  has(id: string): boolean {
    return TABLES.some((table) => this.exists[table].get(id)) || this.packs.has(id)
  }

  isPrivate(id: string): boolean {
    return !this.exists.blobs.get(id)
  }

  /** An id goes into the log. That of a secret is keyed, or a short password could be guessed from it. */
  async put(bytes: Uint8Array, privacy?: 'private' | 'secret'): Promise<string> {
    const id = privacy === 'secret' ? createHmac('sha256', this.key()).update(bytes).digest('hex') : hash(bytes)
    const table = privacy ? 'private_blobs' : 'blobs'
    if (this.exists.blobs.get(id) || (privacy && this.exists.private_blobs.get(id))) return id
    await this.write(table, id, bytes.length < SMALL_BYTES ? deflateRawSync(bytes, FAST) : await deflate(bytes, FAST))
    return id
  }

  async get(id: string): Promise<Buffer> {
    return inflate(this.stored(id))
  }

  startsWith(id: string, text: string): boolean {
    const head = this.select.get({ id })?.subarray(0, HEAD_BYTES)
    const bytes = head && inflateRawSync(head, { finishFlush: constants.Z_SYNC_FLUSH })
    return bytes?.toString('latin1', 0, text.length) === text
  }

  putTree(tree: Tree): string {
    const bytes = Buffer.from(JSON.stringify([...tree]))
    // The prefix keeps it apart from a file with the same bytes, which is stored compressed.
    const id = `tree-${hash(bytes)}`
    this.insert.blobs.run(id, bytes)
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
    const kept = new Set([...blobs, KEY])
    const reached = new Set(trees)
    for (const id of reached) {
      for (const entry of this.tree(id).values()) {
        if (entry.kind === 'folder') reached.add(entry.tree)
        else kept.add(blobOf(entry))
      }
    }
    this.trees.clear()
    for (const table of TABLES) {
      const remove = this.db.prepare(`DELETE FROM ${table} WHERE id = ?`)
      for (const id of this.db.prepare<[], string>(`SELECT id FROM ${table}`).pluck().all()) {
        if (!kept.has(id) && !reached.has(id)) remove.run(id)
      }
    }
    this.packs.keepOnly(kept)
  }

  private key(): Buffer {
    if (!this.exists.private_blobs.get(KEY)) this.insert.private_blobs.run(KEY, randomBytes(32))
    return this.stored(KEY)
  }

  /** Blobs that arrive together share a transaction. */
  private write(table: Table, id: string, bytes: Uint8Array): Promise<void> {
    this.batch ??= {
      rows: [],
      written: nextTurn().then(() => {
        const { rows } = this.batch!
        this.batch = undefined
        this.db.transaction(() => rows.forEach(([into, ...row]) => this.insert[into].run(...row))).immediate()
      }),
    }
    this.batch.rows.push([table, id, bytes])
    return this.batch.written
  }

  private stored(id: string): Buffer {
    const bytes = this.select.get({ id })
    if (!bytes) throw pruned()
    return bytes
  }
}
