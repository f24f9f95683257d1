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

declare module '@deepseek-ai/cordis' {
  interface Events {
    'ssh/changed'(origin: string, status: LinkStatus): void
  }
}
