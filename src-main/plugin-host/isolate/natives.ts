/** All that an isolate can ask of its thread. Only strings cross. */
export interface Natives {
  post(text: string): void
  ask(text: string): string
  stop(reason: string): void
  setTimer(id: string, delayMs: string): void
  clearTimer(id: string): void
  /** The text that the bytes hold, as JSON. */
  decode(encoding: string, hex: string): string
  /** Sixteen bytes, in hex. */
  random(): string
  webScript(): string
}

/** How the thread enters the isolate. The runtime puts these beside the natives. */
export interface Entries {
  receive(text: string): void
  fire(timerId: string): void
}

export const natives = Reflect.get(globalThis, 'natives') as Natives & Entries
