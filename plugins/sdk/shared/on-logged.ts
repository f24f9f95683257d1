import type { Context } from '@deepseek-ai/cordis'
import type { Disposer } from '../registry.ts'
import type { Session } from '../session.ts'

/** Calls `listener` whenever the log gains events of these types, here or in another process. */
export function onLogged(ctx: Context, followed: Session, types: RegExp, listener: () => void): Disposer {
  let seen = followed.length
  return ctx.on('session/changed', (session) => {
    if (session.id !== followed.id) return
    if ([...session.read({ after: seen })].some(({ type }) => types.test(type))) listener()
    seen = session.length
  })
}
