import { setImmediate as breathe } from 'node:timers/promises'
import { type SessionEvent, type SessionPersistence, textOf } from '#sdk'
import { type Database, indexable } from '#sdk/node'

const MIGRATIONS = [
  `CREATE TABLE search_progress (session TEXT PRIMARY KEY, seq INTEGER NOT NULL);
   CREATE TABLE search_messages (id INTEGER PRIMARY KEY, session TEXT NOT NULL, seq INTEGER NOT NULL, time INTEGER NOT NULL);
   CREATE INDEX search_by_session ON search_messages (session);
   CREATE VIRTUAL TABLE search_text USING fts5 (text, content = '', contentless_delete = 1)`,
]
const EVENTS_PER_BATCH = 2000
const MAX_RESULTS = 50

export function searchableText({ type, data }: SessionEvent): string {
  const said = type === 'assistant/message' || (type === 'user/message' && data.message.source.kind === 'user')
  return said ? textOf(data.message.content) : ''
}

/** A full-text index of what the user and the model said. It catches up when it is searched, so no turn pays for it. */
export class TextIndex {
  private readonly sql: Database['connection']

  constructor(
    database: Database,
    private readonly store: SessionPersistence,
  ) {
    database.migrate('session-search', MIGRATIONS)
    this.sql = database.connection
  }

  /** The latest that match or, among the given sessions, the best. */
  async find(match: string, sessions?: string[]): Promise<{ session: string; seq: number }[]> {
    if (!match) return []
    for (const { id } of this.store.list()) {
      try {
        while (this.addBatch(id)) await breathe()
      } catch {
        // A damaged session says so when it is opened. The others are still searched.
      }
    }
    return this.sql
      .prepare<[object], { session: string; seq: number }>(
        `SELECT session, seq FROM search_text JOIN search_messages ON id = search_text.rowid
         WHERE search_text MATCH :match AND (:among IS NULL OR session IN (SELECT value FROM json_each(:among)))
         ORDER BY ${sessions ? 'rank' : 'time DESC'} LIMIT ${MAX_RESULTS}`,
      )
      .all({ match, among: sessions ? JSON.stringify(sessions) : null })
  }

  forget(session: string): void {
    const { changes } = this.sql
      .prepare('DELETE FROM search_text WHERE rowid IN (SELECT id FROM search_messages WHERE session = ?)')
      .run(session)
    for (const table of ['search_messages', 'search_progress'])
      this.sql.prepare(`DELETE FROM ${table} WHERE session = ?`).run(session)
    // Until its segments are merged, the index keeps a deleted row's words.
    if (changes > 0) this.sql.exec("INSERT INTO search_text (search_text) VALUES ('optimize')")
  }

  /** Returns whether there was anything to add. */
  private addBatch(session: string): boolean {
    const { sql } = this
    const after =
      sql.prepare<[string], number>('SELECT seq FROM search_progress WHERE session = ?').pluck().get(session) ?? 0
    const events = this.store.read(session, { after, before: after + EVENTS_PER_BATCH + 1 })
    if (events.length === 0) return false
    const addMessage = sql.prepare('INSERT INTO search_messages (session, seq, time) VALUES (?, ?, ?)')
    const addText = sql.prepare('INSERT INTO search_text (rowid, text) VALUES (?, ?)')
    sql
      .transaction(() => {
        for (const event of events) {
          const text = searchableText(event)
          if (text) addText.run(addMessage.run(session, event.seq, event.time).lastInsertRowid, indexable(text))
        }
        sql.prepare('INSERT OR REPLACE INTO search_progress VALUES (?, ?)').run(session, events.at(-1)!.seq)
      })
      .immediate()
    return true
  }
}
