import { BridleError, type Context, createPluginMessage, type Disposer, splitAddress, UsageError } from '#sdk'
import { isWithin } from '#sdk/node'

interface Move {
  sessionId: string
  from: string
  to: string
  /** The other sessions in `from` and below it go along. */
  withOthers: boolean
}

/** Moves all of the sessions, with their subagents, or none. */
export function moveSessions(ctx: Context, { sessionId, from, to, withOthers }: Move): string[] {
  const { sessions, sessionProjections } = ctx
  const owner = ctx.bail('session/owner', sessionId)
  if (owner) throw new UsageError(`Session ${sessionId} belongs to ${owner.name}, and cannot be moved by itself.`)
  if (from === to) return []

  function goesAlong(id: string): boolean {
    const { parentId, name } = ctx.bail('session/owner', id) ?? {}
    return parentId ? goesAlong(parentId) : name === undefined && (withOthers || id === sessionId)
  }
  const moving = sessions
    .list()
    .filter(({ id, cwd }) => isWithin(from, cwd) && goesAlong(id))
    .map(({ id }) => sessions.open(id))
  if (moving.some(({ id }) => ctx.get('agents')?.get(id)?.status === 'running'))
    throw new BridleError('SESSION_BUSY', `A session is still working in ${from}. Stop it first.`)

  const [oldRoot, newRoot] = [splitAddress(from).root, splitAddress(to).root]
  const rebase = (path: string): string => (isWithin(oldRoot, path) ? newRoot + path.slice(oldRoot.length) : path)
  const holds: Disposer[] = []
  try {
    for (const session of moving) holds.push(session.hold())
    for (const session of moving) {
      const { cwd } = session.header
      const { readOnly } = sessionProjections.stateOf(session, 'choices')
      if (readOnly?.length) session.append('session/choices', { readOnly: readOnly.map(rebase) })
      session.append('session/moved', { from: cwd, to: to + cwd.slice(from.length) })
      const note = `The folder ${oldRoot} is now ${newRoot}. Use the new paths, and read a file again before you edit it.`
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
