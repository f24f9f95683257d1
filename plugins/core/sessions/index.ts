import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import {
  BridleError,
  type Context,
  SESSION_FORMAT_VERSION,
  type SessionHeader,
  type Sessions,
  unlessDamaged,
} from '#sdk'
import { whenCollected } from '#sdk/shared/when-collected'
import { Idleness } from './idleness.ts'
import { busy, LiveSession, type SessionObserver } from './live-session.ts'
import { notFound } from './log-reader.ts'

export const name = 'sessions'
export const inject = ['sessionPersistence', 'agentEvents']
export const Config = z
  .strictObject({
    idleSeconds: z
      .number()
      .positive()
      .max(86_400)
      .default(20)
      .meta({ title: 'Seconds until an unused session leaves memory' }),
  })
  .meta({ title: 'Sessions' })

/** The events after which the list of sessions looks different. */
const LISTED = new Set(['session/title', 'session/archive', 'session/moved', 'turn/start', 'turn/end'])

export function apply(ctx: Context, { idleSeconds }: z.infer<typeof Config>): void {
  const { sessionPersistence: store, agentEvents } = ctx
  // Weak, so that an object goes only when nobody holds it, and a session never has two.
  const live = new Map<string, WeakRef<LiveSession>>()
  const known = (id: string): LiveSession | undefined => live.get(id)?.deref()
  const forget = (id: string): void => void (known(id) ?? live.delete(id))
  const idleness = new Idleness(idleSeconds * 1000)
  const deleting = new Set<string>()

  const observer: SessionObserver = {
    appended(session, event) {
      agentEvents.emit(session.id, 'session/event', session, event)
      agentEvents.emit(session.id, 'session/changed', session)
      if (LISTED.has(event.type)) agentEvents.emit(session.id, 'sessions/changed')
    },
    caughtUp: (session) => agentEvents.emit(session.id, 'session/changed', session),
  }

  function load({ version, id, cwd, createdAt }: SessionHeader): LiveSession {
    if (version > SESSION_FORMAT_VERSION) {
      throw new BridleError('SESSION_TOO_NEW', `A newer Bridle wrote session ${id}. Update Bridle to open it.`)
    }
    const session = new LiveSession({ version, id, cwd, createdAt }, store, observer, idleness)
    live.set(id, new WeakRef(session))
    whenCollected(session, forget, id)
    return session
  }

  ctx.provide('sessions', {
    create({ id = randomUUID(), cwd, events = [] }) {
      const header = { version: SESSION_FORMAT_VERSION, id, cwd, createdAt: Date.now() }
      store.create(header, events)
      const session = load(header)
      agentEvents.emit(header.id, 'sessions/changed')
      return session
    },

    open(id) {
      const session = known(id)
      if (session) return session
      const summary = store.get(id)
      if (!summary) throw notFound(id)
      return load(summary)
    },

    list: () => store.list(),

    async delete(id) {
      if (!store.get(id)) throw notFound(id)
      // A session that was never opened is not read now either, so a damaged one can be deleted too.
      const release = known(id)?.hold() ?? store.tryLock(id)
      if (!release) throw busy(id)
      deleting.add(id)
      try {
        await ctx.parallel('session/deleting', id)
        store.delete(id)
        const session = known(id)
        if (session) session.deleted = true
        live.delete(id)
      } finally {
        deleting.delete(id)
        release()
      }
      agentEvents.emit(id, 'sessions/changed')
    },

    isDeleting: (id) => deleting.has(id),
  } satisfies Sessions)

  ctx.on('database/changed', () => {
    ctx.emit('sessions/changed')
    for (const id of live.keys()) unlessDamaged(() => known(id)?.catchUp())
  })
}
