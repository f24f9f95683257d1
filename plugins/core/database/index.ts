import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { BridleError, type Context, messageOf } from '#sdk'
import type { Database } from '#sdk/node'
import { FileLocks } from './locks.ts'

export const name = 'database'
export const inject = ['host']

const BUSY_TIMEOUT_MS = 10_000
const POLL_MS = 1000

export function apply(ctx: Context): void {
  const locks = new FileLocks(join(ctx.host.home, 'locks'))
  const connection = open(join(ctx.host.home, 'bridle.db'), locks)
  ctx.effect(() => () => void connection.close())
  watchOtherWriters(ctx, connection)

  ctx.provide('database', {
    connection,
    migrate: (owner, steps) => migrate(connection, owner, steps),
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

function open(file: string, locks: FileLocks): Sqlite.Database {
  // Two processes that switch a new database to WAL at once would fail each other.
  const unlock = locks.take('open', BUSY_TIMEOUT_MS)
  try {
    const connection = new Sqlite(file, { timeout: BUSY_TIMEOUT_MS })
    connection.exec(`
      PRAGMA journal_mode = WAL;
      PRAGMA synchronous = NORMAL;
      PRAGMA secure_delete = ON;
      CREATE TABLE IF NOT EXISTS migrations (owner TEXT PRIMARY KEY, version INTEGER NOT NULL)`)
    return connection
  } catch (error) {
    throw new BridleError('DATABASE', `Cannot open ${file}: ${messageOf(error)}. The file was left as it is.`)
  } finally {
    unlock?.()
  }
}

function migrate(connection: Sqlite.Database, owner: string, steps: string[]): void {
  const query = connection.prepare<[string], number>('SELECT version FROM migrations WHERE owner = ?').pluck()
  if (query.get(owner) === steps.length) return
  const upgrade = connection.transaction(() => {
    const version = query.get(owner) ?? 0
    if (version > steps.length) {
      throw new BridleError('DATABASE', `A newer Bridle wrote ${connection.name}. Update Bridle to open it.`)
    }
    for (const step of steps.slice(version)) connection.exec(step)
    connection.prepare('INSERT OR REPLACE INTO migrations VALUES (?, ?)').run(owner, steps.length)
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
