import { randomUUID } from 'node:crypto'
import type { Disposer, Store } from '#sdk'
import type { Database } from '#sdk/node'

/** A mark stands while a trusted plugin loads, under a lock that dies with its process. */
export class CrashMarks {
  constructor(
    private readonly marks: Store<string>,
    private readonly database: Database,
  ) {}

  mark(id: string): Disposer {
    const lock = `plugin-loading-${randomUUID()}`
    let unlock = this.database.tryLock(lock)
    this.marks.set(lock, id)
    return () => {
      if (unlock) this.clear(lock, unlock)
      unlock = undefined
    }
  }

  /** The plugins that a kernel died loading. Each is reported once. */
  takeCulprits(): string[] {
    return this.marks.entries().flatMap(([lock, id]) => {
      const unlock = this.database.tryLock(lock)
      if (!unlock) return []
      const abandoned = this.marks.get(lock) !== undefined
      this.clear(lock, unlock)
      return abandoned ? [id] : []
    })
  }

  private clear(lock: string, unlock: Disposer): void {
    this.marks.delete(lock)
    unlock()
    this.database.forgetLock(lock)
  }
}
