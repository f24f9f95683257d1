import { setTimeout as sleep } from 'node:timers/promises'
import type { Protocol } from 'devtools-protocol'
import type { Target } from './devtools.ts'

const MAX_HOLD_MS = 2000

/** Takes a window's pictures. Electron crashes if a new document arrives during one, so each waits for the other. */
export class Camera {
  private arrival?: PromiseWithResolvers<void>
  private taking: Promise<unknown> = Promise.resolve()

  constructor(private readonly window: Target) {}

  /** In base64. */
  async take(options: Protocol.Page.CaptureScreenshotRequest): Promise<string> {
    while (this.arrival) await this.arrival.promise
    const picture = this.window.send('Page.captureScreenshot', options)
    this.taking = Promise.allSettled([this.taking, picture]).then(() => undefined)
    return (await picture).data
  }

  /** Resolves when the document may be asked for. */
  async expectDocument(): Promise<void> {
    this.arrival ??= Promise.withResolvers()
    await Promise.race([this.taking, sleep(MAX_HOLD_MS, undefined, { ref: false })])
  }

  /** It has arrived, or will not. */
  stopExpecting(): void {
    this.arrival?.resolve()
    this.arrival = undefined
  }
}
