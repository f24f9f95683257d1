import { randomUUID } from 'node:crypto'
import { BridleError, type Context, SESSION_FORMAT_VERSION, type SessionHeader, type Sessions } from '#sdk'
import { busy, LiveSession, notFound, type SessionObserver } from './live-session.ts'

export const name = 'sessions'
export const inject = ['sessionPersistence', 'agentEvents']

/** The events after which the list of sessions looks different. */
const LISTED = new Set(['session/title', 'session/archive', 'session/moved', 'turn/start', 'turn/end'])

export function apply(ctx: Context): void {
  const { sessionPersistence: store, agentEvents } = ctx
  const live = new Map<string, LiveSession>()

  const observer: SessionObserver = {
    appended(session, event) {
      agentEvents.emit(session.id, 'session/event', session, event)
      agentEvents.emit(session.id, 'session/changed', session)
      if (LISTED.has(event.type)) agentEvents.emit(session.id, 'sessions/changed')
    },
    caughtUp(session) {
      if (live.has(session.id)) agentEvents.emit(session.id, 'session/changed', session)
    },
  }

  function load({ version, id, cwd, createdAt }: SessionHeader): LiveSession {
    if (version > SESSION_FORMAT_VERSION) {
      throw new BridleError('SESSION_TOO_NEW', `A newer Bridle wrote session ${id}. Update Bridle to open it.`)
    }
    const session = new LiveSession({ version, id, cwd, createdAt }, store, observer)
    session.catchUp()
    live.set(id, session)
    return session
  }

  ctx.provide('sessions', {
    create({ cwd, events = [] }) {
      const header = { version: SESSION_FORMAT_VERSION, id: randomUUID(), cwd, createdAt: Date.now() }
      store.create(header, events)
      const session = load(header)
      agentEvents.emit(header.id, 'sessions/changed')
      return session
    },

    open(id) {
      const known = live.get(id)
      if (known) return known
      const summary = store.get(id)
      if (!summary) throw notFound(id)
      return load(summary)
    },

    list: () => store.list(),

    async delete(id) {
      if (!store.get(id)) throw notFound(id)
      // A session that was never opened is not read now either, so a damaged one can be deleted too.
      const release = live.get(id)?.hold() ?? store.tryLock(id)
      if (!release) throw busy(id)
      try {
        await ctx.parallel('session/deleting', id)
        store.delete(id)
        live.delete(id)
      } finally {
        release()
      }
      agentEvents.emit(id, 'sessions/changed')
    },
  } satisfies Sessions)

  ctx.on('database/changed', () => {
    ctx.emit('sessions/changed')
    for (const session of live.values()) session.catchUp()
  })
}
