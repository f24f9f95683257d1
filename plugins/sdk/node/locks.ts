import { mkdirSync, rmSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { codeOf } from '../errors.ts'
import type { Disposer } from '../registry.ts'
import { join } from './paths.ts'

/** Long enough to wait out a process that only appends one event. */
const BRIEF_WAIT_MS = 50

/** Each lock is an exclusive transaction on an empty database: an OS file lock, which dies with its process. */
export class FileLocks {
  constructor(private readonly folder: string) {
    mkdirSync(folder, { recursive: true })
  }

  take(name: string, timeout: number = BRIEF_WAIT_MS): Disposer | undefined {
    const file = new Sqlite(this.pathOf(name), { timeout })
    try {
      file.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
      return () => void file.close()
    } catch (error) {
      file.close()
      if (codeOf(error) === 'SQLITE_BUSY') return undefined
      throw error
    }
  }

  forget(name: string): void {
    rmSync(this.pathOf(name), { force: true })
  }

  private pathOf(name: string): string {
    return join(this.folder, `${encodeURIComponent(name)}.lock`)
  }
}
