import {
  afterMove,
  BridleError,
  type Context,
  createPluginMessage,
  type Disposer,
  type FolderMove,
  moveOfRoots,
  type Session,
  unlessDamaged,
  UsageError,
} from '#sdk'
import { isWithin } from '#sdk/node'
import { lineageOf } from '#sdk/shared'

interface Move extends FolderMove {
  /** Absent if it is only the folder that is moved. */
  sessionId?: string
  /** The other sessions in `from` and below it go along, those of bots and rooms too. */
  withOthers: boolean
}

/** Moves all of the sessions, with their subagents, or none. Another that is damaged stays behind. */
export function moveSessions(ctx: Context, { sessionId, from, to, withOthers }: Move): string[] {
  const { sessions, sessionProjections } = ctx
  const owner = sessionId && ctx.bail('session/owner', sessionId)
  if (owner && !withOthers)
    throw new UsageError(`Session ${sessionId} belongs to ${owner.name}, and cannot be moved by itself.`)

  const goesAlong = (id: string): boolean => withOthers || lineageOf(ctx, id).at(-1) === sessionId
  function readWhole(id: string): Session {
    const session = sessions.open(id)
    sessionProjections.stateOf(session, 'choices')
    return session
  }
  const moving = sessions
    .list()
    .filter(({ id, cwd }) => isWithin(from, cwd) && goesAlong(id))
    .flatMap(({ id }) => (id === sessionId ? readWhole(id) : (unlessDamaged(() => readWhole(id)) ?? [])))
  if (moving.some(({ id }) => ctx.get('agents')?.get(id)?.status === 'running'))
    throw new BridleError('SESSION_BUSY', `A session is still working in ${from}. Stop it first.`)

  const roots = moveOfRoots({ from, to })
  const holds: Disposer[] = []
  try {
    for (const session of moving) holds.push(session.hold())
    for (const session of moving) {
      const { cwd } = session.header
      const { readOnly } = sessionProjections.stateOf(session, 'choices')
      if (readOnly?.length)
        session.append('session/choices', { readOnly: readOnly.map((path) => afterMove(roots, path)) })
      session.append('session/moved', { from: cwd, to: to + cwd.slice(from.length) })
      const note = `The folder ${roots.from} is now ${roots.to}. Use the new paths, and read a file again before you edit it.`
      session.append('inbox/add', {
        message: createPluginMessage('moved-folders', note),
        target: 'next-step',
        wakes: false,
      })
    }
  } finally {
    for (const release of holds) release()
  }
  return moving.map(({ id }) => id)
}
