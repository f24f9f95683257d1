import type { NoInput } from '../rpc.ts'

/** Where the window is served. Beyond loopback it takes `tls` or `tunnel`. */
export interface Listening {
  /** 0 takes a free one. */
  port: number
  host: string
  /** PEM files, or `true` for a certificate that Bridle signs itself. */
  tls?: boolean | { cert: string; key: string }
  /** The address at which something else, that encrypts, leads here. */
  tunnel?: string
}

export interface ServedAddress {
  /** The ones that other devices can reach come first. */
  origins: string[]
  port: number
  /** Of the certificate, by SHA-256. */
  fingerprint?: string
}

export type Pairing =
  | { state: 'waiting'; code: string; links: string[]; expiresAt: number }
  | { state: 'paired'; device: string }
  /** It ran out of time, or too many wrong codes were tried. */
  | { state: 'expired' }

/** A client offers the subprotocols `bridle` and its token. With this and a code in the token's place, it is sent one. */
export const PAIRING_PREFIX = 'pair.'
export const SOCKET_CLOSE = { notJson: 1007, refused: 4401, throttled: 4429 } as const

declare module '../rpc.ts' {
  interface RpcFeeds {
    /** Serves the window for as long as the feed is open, to paired devices and to whoever has `token`. */
    'remote.serve'(input: Listening & { token: string }): ServedAddress
    /** A code that pairs one device, good for five minutes while the feed is open. */
    'remote.pairing'(input: NoInput): Pairing
  }
}
