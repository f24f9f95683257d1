// Moves the keyboard between the parts of the window, which are marked with `data-area`.
import type { Shell } from '../services/workbench.ts'

const lastFocused = new WeakMap<Element, HTMLElement>()

function isShown(element: HTMLElement): boolean {
  return element.checkVisibility({ checkVisibilityCSS: true })
}

function shownAreas(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>('[data-area]')].filter(isShown)
}

function areaOfActiveTab(shell: Shell): HTMLElement | undefined {
  const { activeTab } = shell.state.getState()
  return shownAreas().find(({ dataset }) => dataset.area === `tab:${activeTab}`)
}

/** Focuses what last had the focus there, or else the place to type, or else the first control. Says whether it could. */
function enter(area: HTMLElement): boolean {
  const controls = [...area.querySelectorAll<HTMLElement>('a[href], button, input, textarea, [tabindex]')].filter(
    ({ tabIndex }) => tabIndex >= 0,
  )
  const typed = controls.filter((control) => control.matches('textarea, [role=textbox]')).reverse()
  return [lastFocused.get(area), ...typed, ...controls].some((control) => {
    control?.focus()
    return control === document.activeElement
  })
}

/** Goes to the next part of the window that has a control, or to the one before. */
export function focusNextArea(shell: Shell, by: 1 | -1): void {
  const areas = by > 0 ? shownAreas() : shownAreas().reverse()
  const from = document.activeElement?.closest<HTMLElement>('[data-area]') ?? areaOfActiveTab(shell)
  const next = from ? areas.indexOf(from) + 1 : 0
  for (const area of [...areas.slice(next), ...areas.slice(0, next)]) if (enter(area)) return
}

export function focusActiveTab(shell: Shell): void {
  const area = areaOfActiveTab(shell)
  if (area && !area.contains(document.activeElement)) enter(area)
}

/** When a key closes the tab, sidebar or panel that has the focus, the tab in front gets it. */
export function keepFocus(shell: Shell): void {
  let byKeyboard = false
  addEventListener('keydown', () => (byKeyboard = true), { capture: true })
  addEventListener('pointerdown', () => (byKeyboard = false), { capture: true })
  addEventListener('focusin', ({ target }) => {
    const area = target instanceof HTMLElement && target.closest('[data-area]')
    if (area) lastFocused.set(area, target)
  })
  shell.state.subscribe((now, before) => {
    const hasClosed =
      now.tabs.length < before.tabs.length ||
      (before.sidebar && !now.sidebar) ||
      (before.bottomPanel && !now.bottomPanel)
    if (hasClosed && byKeyboard)
      requestAnimationFrame(() => document.activeElement === document.body && focusActiveTab(shell))
  })
}
