import { closeSync, openSync } from 'node:fs'
import { dirname } from 'node:path'
import Sqlite from 'better-sqlite3'
import { BridleError, codeOf, type FileVersion, messageOf, splitAddress } from '#sdk'
import { isProcessRunning } from '#sdk/node/is-running'
import { join } from '#sdk/node/paths'
import { Blobs } from './blobs.ts'
import { Packs } from './packs.ts'
import { blobOf, type Difference, type Sighting } from './states.ts'

const BUSY_TIMEOUT_MS = 10_000
const DAY_MS = 24 * 3600_000
const PRUNE_EVERY_MS = 3600_000

const SCHEMA = `
  PRAGMA auto_vacuum = FULL;
  PRAGMA journal_mode = WAL;
  PRAGMA journal_size_limit = 4000000;
  PRAGMA synchronous = NORMAL;
  CREATE TABLE IF NOT EXISTS blobs (id TEXT PRIMARY KEY, bytes BLOB NOT NULL);
  -- Ignored files, secrets and the files of repositories. No backup holds them.
  CREATE TABLE IF NOT EXISTS private_blobs (id TEXT PRIMARY KEY, bytes BLOB NOT NULL);
  -- The latest snapshot of each workspace, which spares the next one reading what has not changed.
  CREATE TABLE IF NOT EXISTS heads (root TEXT PRIMARY KEY, tree TEXT NOT NULL, time INTEGER NOT NULL);
  -- A row stays for as long as its checkpoint does. Until 'ended', the call runs or was cut off.
  CREATE TABLE IF NOT EXISTS calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT, session TEXT NOT NULL, turn INTEGER NOT NULL, callId TEXT NOT NULL,
    root TEXT NOT NULL, scans INTEGER NOT NULL, named TEXT NOT NULL, pid INTEGER NOT NULL,
    started INTEGER NOT NULL, alive INTEGER NOT NULL, ended INTEGER NOT NULL DEFAULT 0,
    baseline TEXT NOT NULL DEFAULT 'null', differences TEXT NOT NULL DEFAULT '[]');
  CREATE INDEX IF NOT EXISTS calls_by_activity ON calls (ended, alive);
  CREATE TABLE IF NOT EXISTS pruning (id INTEGER PRIMARY KEY, time INTEGER NOT NULL)`

/** In place of a session, for what the user does through Bridle. */
export const USER = ''

/** A version of a file, at its absolute path, that was seen while a call ran. With a `doubt`, undo takes it for a save. */
export type Glimpse = FileVersion & { doubt?: 'unsure' | 'contested' }

/** How things stood before a call, and what has been seen since. */
export interface Baseline {
  tree?: string
  named: { path: string; before: Sighting }[]
  /** What runs meanwhile, if that is known. */
  commands?: string[]
  startsInRoot?: boolean
  isBetweenCalls?: true
  /** When the look was over, and the call could start. */
  takenAt?: number
  /** A job of the session may still run when the call is over. */
  leavesJobs?: boolean
  glimpses?: Glimpse[]
}

export interface CallPlan {
  session: string
  turn: number
  callId: string
  /** The address of the workspace. */
  root: string
  /** Whether it may change any file, as a command may. */
  scans: boolean
  /** The absolute paths that it says it writes. */
  named: string[]
}

export interface StoredCall extends CallPlan {
  id: number
  pid: number
  started: number
  /** When it was last known to run. */
  alive: number
  ended: boolean
  baseline: Baseline | null
  differences: Difference[]
}

export interface Retention {
  maxAgeDays: number
  maxTurns: number
}

/** The checkpoints of a home. Every process shares it, and SQLite's locks die with their holder. */
export class Store {
  readonly blobs: Blobs
  private readonly db: Sqlite.Database
  /** Calls of this process that could not be ended. A full disk has no room to note them. */
  private readonly givenUp = new Set<number>()

