import type BetterSqlite3 from 'better-sqlite3'
import type { Disposer } from '../registry.ts'

/** The home's SQLite database, shared by the providers that keep their data in it. */
export interface Database {
  readonly connection: BetterSqlite3.Database
  /** Runs the steps that this owner's tables have not had yet. Steps are only ever added to the end. */
  migrate(owner: string, steps: string[]): void
  /** Runs a write and syncs it to disk, with all that came before. */
  durably(write: () => void): void
  /** A lock between processes that dies with its holder, or nothing if it is taken. */
  tryLock(name: string): Disposer | undefined
  /** Removes the trace of a lock that will never be taken again. */
  forgetLock(name: string): void
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    database: Database
  }
}
