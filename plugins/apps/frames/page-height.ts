// A frame is as high as its page. A page that is as high as its frame, as a 3D scene often is, would grow for ever.
import { SCENE_HEIGHT } from './wire.ts'

export function followHeight(tell: (height: number) => void): void {
  const root = document.documentElement
  let last: { frame: number; page: number } | undefined
  /** How often in a row the page has changed by just as much as its frame. */
  let follows = 0
  let told: number | undefined

  function measure(): void {
    const now = { frame: innerHeight, page: Math.ceil(root.getBoundingClientRect().height) }
    const [frameGrew, pageGrew] = [now.frame - (last ?? now).frame, now.page - (last ?? now).page]
    if (frameGrew !== 0) follows = frameGrew === pageGrew ? follows + 1 : 0
    else if (pageGrew > 0) follows = 0
    last = now
    if (follows > 1) root.toggleAttribute('data-scene', true)
    const wanted = follows > 0 ? SCENE_HEIGHT : now.page
    if (wanted !== told) tell((told = wanted))
  }

  // A frame out of sight is not drawn, and so hears nothing from its observer.
  measure()
  new ResizeObserver(measure).observe(root)
  // After the page's own listeners.
  addEventListener('resize', () => requestAnimationFrame(measure))
}
