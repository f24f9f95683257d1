import { chmodSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { BridleError, type Context, messageOf } from '#sdk'
import { BACKUPS_FOLDER, DATA_VERSION, type Database, explainStorageFault, isBusy, stampOf } from '#sdk/node'
import { FileLocks } from '#sdk/node/locks'
import { join } from '#sdk/node/paths'

export const name = 'database'
export const inject = ['host']

const BUSY_TIMEOUT_MS = 10_000
/** How long a write waits for a process that has been suspended, once it has said so. */
const PATIENCE_MS = 10 * 60_000
const POLL_MS = 1000

export function apply(ctx: Context): void {
  const { home } = ctx.host
  const locks = new FileLocks(join(home, 'locks'))
  const connection = open(home, locks)
  ctx.effect(() => () => void connection.close())
  watchOtherWriters(ctx, connection)

  function outwaitingOthers<Result>(work: () => Result): Result {
    const deadline = Date.now() + PATIENCE_MS
    for (let told = false; ; told = true) {
      try {
        return work()
      } catch (error) {
        if (!isBusy(error) || connection.inTransaction || Date.now() > deadline) throw error
        if (!told)
          ctx.emit(
            'database/fault',
            explainStorageFault(error, home, 'This one waits, and loses nothing.') as BridleError,
          )
      }
    }
  }

  function guarded<Result>(work: () => Result): Result {
    try {
      return outwaitingOthers(work)
    } catch (error) {
      const explained = explainStorageFault(error, home, 'Work has stopped, and what was saved before is kept.')
      if (explained !== error) ctx.emit('database/fault', explained as BridleError)
      throw explained
    }
  }

  let copied = false
  function copyBeforeUpgrade(): void {
    if (copied) return
    const copy = join(home, BACKUPS_FOLDER, `bridle-before-upgrade-${stampOf(new Date())}.db`)
    const partial = `${copy}.${process.pid}.partial`
    try {
      mkdirSync(join(home, BACKUPS_FOLDER), { recursive: true })
      connection.prepare('VACUUM INTO ?').run(partial)
      renameSync(partial, copy)
      copied = true
    } catch (error) {
      rmSync(partial, { force: true })
      throw explainStorageFault(
        error,
        home,
        'The database could not be copied before its upgrade, so it was left as it is.',
      )
    }
  }

  ctx.provide('database', {
    connection,
    migrate: (owner, steps) => guarded(() => migrate(connection, owner, steps, copyBeforeUpgrade)),
    guarded,
    durably(write) {
      connection.pragma('synchronous = FULL')
      try {
        write()
      } finally {
        connection.pragma('synchronous = NORMAL')
      }
    },
    tryLock: (lock) => locks.take(lock),
    forgetLock: (lock) => locks.forget(lock),
  } satisfies Database)
}

function tooNew(file: string): BridleError {
  return new BridleError('DATABASE', `A newer Bridle wrote ${file}, so it was left as it is. Update Bridle to open it.`)
}

function open(home: string, locks: FileLocks): Sqlite.Database {
  const file = join(home, 'bridle.db')
  // Two processes that switch a new database to WAL at once would fail each other.
  const unlock = locks.take('open', BUSY_TIMEOUT_MS)
  let connection: Sqlite.Database | undefined
  try {
    connection = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS })
    if (dataVersionOf(connection) > DATA_VERSION) throw tooNew(file)
    // SQLite gives its other two files the same permissions.
    if (statSync(file).uid === process.getuid?.() && statSync(file).mode & 0o077) chmodSync(file, 0o600)
    return connection.exec(`
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = NORMAL;
      PRAGMA secure_delete = ON;
      CREATE TABLE IF NOT EXISTS migrations (owner TEXT PRIMARY KEY, version INTEGER NOT NULL)`)
  } catch (error) {
    connection?.close()
    const explained = explainStorageFault(error, home, 'It was left as it is.')
    if (explained instanceof BridleError) throw explained
    throw new BridleError('DATABASE', `Cannot open ${file}: ${messageOf(error)}. The file was left as it is.`)
  } finally {
    unlock?.()
  }
}

function dataVersionOf(connection: Sqlite.Database): number {
  return connection.pragma('user_version', { simple: true }) as number
}

function migrate(connection: Sqlite.Database, owner: string, steps: string[], copyFirst: () => void): void {
  const query = connection.prepare<[string], number>('SELECT version FROM migrations WHERE owner = ?').pluck()
  const present = query.get(owner)
  if (present === steps.length) return
  // New tables put no data at risk.
  if (present !== undefined && present < steps.length) copyFirst()
  const upgrade = connection.transaction(() => {
    const version = query.get(owner) ?? 0
    if (version > steps.length) throw tooNew(connection.name)
    for (const step of steps.slice(version)) connection.exec(step)
    connection.prepare('INSERT OR REPLACE INTO migrations VALUES (?, ?)').run(owner, steps.length)
    connection.pragma(`user_version = ${DATA_VERSION}`)
  })
  upgrade.immediate()
}

function watchOtherWriters(ctx: Context, connection: Sqlite.Database): void {
  const query = connection.prepare('PRAGMA data_version').pluck()
  let seen = query.get()
  ctx.effect(() => {
    const timer = setInterval(() => {
      const version = query.get()
      if (version === seen) return
      seen = version
      ctx.parallel('database/changed').catch((error: unknown) => ctx.logger.error(error))
    }, POLL_MS).unref()
    return () => clearInterval(timer)
  })
}
