import type { Session } from '../session.ts'

/** For a session that begins with something other than a request, and so has nothing to be named after. */
export function titleIfUntitled(session: Session, title: string): void {
  if (!session.findLast('session/title')) session.append('session/title', { title, by: 'auto' })
}
