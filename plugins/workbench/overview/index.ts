// Lists the sessions that are at work, or have finished unseen, in every folder.
import { z } from 'zod'
import type { Context, NoInput } from '#sdk'
import { lineageOf } from '#sdk/shared'

export const name = 'overview'
export const inject = ['agents', 'attention', 'rpc', 'sessionPersistence', 'storage']

type Ending = 'finished' | 'stopped'

export interface OverviewRow {
  sessionId: string
  cwd: string
  title: string
  state: 'working' | Ending
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'overview.markRead'(input: { sessionIds: string[] }): void
  }
  interface RpcFeeds {
    /** The work of a subagent, or of a room's bot, counts as that of the session above it. */
    'overview.sessions'(input: NoInput): OverviewRow[]
  }
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    'overview/changed'(): void
  }
}

export function apply(ctx: Context): void {
  const { agents, attention, rpc, sessionPersistence } = ctx
  const unread = ctx.storage.open<Ending>('unread-sessions')
  const topOf = (id: string): string => lineageOf(ctx, id).at(-1)!

  function markRead(id: string): void {
    if (!unread.get(id)) return
    unread.delete(id)
    ctx.emit('overview/changed')
  }

  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'session/archive') markRead(session.id)
    if (type !== 'turn/end' || data.reason.kind === 'aborted' || attention.isWatched(topOf(session.id))) return
    unread.set(topOf(session.id), data.reason.kind === 'completed' ? 'finished' : 'stopped')
    ctx.emit('overview/changed')
  })
  ctx.on('attention/watched', markRead)
  ctx.on('session/deleting', markRead)

  function rows(): OverviewRow[] {
    const working = agents
      .list()
      .flatMap(({ id, status }) => (status === 'running' ? [[topOf(id), 'working'] as const] : []))
    return [...new Map<string, OverviewRow['state']>([...unread.entries(), ...working])].flatMap(
      ([sessionId, state]) => {
        const session = sessionPersistence.get(sessionId)
        const title = ctx.bail('session/owner', sessionId)?.name ?? session?.title ?? ''
        return session ? [{ sessionId, cwd: session.cwd, title, state }] : []
      },
    )
  }

  rpc.state('overview.sessions', z.strictObject({}), rows, 'overview/changed', 'agent/status', 'sessions/changed')
  rpc.method('overview.markRead', z.object({ sessionIds: z.array(z.string()) }), ({ sessionIds }) =>
    sessionIds.forEach(markRead),
  )
}
