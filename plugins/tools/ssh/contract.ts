import type { NoInput } from '#sdk'
import type { LinkStatus } from '#sdk/node/remote/index'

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
