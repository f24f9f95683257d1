import type { Disposer, Viewport } from '#sdk'
import type { Target } from './devtools.ts'

const FRAME_MS = 40
const STILL_MS = 250
const JPEG = { format: 'jpeg', quality: 85 } as const

/** A screencast has CSS pixels only, and may miss the last change. So once the page is still, a sharp picture follows. */
export function film(window: Target, viewport: Viewport, onPicture: (jpeg: string) => void): Disposer {
  let [last, timer]: [string?, NodeJS.Timeout?] = []
  let changes = 0

  async function takeStill(): Promise<void> {
    const seen = changes
    const still = await window.send('Page.captureScreenshot', { ...JPEG, quality: 92 }).catch(() => undefined)
    if (still && seen === changes) onPicture(still.data)
  }

  function awaitStillness(): void {
    changes++
    clearTimeout(timer)
    timer = setTimeout(() => void takeStill(), STILL_MS)
  }

  const stop = window.on('Page.screencastFrame', ({ data, sessionId }) => {
    setTimeout(() => window.tell('Page.screencastFrameAck', { sessionId }), FRAME_MS)
    // Taking a picture has the page painted again.
    if (data === last) return
    onPicture((last = data))
    awaitStillness()
  })
  window.tell('Page.startScreencast', { ...JPEG, maxWidth: viewport.width, maxHeight: viewport.height })
  awaitStillness()
  return () => {
    changes++
    clearTimeout(timer)
    stop()
    window.tell('Page.stopScreencast')
  }
}
