import type { BridleError } from '#sdk'

/** How a program of this machine starts a shell on another. Each connection has one of its own. */
export interface Transport {
  /** What its terminals are called. */
  name: string
  env: Record<string, string | undefined>
  /** Starts an `sh` that reads its input and leads a process group. The `first` one lasts as long as the connection. */
  shell(first: boolean, flags?: string[]): string[]
  /** Has `sh` run a script on a terminal. */
  terminal(script: string): string[]
  /** Why the program itself did not start. */
  missing(detail: string): BridleError
  /** Why no connection was made, from the program's errors and its output, with the remedy. */
  failure(complaint: string, output?: Buffer): BridleError
  /** Whether commands get the PATH and the toolchains' settings of an interactive shell, and not only the PATH of a login. */
  readsProfile?: boolean
  close?(): void
}
