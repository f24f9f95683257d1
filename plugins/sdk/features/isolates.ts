import type { Confinement } from '../sandbox.ts'

/**
 * What one side of a bridge lets the other call. Arguments and results are JSON, in which functions, abort signals
 * and bytes may stand too. A function or signal can only be an argument, and lives until its call has ended.
 */
export type BridgeMethods = Record<string, (...args: never[]) => unknown>

export interface GuestScript {
  /** The file name in its stack traces. */
  name: string
  source: string
}

export interface GuestOptions {
  /**
   * Evaluated in order. Besides the language they have timers, `AbortController`, `URL`, text encoding, and the global
   * `kernel`, with `call(method, ...args)`, `notify(method, ...args)` and `serve(methods)`.
   */
  scripts: GuestScript[]
  /** Their arguments come from foreign code, so each method checks its own. */
  methods: BridgeMethods
  memoryMb: number
  /** How long it may compute without a pause. */
  spinMs: number
  /** Runs it in a Node process of its own instead of an isolate. */
  node?: { cwd: string; env: Record<string, string>; confinement: Confinement }
}

/** Foreign code that is running. */
export interface Guest {
  /** Rejects with what the method threw, stack included, or with GUEST_STOPPED. */
  call(method: string, ...args: unknown[]): Promise<unknown>
  notify(method: string, ...args: unknown[]): void
  /** Why it ended: it threw outside any call, spun, ran out of memory or flooded the bridge, or `stop` was called. */
  readonly stopped: Promise<string>
  stop(reason: string): void
}

interface Isolates {
  /** Returns at once: calls wait until the scripts have run. The plugin host starts with the first isolate. */
  start(options: GuestOptions): Guest
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    isolates: Isolates
  }
}
