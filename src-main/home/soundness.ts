import { setImmediate } from 'node:timers/promises'
import type Sqlite from 'better-sqlite3'

/** Throws SQLITE_CORRUPT. It goes table by table, so that a kernel gets its turns in between. */
export async function checkDatabase(database: Sqlite.Database): Promise<void> {
  const tables = database
    .prepare<[], string>("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0")
    .pluck()
    .all()
  for (const table of tables) {
    const verdict = database.pragma(`quick_check("${table.replaceAll('"', '""')}")`, { simple: true })
    if (verdict !== 'ok') throw Object.assign(new Error(String(verdict).split('\n').at(-1)), { code: 'SQLITE_CORRUPT' })
    await setImmediate()
  }
}
