// Moves the keyboard between the parts of the window, which are marked with `data-area`.
import { typesOnScreen } from '#sdk/ui'
import type { Shell } from '../services/workbench.ts'

const PRESSABLE = 'a, button, [role=button], [role=radiogroup], [type=checkbox], [type=radio]'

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

/** The places to type come first, from the bottom up. */
function controlsOf(area: Element): HTMLElement[] {
  const controls = [...area.querySelectorAll<HTMLElement>('a[href], button, input, textarea, [tabindex]')].filter(
    ({ tabIndex }) => tabIndex >= 0,
  )
  return [...controls.filter((control) => control.matches('textarea, [role=textbox]')).reverse(), ...controls]
}

function tryFocus(control: HTMLElement | undefined, options?: FocusOptions): boolean {
  control?.focus(options)
  return control === document.activeElement
}

/** Focuses what last had the focus there, or else the place to type, or else the first control. Says whether it could. */
function enter(area: HTMLElement): boolean {
  return [lastFocused.get(area), ...controlsOf(area)].some((control) => tryFocus(control))
}

/** Tab goes on from there to its first control. The area can have the focus only this once, so a click gives it none. */
function focusAreaItself(area: HTMLElement): void {
  area.tabIndex = -1
  area.addEventListener('blur', () => area.removeAttribute('tabindex'), { once: true })
  area.focus({ preventScroll: true })
}

/** A view may load late, so its tab holds the focus meanwhile, until the user acts or something else takes it. */
function focusRestoredTab(shell: Shell): void {
  const done = new AbortController()
  const changes = new MutationObserver(() => {
    const area = areaOfActiveTab(shell)
    if (document.activeElement !== document.body && document.activeElement !== area) return done.abort()
    if (!area) return
    // Nobody asked for the focus to go there, so a stray Space or Enter must press nothing.
    const harmless = controlsOf(area).filter((control) => !control.matches(PRESSABLE))
    if (harmless.some((control) => tryFocus(control, { preventScroll: true }))) done.abort()
    else if (document.activeElement !== area) focusAreaItself(area)
  })
  changes.observe(document.body, { childList: true, subtree: true })
  done.signal.addEventListener('abort', () => changes.disconnect())
  for (const type of ['keydown', 'pointerdown'])
    addEventListener(type, () => done.abort(), { capture: true, signal: done.signal })
}

/** A button such as Continue goes once it has been pressed. The keyboard then stays in its tab, in the place to type if there is one. */
function followPressedButton({ key, target }: KeyboardEvent): void {
  const area = target instanceof HTMLButtonElement && target.closest<HTMLElement>('[data-area^="tab:"]')
  if (!area || (key !== 'Enter' && key !== ' ')) return
  const done = new AbortController()
  const changes = new MutationObserver(() => {
    if (target.isConnected) return
    done.abort()
    requestAnimationFrame(() => {
      if (document.activeElement !== document.body || !area.isConnected) return
      const place = controlsOf(area).find((control) => control.matches('textarea'))
      if (!tryFocus(place, { preventScroll: true })) focusAreaItself(area)
    })
  })
  changes.observe(area, { childList: true, subtree: true })
  done.signal.addEventListener('abort', () => changes.disconnect())
  for (const type of ['focusin', 'pointerdown'])
    addEventListener(type, () => done.abort(), { capture: true, signal: done.signal })
}

/** Goes to the next part of the window that has a control, or to the one before. */
export function focusNextArea(shell: Shell, by: 1 | -1): void {
  const areas = by > 0 ? shownAreas() : shownAreas().reverse()
  const from = document.activeElement?.closest<HTMLElement>('[data-area]') ?? areaOfActiveTab(shell)
  const next = from ? areas.indexOf(from) + 1 : 0
  for (const area of [...areas.slice(next), ...areas.slice(0, next)]) if (enter(area)) return
}

/** The dock does not hear the focus go into a frame, such as a card's, and so takes another tab to be in use. */
export function activateTabOfFrame(shell: Shell): void {
  const { activeElement } = document
  const area = activeElement instanceof HTMLIFrameElement && activeElement.closest<HTMLElement>('[data-area^="tab:"]')
  if (area) shell.dock?.getPanel(area.dataset.area!.slice('tab:'.length))?.api.setActive()
}

export function focusActiveTab(shell: Shell): void {
  const area = areaOfActiveTab(shell)
  if (area && !area.contains(document.activeElement)) enter(area)
}

/** The tab in front gets the focus when a folder opens, and when a key closes the tab, sidebar or panel that had it. */
export function keepFocus(shell: Shell): void {
  let byKeyboard = false
  addEventListener('keydown', () => (byKeyboard = true), { capture: true })
  addEventListener('keydown', followPressedButton, { capture: true })
  // A key that is pressed in a frame is not heard here.
  addEventListener('blur', () => (byKeyboard = true))
  addEventListener('pointerdown', () => (byKeyboard = false), { capture: true })
  addEventListener('focusin', ({ target }) => {
    const area = target instanceof HTMLElement && target.closest('[data-area]')
    if (area) lastFocused.set(area, target)
  })
  shell.state.subscribe((now, before) => {
    if (now.cwd !== before.cwd && now.activeTab && !typesOnScreen()) focusRestoredTab(shell)
    const hasClosed =
      now.tabs.length < before.tabs.length ||
      (before.sidebar && !now.sidebar) ||
      (before.bottomPanel && !now.bottomPanel)
    if (hasClosed && byKeyboard)
      requestAnimationFrame(() => document.activeElement === document.body && focusActiveTab(shell))
  })
}
