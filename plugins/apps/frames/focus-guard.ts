// A page that takes the focus by itself would get the keys meant for the composer, and count them as gestures.
import type { LiveFrame } from './live-frame.ts'

/** So soon after a key, the focus moved because of that key or not because of the user at all. */
const KEY_MS = 500
/** An input method's keys are all `Process`. */
const TYPED = /^(.|Process|Backspace)$/u

/** Returns the focus to where it was, unless the frame's gate vouches that the user moved it. */
export class FocusGuard {
  private left?: HTMLElement
  /** Where the focus came from, until a gate has answered. */
  private takenFrom?: HTMLElement
  /** A frame that is stopped never answers. */
  private unwatch?: () => void
  private lastKey = { key: '', at: -Infinity }

  constructor(
    private readonly frames: () => Iterable<LiveFrame>,
    options: AddEventListenerOptions,
  ) {
    addEventListener('keydown', ({ key }) => (this.lastKey = { key, at: performance.now() }), options)
    addEventListener('pointermove', () => (this.lastKey.at = -Infinity), options)
    addEventListener('focusout', ({ target }) => (this.left = target as HTMLElement), options)
    addEventListener('focusin', () => (this.takenFrom = undefined), options)
    addEventListener('blur', ({ target }) => target === window && this.question(), options)
    // A frame that loses the focus again leaves it nowhere.
    addEventListener('focus', ({ target }) => target === window && this.answer(false), options)
    addEventListener('focus', ({ target }) => this.passOn(target), { ...options, capture: true })
  }

  answer(byUser: boolean): void {
    const { takenFrom } = this
    this.takenFrom = undefined
    this.unwatch?.()
    if (!byUser) takenFrom?.focus({ preventScroll: true })
  }

  /** A frame's element hears the focus only when the window itself gives it. */
  private passOn(target: EventTarget | null): void {
    if (!(target instanceof HTMLIFrameElement)) return
    const frame = [...this.frames()].find(({ element }) => element === target)
    // By then the frame has it.
    setTimeout(() => frame?.post({ bridle: 'focus-is-back' }))
  }

  private question(): void {
    const frame = [...this.frames()].find(({ element }) => element === document.activeElement)
    const key = performance.now() - this.lastKey.at < KEY_MS ? this.lastKey.key : ''
    if (!frame || key === 'Tab') return
    this.takenFrom = this.left
    this.unwatch?.()
    this.unwatch = frame.status.subscribe(() => frame.element || this.answer(false))
    // The next key would reach the page before its gate is asked, and pass for a gesture.
    if (TYPED.test(key)) setTimeout(() => this.answer(false))
    else frame.post({ bridle: 'who-focused' })
  }
}
