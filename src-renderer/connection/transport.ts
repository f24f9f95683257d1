import type { RpcChannel } from '#sdk'

/** What a transport tells the connection, as often as it happens. */
export interface TransportEvents {
  opened(channel: RpcChannel): void
  /** With a `reason`, nothing is trying to reconnect. */
  lost(reason?: string): void
  refused(): void
}