  constructor(file: string) {
    try {
      createPrivately(file)
      this.db = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS }).exec(SCHEMA)
    } catch (error) {
      const isDamaged = /^SQLITE_(NOTADB|CORRUPT)/.test(codeOf(error) ?? '')
      const advice = isDamaged ? 'Move it away to start anew.' : 'If the disk is full, free some space and try again.'
      throw new BridleError('CHECKPOINT_STORE', `Cannot open ${file}: ${messageOf(error)}. ${advice}`)
    }
    this.blobs = new Blobs(this.db, new Packs(join(dirname(file), 'checkpoint-packs')))
  }

  close(): void {
    this.db.close()
  }

  head(root: string): string | undefined {
    return this.db.prepare<[string], string>('SELECT tree FROM heads WHERE root = ?').pluck().get(root)
  }

  setHead(root: string, tree: string): void {
    this.run('INSERT OR REPLACE INTO heads VALUES (?, ?, ?)', root, tree, Date.now())
  }

  /** Until the call ends, other calls can see it and no blob is deleted. */
  begin({ session, turn, callId, root, scans, named }: CallPlan): number {
    const columns = 'session, turn, callId, root, scans, named, pid, started, alive'
    const now = Date.now()
    const values = [session, turn, callId, root, Number(scans), JSON.stringify(named), process.pid, now, now]
    return Number(this.run(`INSERT INTO calls (${columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, ...values))
  }

  /** Synced to disk, with the blobs before it. */
  setBaseline(id: number, baseline: Baseline): void {
    this.db.pragma('synchronous = FULL')
    try {
      this.run('UPDATE calls SET baseline = ? WHERE id = ?', JSON.stringify(baseline), id)
    } finally {
      this.db.pragma('synchronous = NORMAL')
    }
  }

  touch(id: number): void {
    this.run('UPDATE calls SET alive = ? WHERE id = ?', Date.now(), id)
  }

  /** Keeps the blobs of the differences until their turn is pruned. */
  end(id: number, differences: Difference[]): void {
    if (differences.length === 0) return void this.run('DELETE FROM calls WHERE id = ?', id)
    const sql = `UPDATE calls SET ended = 1, baseline = 'null', differences = ? WHERE id = ?`
    this.run(sql, JSON.stringify(differences), id)
  }

  /** Keeps blobs until their turn is pruned, without counting as a call that ran. */
  hold({ session, turn, root }: Pick<CallPlan, 'session' | 'turn' | 'root'>, differences: Difference[]): void {
    const id = this.begin({ session, turn, callId: '', root, scans: false, named: [] })
    this.run('UPDATE calls SET alive = 0 WHERE id = ?', id)
    this.end(id, differences)
  }

  call(id: number): StoredCall | undefined {
    return this.calls('id = ?', id)[0]
  }

  unfinished(session: string): StoredCall[] {
    return this.calls('ended = 0 AND session = ?', session)
  }

  /** Leaves a call open, with its baseline, although it no longer runs. */
  abandon(id: number): void {
    this.givenUp.add(id)
  }

  /** The session's calls that are over and still open, as those of a dead process are. */
  abandoned(session: string): StoredCall[] {
    return this.unfinished(session).filter((call) => !this.isRunning(call))
  }

  /** The other calls that have run since this one began, oldest first. */
  overlapping({ id, root, started }: StoredCall): StoredCall[] {
    const others = this.calls('id != ? AND (ended = 0 OR (ended = 1 AND alive > ?))', id, started)
    return others
      .filter((other) => splitAddress(other.root).origin === splitAddress(root).origin)
      .filter((other) => other.alive > started || this.isRunning(other))
  }

  /** A fork keeps the checkpoints of its origin alive. */
  share(from: string, to: string): void {
    const columns = 'turn, callId, root, scans, named, pid, started, ended, differences'
    const rows = `SELECT ?, 0, ${columns} FROM calls WHERE session = ? AND ended = 1`
    this.run(`INSERT INTO calls (session, alive, ${columns}) ${rows}`, to, from)
  }

  forget(session: string, root: string | undefined): void {
    this.run('DELETE FROM calls WHERE session = ?', session)
    this.run('DELETE FROM heads WHERE root = ? AND root NOT IN (SELECT root FROM calls)', root)
    this.run('DELETE FROM pruning')
  }

  /** Does nothing if it was done within the hour, or while a call runs: its blobs are not all referred to yet. */
  prune({ maxAgeDays, maxTurns }: Retention): void {
    const now = Date.now()
    if (this.db.prepare('SELECT 1 FROM pruning WHERE time > ?').get(now - PRUNE_EVERY_MS)) return
    const sweep = this.db.transaction(() => {
      if (this.calls('ended = 0').some((call) => this.isRunning(call))) return
      const oldest = now - maxAgeDays * DAY_MS
      this.run('DELETE FROM heads WHERE time < ?', oldest)
      this.run('DELETE FROM calls WHERE started < ?', oldest)
      this.run(`DELETE FROM calls WHERE session = ? AND NOT EXISTS (SELECT 1 FROM calls WHERE ended = 0)`, USER)
      const ranked = `SELECT session, turn, row_number() OVER (PARTITION BY root ORDER BY max(started) DESC) AS age
        FROM calls GROUP BY root, session, turn`
      this.run(
        `DELETE FROM calls WHERE (session, turn) IN (SELECT session, turn FROM (${ranked}) WHERE age > ?)`,
        maxTurns,
      )

      const calls = this.calls('TRUE')
      const sightings = calls.flatMap(({ baseline, differences }) => [
        ...(baseline?.named ?? []).map(({ before }) => before),
        ...(baseline?.glimpses ?? []).map(({ state }) => state),
        ...differences.flatMap(({ before, after }) => [before, after]),
      ])
      const heads = this.db.prepare<[], string>('SELECT tree FROM heads').pluck().all()
      this.blobs.keepOnly(sightings.map(blobOf), [...heads, ...calls.flatMap(({ baseline }) => baseline?.tree ?? [])])
      this.run('INSERT OR REPLACE INTO pruning VALUES (1, ?)', now)
    })
    sweep.immediate()
  }

  private isRunning({ id, ended, pid, alive }: StoredCall): boolean {
    // In the long run, a dead process's id is given to another.
    if (ended || this.givenUp.has(id) || Date.now() - alive > DAY_MS) return false
    return isProcessRunning(pid)
  }

  private run(sql: string, ...values: unknown[]): number | bigint {
    return this.db.prepare(sql).run(...values).lastInsertRowid
  }

  private calls(condition: string, ...values: unknown[]): StoredCall[] {
    type Row = StoredCall & Record<'named' | 'baseline' | 'differences', string>
    const rows = this.db.prepare<unknown[], Row>(`SELECT * FROM calls WHERE ${condition} ORDER BY id`).all(...values)
    return rows.map((row) => ({
      ...row,
      scans: Boolean(row.scans),
      ended: Boolean(row.ended),
      named: JSON.parse(row.named),
      baseline: JSON.parse(row.baseline),
      differences: JSON.parse(row.differences),
    }))
  }
}

function createPrivately(file: string): void {
  try {
    closeSync(openSync(file, 'wx', 0o600))
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error
  }
}
