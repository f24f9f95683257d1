// What the host's main thread and a guest's thread share.
import type { MessagePort } from 'node:worker_threads'
import type { GuestStart } from '#sdk/shared/plugin-host'

export interface ThreadSetup extends GuestStart {
  quickJs?: WebAssembly.Module
  counters: Int32Array
  /** Replies to blocking calls, which cannot wait for the event loop. */
  answers: MessagePort
}

/** A message of the bridge, or the thread's own request to be stopped. */
export type ThreadMessage = string | { stop: string }

/** The places in `counters`. */
export const BEATS = 0
export const ANSWERED = 1

export const BEAT_MS = 500

export function outOfMemory(memoryMb: number): string {
  return `It used up its ${memoryMb} MB of memory.`
}
