import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type Sqlite from 'better-sqlite3'
import { messageOf } from '#sdk'
import { isDamage } from '#sdk/node'
import { CHECKPOINTS } from './contents.ts'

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

/** Sessions are worth having without their checkpoints. If `check` finds damage, the copy in `folder` goes, with a note. */
export async function withoutDamagedCheckpoints(folder: string, check: Promise<void>): Promise<string[]> {
  try {
    await check
    return []
  } catch (error) {
    if (!isDamage(error)) throw error
    for (const suffix of ['', '-wal', '-shm']) await rm(join(folder, CHECKPOINTS + suffix), { force: true })
    return [`${CHECKPOINTS} is damaged (${messageOf(error)}) and was left out, so the backup's turns cannot be undone.`]
  }
}
