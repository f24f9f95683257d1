import type { SessionNotice } from './host.ts'

export interface Attention {
  /** For what the kernel words itself, because it is needed most when no window is open. */
  language(): Promise<'en' | 'zh'>
  /** A notification on the desktop and in browsers, unless the user is looking at the session. */
  notify(notice: SessionNotice): void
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
