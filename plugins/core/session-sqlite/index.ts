import {
  BridleError,
  type Context,
  type SessionEvent,
  type SessionPersistence,
  type SessionSummary,
  summaryChanges,
} from '#sdk'
import type { Database } from '#sdk/node'

export const name = 'session-sqlite'
export const inject = ['database']

const MIGRATIONS = [
  `CREATE TABLE sessions (
     key INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     version INTEGER NOT NULL,
     cwd TEXT NOT NULL,
     created_at INTEGER NOT NULL,
     title TEXT NOT NULL DEFAULT '',
     archived INTEGER NOT NULL DEFAULT 0,
     syncs INTEGER NOT NULL DEFAULT 0
   );
   CREATE TABLE events (
     session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
     seq INTEGER NOT NULL,
     time INTEGER NOT NULL,
     type TEXT NOT NULL,
     data TEXT NOT NULL,
     UNIQUE (session, seq)
   )`,
]

const SUMMARIES = `
  SELECT id, version, cwd, created_at AS createdAt, title, archived,
    coalesce((SELECT time FROM events WHERE session = key ORDER BY seq DESC LIMIT 1), created_at) AS updatedAt
  FROM sessions`
const KEY = '(SELECT key FROM sessions WHERE id = @id)'

type SummaryRow = Omit<SessionSummary, 'archived'> & { archived: number }
type EventRow = Omit<SessionEvent, 'data'> & { data: string }

export function apply(ctx: Context): void {
  ctx.database.migrate('sessions', MIGRATIONS)
  const { guarded } = ctx.database
  const plain = createPersistence(ctx.database)
  ctx.provide('sessionPersistence', {
    ...plain,
    create: (header, events) => guarded(() => plain.create(header, events)),
    append: (id, event) => guarded(() => plain.append(id, event)),
    sync: (id) => guarded(() => plain.sync(id)),
    read: (id, range) => guarded(() => plain.read(id, range)),
    list: () => guarded(() => plain.list()),
  } satisfies SessionPersistence)
}

function createPersistence(database: Database): SessionPersistence {
  const { connection } = database
  const insertSession = connection.prepare(
    'INSERT INTO sessions (id, version, cwd, created_at) VALUES (@id, @version, @cwd, @createdAt)',
  )
  const insertEvent = connection.prepare(
    'INSERT INTO events VALUES ((SELECT key FROM sessions WHERE id = ?), ?, ?, ?, ?)',
  )
  const updateSummary = connection.prepare(
    `UPDATE sessions SET title = coalesce(@title, title), archived = coalesce(@archived, archived), cwd = coalesce(@cwd, cwd)
     WHERE id = @id`,
  )
  const touch = connection.prepare('UPDATE sessions SET syncs = syncs + 1 WHERE id = ?')
  const selectEvents = connection.prepare<object, EventRow>(
    `SELECT type, seq, time, data FROM events WHERE session = ${KEY} AND seq > @after AND seq < @before
       AND (@types IS NULL OR type IN (SELECT value FROM json_each(@types)))
     ORDER BY seq DESC LIMIT @last`,
  )
  const selectOne = connection.prepare<[string], SummaryRow>(`${SUMMARIES} WHERE id = ?`)
  const selectAll = connection.prepare<[], SummaryRow>(`${SUMMARIES} ORDER BY updatedAt DESC, key DESC`)
  const remove = connection.prepare('DELETE FROM sessions WHERE id = ?')

  function append(id: string, event: SessionEvent): void {
    insertEvent.run(id, event.seq, event.time, event.type, JSON.stringify(event.data))
    const { title = null, archived = null, cwd = null } = summaryChanges(event)
    if (title === null && archived === null && cwd === null) return
    updateSummary.run({ id, title, cwd, archived: archived === null ? null : Number(archived) })
  }

  const appendAtomically = connection.transaction(append).immediate

  return {
    create: connection.transaction<SessionPersistence['create']>((header, events) => {
      insertSession.run(header)
      for (const event of events) append(header.id, event)
      updateSummary.run({ id: header.id, title: null, archived: null, cwd: header.cwd })
    }).immediate,

    // Most events are one statement, which needs no transaction around it.
    append: (id, event) => (Object.keys(summaryChanges(event)).length > 0 ? appendAtomically : append)(id, event),

    // SQLite syncs only on a commit that changes something.
    sync: (id) => database.durably(() => touch.run(id)),

    read(id, { after = 0, before = Number.MAX_SAFE_INTEGER, last = -1, types } = {}) {
      return selectEvents
        .all({ id, after, before, last, types: types ? JSON.stringify(types) : null })
        .reverse()
        .map((row) => toEvent(id, row))
    },

    get(id) {
      const row = selectOne.get(id)
      return row && toSummary(row)
    },

    list: () => selectAll.all().map(toSummary),

    delete(id) {
      remove.run(id)
    },

    tryLock(id) {
      const unlock = database.tryLock(`session-${id}`)
      if (!unlock) return undefined
      return () => {
        unlock()
        if (connection.open && !selectOne.get(id)) database.forgetLock(`session-${id}`)
      }
    },
  }
}

function toSummary(row: SummaryRow): SessionSummary {
  return { ...row, archived: row.archived === 1 }
}

function toEvent(id: string, row: EventRow): SessionEvent {
  try {
    return { ...row, data: JSON.parse(row.data) } as SessionEvent
  } catch (cause) {
    throw new BridleError('SESSION_DAMAGED', `Session ${id} is damaged: event ${row.seq} cannot be read.`, { cause })
  }
}
