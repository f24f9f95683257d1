// The page's part in keeping the focus where the user put it.
const host = parent
let lastFocused: HTMLElement | undefined

/** Call it before the page's own scripts run, so that they can neither hear the password nor come before the listener. */
export function followClicks(password: string | undefined): void {
  function noteClick({ isTrusted }: PointerEvent): void {
    if (!isTrusted) return
    lastFocused = undefined
    host.postMessage(password, '*')
  }

  addEventListener('pointerdown', noteClick, true)
  addEventListener('focusin', ({ target }) => (lastFocused = target as HTMLElement), true)
}

export function restoreFocus(): void {
  lastFocused?.focus({ preventScroll: true })
}
