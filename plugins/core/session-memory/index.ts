import { type Context, type SessionEvent, type SessionPersistence, type SessionSummary, summaryChanges } from '#sdk'

export const name = 'session-memory'

/** Sessions that last as long as the kernel, and leave nothing in the database. */
export function apply(ctx: Context): void {
  const sessions = new Map<string, { summary: SessionSummary; events: SessionEvent[] }>()
  const locked = new Set<string>()

  function append(id: string, event: SessionEvent): void {
    const session = sessions.get(id)!
    session.events.push(event)
    session.summary = { ...session.summary, ...summaryChanges(event), updatedAt: event.time }
  }

  ctx.provide('sessionPersistence', {
    create(header, events) {
      const all = [...events]
      const summary = { ...header, title: '', archived: false, updatedAt: header.createdAt }
      sessions.set(header.id, { summary, events: [] })
      for (const event of all) append(header.id, event)
      sessions.get(header.id)!.summary.cwd = header.cwd
    },
    append,
    sync() {},
    read(id, { after = 0, before = Infinity, last = Infinity } = {}) {
      const range = sessions.get(id)?.events.slice(after, Math.max(before - 1, 0)) ?? []
      return range.slice(Math.max(range.length - last, 0))
    },
    get: (id) => sessions.get(id)?.summary,
    list: () =>
      [...sessions.values()]
        .map(({ summary }) => summary)
        .reverse()
        .sort((a, b) => b.updatedAt - a.updatedAt),
    delete: (id) => void sessions.delete(id),
    tryLock(id) {
      if (locked.has(id)) return undefined
      locked.add(id)
      return () => void locked.delete(id)
    },
  } satisfies SessionPersistence)
}
