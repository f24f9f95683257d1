import type { SessionNotice } from '../host.ts'

export interface Attention {
  /**
   * A notification on the desktop and in browsers, unless the user is looking at the session. Its body is put in the
   * user's language. A `quote`, such as a bot's answer, is shown as it is in place of the body.
   */
  notify(notice: SessionNotice, quote?: string): void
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
