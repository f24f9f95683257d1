// What Electron's main process and the kernel's utility process say to each other.
import type { Desktop } from '#sdk'

export type ShellFunctions = Required<Omit<Desktop, 'kind' | 'startPluginHost'>>

/** What the kernel may ask of main. */
export interface MainFunctions extends ShellFunctions {
  /** Its port follows, in a `HOST_PORT` message. It ends when that port closes. */
  startPluginHost(): void
  /** The boot failed in a way that a restart would not mend. */
  failed(reason: string): void
}

/** What main may ask of the kernel. */
export interface SupervisedFunctions {
  /** With the user's environment. The process's own has Chromium's additions, and lacks the variables that are empty. */
  start(env: Record<string, string | undefined>): void
  stop(): Promise<void>
}

/** Sent with the kernel's end of a window's MessagePort. */
export const NEW_CLIENT = 'new-client'
export const HOST_PORT = 'host-port'
