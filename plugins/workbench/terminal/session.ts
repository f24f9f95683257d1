import type { Disposer, Pty } from '#sdk'
import { createBatch } from '#sdk/shared'

/** What a window that connects later is shown. */
const HISTORY_CHARS = 500_000
/** The program is held up while a window has this much still to draw. */
const MAX_UNDRAWN_CHARS = 128_000
const BATCH_MS = 5
// oxlint-disable-next-line no-control-regex
const MODE = /\u001b\[\?([\d;]+)[hl]/g

export interface Output {
  text: string
  /** It is the history, which replaces the screen. Whatever it once asked of the terminal must not be answered again. */
  replay?: true
}

interface Viewer {
  send(output: Output): void
  undrawn: number
}

/** A running terminal, with the windows that show it. It outlives them. */
export class TerminalSession {
  private readonly viewers = new Map<string, Viewer>()
  private readonly history: string[] = []
  private historyChars = 0
  private readonly batch = createBatch<string>(BATCH_MS, (pieces) => this.deliver(pieces.join('')))

  constructor(readonly pty: Pty) {
    pty.onData((text) => this.batch.push(text))
  }

  attach(id: string, send: Viewer['send']): Disposer {
    this.batch.flush()
    const viewer = { send, undrawn: 0 }
    this.viewers.set(id, viewer)
    send({ text: this.history.join(''), replay: true })
    return () => {
      if (this.viewers.get(id) === viewer) this.viewers.delete(id)
      this.regulate()
    }
  }

  drawn(id: string, chars: number): void {
    const viewer = this.viewers.get(id)
    if (viewer) viewer.undrawn -= chars
    this.regulate()
  }

  /** Forgets all but the line that is being written, for every window. */
  clear(): void {
    this.batch.flush()
    const all = this.history.join('')
    const cut = all.lastIndexOf('\n') + 1
    // What the program has switched on or off, such as bracketed paste, stays so.
    const modes = new Map(Array.from(all.slice(0, cut).matchAll(MODE), ([code, mode]) => [mode, code]))
    const text = [...modes.values(), all.slice(cut)].join('')
    this.history.splice(0, Infinity, text)
    this.historyChars = text.length
    for (const viewer of this.viewers.values()) viewer.send({ text, replay: true })
  }

  private deliver(text: string): void {
    this.history.push(text)
    this.historyChars += text.length
    while (this.historyChars - this.history[0]!.length > HISTORY_CHARS)
      this.historyChars -= this.history.shift()!.length
    for (const viewer of this.viewers.values()) {
      viewer.undrawn += text.length
      viewer.send({ text })
    }
    this.regulate()
  }

  private regulate(): void {
    if ([...this.viewers.values()].some(({ undrawn }) => undrawn > MAX_UNDRAWN_CHARS)) this.pty.pause()
    else this.pty.resume()
  }
}
