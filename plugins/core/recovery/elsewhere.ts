import { z } from 'zod'
import type { Context } from '#sdk'
import { createNotifier } from '#sdk/shared'

declare module '#sdk/rpc' {
  interface RpcFeeds {
    /** Whether another process runs the session's turn. If that process dies, the turn is closed as interrupted. */
    'recovery.runsElsewhere'(input: { sessionId: string }): boolean
  }
}

/** Nothing tells of a process that dies, so its lock is tried now and then. */
const LOOK_EVERY_MS = 2000

export function serveElsewhere(ctx: Context): void {
  const { agents, rpc, sessionProjections } = ctx
  const due = createNotifier()
  let nextLook: NodeJS.Timeout | undefined
  ctx.effect(() => () => clearTimeout(nextLook))

  async function runsElsewhere({ sessionId }: { sessionId: string }): Promise<boolean> {
    // This closes a turn whose process is gone.
    const { status, session } = await agents.resume(sessionId)
    const elsewhere = status === 'idle' && sessionProjections.stateOf(session, 'progress').open
    if (elsewhere) nextLook ??= setTimeout(() => ((nextLook = undefined), due.notify()), LOOK_EVERY_MS)
    return elsewhere
  }

  rpc.state(
    'recovery.runsElsewhere',
    z.object({ sessionId: z.string() }),
    runsElsewhere,
    due.subscribe,
    (refresh, input) => ctx.on('session/changed', ({ id }) => void (id === input.sessionId && refresh())),
  )
}
