import type { Disposer } from '#sdk'

const GAP_MS = 60
/** More than this many pixels in that time is scrolling past, and not reading. */
const FLING = { pixels: 300, ms: 200 }

function isInSight(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect()
  return bottom > 0 && top < innerHeight
}

/** Starting a frame is costly, so they start one by one, those in sight first, and none while the user scrolls past. */
export class StartQueue {
  private readonly waiting = new Map<HTMLElement, () => void>()
  private readonly offsets = new WeakMap<Element, number>()
  private scrolls: { time: number; pixels: number }[] = []
  private timer?: ReturnType<typeof setTimeout>

  add(place: HTMLElement, start: () => void): Disposer {
    this.waiting.set(place, start)
    if (!this.timer) this.timer = setTimeout(() => this.next(), GAP_MS)
    return () => void this.waiting.delete(place)
  }

  noteScroll(scroller: Element): void {
    const { scrollTop } = scroller
    const pixels = Math.abs(scrollTop - (this.offsets.get(scroller) ?? scrollTop))
    this.offsets.set(scroller, scrollTop)
    this.scrolls = [...this.recentScrolls(), { time: performance.now(), pixels }]
  }

  private recentScrolls(): typeof this.scrolls {
    return this.scrolls.filter(({ time }) => performance.now() - time < FLING.ms)
  }

  private next(): void {
    const places = [...this.waiting.keys()]
    this.timer = places.length > 0 ? setTimeout(() => this.next(), GAP_MS) : undefined
    if (this.recentScrolls().reduce((sum, { pixels }) => sum + pixels, 0) > FLING.pixels) return
    const place = places.find(isInSight) ?? places[0]
    if (!place) return
    const start = this.waiting.get(place)!
    this.waiting.delete(place)
    start()
  }
}
