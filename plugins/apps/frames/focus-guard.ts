// A page that takes the focus by itself would get the keys meant for the composer, and count them as gestures.
import type { LiveFrame } from './live-frame.ts'

/** So soon after a key, the focus moved because of that key or not because of the user at all. */
const KEY_MS = 500
/** An input method's keys are all `Process`. */
const TYPED = /^(.|Process|Backspace)$/u
/** The focus is back a moment late, so a page that keeps trying would get a key now and then. */
const GRABS = { atMost: 4, withinMs: 10_000 }

/** Returns the focus to where it was, unless the frame's gate vouches that the user moved it. */
export class FocusGuard {
  private left?: HTMLElement
  /** Where the focus came from and went, until the gate has answered. */
  private move?: { from?: HTMLElement; to: LiveFrame }
  /** A frame that is stopped never answers. */
  private unwatch?: () => void
  private lastKey = { key: '', at: -Infinity }
  private inWindowAt = 0
  /** When each frame lately took the focus unasked. */
  private readonly grabs = new WeakMap<LiveFrame, number[]>()

  constructor(
    private readonly frames: () => Iterable<LiveFrame>,
    options: AddEventListenerOptions,
  ) {
    addEventListener('keydown', ({ key }) => (this.lastKey = { key, at: performance.now() }), options)
    addEventListener('pointermove', () => (this.lastKey.at = -Infinity), options)
    addEventListener('focusout', ({ target }) => (this.left = target as HTMLElement), options)
    addEventListener('focusin', () => (this.move = undefined), options)
    for (const type of ['focusin', 'pointerdown']) addEventListener(type, () => (this.inWindowAt = Date.now()), options)
    addEventListener('blur', ({ target }) => target === window && this.question(), options)
    // A frame that loses the focus again leaves it nowhere.
    addEventListener('focus', ({ target }) => (target === window ? this.answer(false) : this.passOn(target)), options)
  }

  answer(byUser: boolean): void {
    const { move } = this
    this.move = undefined
    this.unwatch?.()
    if (!move || byUser) return
    move.from?.focus({ preventScroll: true })
    const now = performance.now()
    const grabs = [...(this.grabs.get(move.to) ?? []).filter((at) => now - at < GRABS.withinMs), now]
    this.grabs.set(move.to, grabs)
    if (grabs.length > GRABS.atMost && move.to.element) move.to.halt('grabbed')
  }

  /** A frame's element hears the focus only when the window itself gives it. */
  private passOn(target: EventTarget | null): void {
    const frame = this.frameOf(target)
    if (!frame) return
    this.answer(true)
    // By then the frame has it.
    setTimeout(() => frame.post({ bridle: 'focus-is-back' }))
  }

  private question(): void {
    const frame = this.frameOf(document.activeElement)
    const key = performance.now() - this.lastKey.at < KEY_MS ? this.lastKey.key : ''
    if (!frame || key === 'Tab') return
    this.move = { from: this.left, to: frame }
    this.unwatch?.()
    this.unwatch = frame.status.subscribe(() => frame.element || this.answer(false))
    // The next key would reach the page before its gate has answered.
    if (TYPED.test(key)) setTimeout(() => this.answer(false))
    else frame.post({ bridle: 'who-focused', since: this.inWindowAt })
  }

  private frameOf(target: EventTarget | null): LiveFrame | undefined {
    return [...this.frames()].find(({ element }) => element === target)
  }
}
