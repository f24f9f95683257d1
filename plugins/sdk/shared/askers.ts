import type { Context } from '@deepseek-ai/cordis'

/** The session that waits for the user, and where the user meets it. */
export interface Asker {
  sessionId: string
  /** Its owner's name for it, if the user did not start it. */
  askerName?: string
  /** The sessions whose chats show the request: its own first, and the top one last. */
  shownIn: string[]
}

export interface Question {
  question: string
  options?: { label: string; description?: string }[]
  multi_select?: boolean
  /** Nothing but its options will do as an answer. */
  optionsOnly?: boolean
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    /** Serial, in a run without a window. A listener that can reach the user returns the answers to each question. */
    'questions/unattended'(asker: Asker, questions: Question[], signal: AbortSignal): Promise<string[][] | undefined>
  }
}

/** A session, then each one that it is part of. */
export function lineageOf(ctx: Context, sessionId: string): string[] {
  const parentId = ctx.bail('session/owner', sessionId)?.parentId
  return [sessionId, ...(parentId === undefined ? [] : lineageOf(ctx, parentId))]
}

export function askerOf(ctx: Context, sessionId: string): Asker {
  return { sessionId, askerName: ctx.bail('session/owner', sessionId)?.name, shownIn: lineageOf(ctx, sessionId) }
}
