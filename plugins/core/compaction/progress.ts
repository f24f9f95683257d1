import { z } from 'zod'
import { codeOf, type Context, type Session } from '#sdk'
import { createNotifier } from '#sdk/shared'

declare module '#sdk/rpc' {
  interface RpcFeeds {
    /** Whether a summary is being written. The log cannot say, since a crash leaves one begun. */
    'compaction.working'(input: { sessionId: string }): boolean
  }
}

const changes = createNotifier()
const writing = new WeakSet<Session>()

export async function whileSummarising<Result>(session: Session, work: () => Promise<Result>): Promise<Result> {
  writing.add(session)
  changes.notify()
  try {
    session.append('compaction/start', {})
    return await work()
  } finally {
    writing.delete(session)
    changes.notify()
  }
}

function isWrittenElsewhere(session: Session): boolean {
  if (session.findLast('compaction/start')?.seq !== session.length) return false
  try {
    session.hold()()
    return false
  } catch (error) {
    return codeOf(error) === 'SESSION_BUSY'
  }
}

export function serveProgress({ rpc, sessions }: Context): void {
  rpc.state(
    'compaction.working',
    z.object({ sessionId: z.string() }),
    ({ sessionId }) => {
      const session = sessions.open(sessionId)
      return writing.has(session) || isWrittenElsewhere(session)
    },
    changes.subscribe,
  )
}
