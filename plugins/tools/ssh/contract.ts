import type { NoInput } from '#sdk'

export interface LinkStatus {
  /** `idle` until something needs it. */
  state: 'idle' | 'connecting' | 'connected' | 'down'
  /** Why it is down, with the remedy. */
  problem?: string
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** The aliases in the user's configuration. */
    'ssh.hosts'(input: NoInput): string[]
    'ssh.connect'(input: { origin: string }): void
  }
  interface RpcFeeds {
    'ssh.status'(input: { origin: string }): LinkStatus
  }
}

declare module '#sdk/session-events' {
  interface SessionEventMap {
    /** The link dropped during a call with side effects, and what came of the call is not known. */
    'ssh/outcome-unknown': { callId: string }
  }
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    'ssh/changed'(origin: string, status: LinkStatus): void
  }
}
