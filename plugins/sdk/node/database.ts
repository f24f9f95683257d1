import type BetterSqlite3 from 'better-sqlite3'
import type { BridleError } from '../errors.ts'
import type { Disposer } from '../registry.ts'

/** Goes up in any release that adds a step to a built-in migration, so that an older one leaves the database alone. */
export const DATA_VERSION = 1

/** The home's SQLite database, shared by the providers that keep their data in it. */
export interface Database {
  readonly connection: BetterSqlite3.Database
  /** Runs the steps that this owner's tables have not had yet. Steps are only ever added to the end. The database is copied first. */
  migrate(owner: string, steps: string[]): void
  /** Turns a full disk or a damaged database into an error that says what to do, and tells the user of it. */
  guarded<Result>(this: void, work: () => Result): Result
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
  interface Events {
    'database/fault'(fault: BridleError): void
  }
}
