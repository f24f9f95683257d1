import type { NoInput } from '#sdk'
import type { LinkStatus } from '#sdk/node/remote/index'

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** Whether this machine has wsl.exe. It is not started. */
    'wsl.present'(input: NoInput): boolean
    'wsl.distributions'(input: NoInput): string[]
    'wsl.connect'(input: { origin: string }): void
  }
  interface RpcFeeds {
    'wsl.status'(input: { origin: string }): LinkStatus
  }
}
