import type { SessionNotice } from '../host.ts'
import type { NoInput } from '../rpc.ts'
import type { Session } from '../session.ts'

/** A call that waits for the user: for an approval, an answer, or a verdict on a plan or a routine. */
export interface WaitingCall {
  /** The top session, in whose chat the user meets it. */
  sessionId: string
  cwd: string
  /** Every session from the one that asks up to the top. */
  shownIn: string[]
}

export interface Attention {
  /**
   * A notification on the desktop and in browsers, unless the user is looking at the session. Its body is put in the
   * user's language. A `quote`, such as a bot's answer, is shown as it is in place of the body.
   */
  notify(notice: SessionNotice, quote?: string): void
  /** Notifies under the session's name, and leads to the chat of the top session. */
  tell(session: Session, body: string): void
  isWatched(sessionId: string): boolean
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    attention: Attention
  }
  interface Events {
    /** The user began to look at a session. */
    'attention/watched'(sessionId: string): void
  }
}

declare module '../rpc.ts' {
  interface RpcFeeds {
    'attention.waiting'(input: NoInput): WaitingCall[]
  }
}
