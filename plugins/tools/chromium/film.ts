import type { Disposer, Viewport } from '#sdk'
import type { Target } from './devtools.ts'
import type { PageWindow } from './windows.ts'

const FRAME_MS = 40
const STILL_MS = 250
const ROUNDING = 2
const JPEG = { format: 'jpeg', quality: 85 } as const

function castAt(window: Target, maxWidth: number, maxHeight: number): void {
  window.tell('Page.stopScreencast')
  window.tell('Page.startScreencast', { ...JPEG, maxWidth, maxHeight })
}

/** Unless it is being filmed, a hidden window of Electron's stops painting at its next document. Nobody takes these frames. */
export function keepPainting(window: Target): void {
  castAt(window, 16, 16)
}

/** A screencast has CSS pixels only, and may miss the last change. So once the page is still, a sharp picture follows. */
export function film(
  { target: window, camera }: PageWindow,
  { width, height }: Viewport,
  onPicture: (jpeg: string) => void,
): Disposer {
  let [last, timer]: [string?, NodeJS.Timeout?] = []
  let changes = 0

  async function takeStill(): Promise<void> {
    const seen = changes
    const still = await camera.take({ ...JPEG, quality: 92 }).catch(() => undefined)
    if (still && seen === changes) onPicture(still)
  }

  function awaitStillness(): void {
    changes++
    clearTimeout(timer)
    timer = setTimeout(() => void takeStill(), STILL_MS)
  }

  const stop = window.on('Page.screencastFrame', ({ data, sessionId, metadata }) => {
    setTimeout(() => window.tell('Page.screencastFrameAck', { sessionId }), FRAME_MS)
    // Electron lays a hidden window out anew at times, and then shows only a part of the page.
    if (Math.abs(metadata.deviceWidth - width) + Math.abs(metadata.deviceHeight - height) > ROUNDING) {
      window.tell('Emulation.setVisibleSize', { width, height })
      return awaitStillness()
    }
    // Taking a picture has the page painted again.
    if (data === last) return
    onPicture((last = data))
    awaitStillness()
  })
  castAt(window, width, height)
  awaitStillness()
  return () => {
    changes++
    clearTimeout(timer)
    stop()
    keepPainting(window)
  }
}
