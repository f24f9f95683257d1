// The keyboard's way from a composer to what waits for an answer above it, and back.
import { type KeyboardEvent, type RefCallback, type RefObject, useCallback, useState } from 'react'
import { typesOnScreen } from './touch.ts'

export interface AnswerDock {
  /** For the element that holds the `chatDock` slot. */
  hold: RefCallback<HTMLElement>
  /** Something there waits for an answer, and there is a keyboard to reach it with. */
  reachable: boolean
  /** For the composer. Shift+Tab passes over whatever lies between. Says whether it took the key. */
  onKeyDown(this: void, event: KeyboardEvent): boolean
}

/** A question's first field, or else the last button. Cards put their refusal last, so a stray key allows nothing. */
function entryOf(card: Element): HTMLElement | undefined {
  return (
    card.querySelector<HTMLElement>('fieldset :is([role=radiogroup], [role=checkbox], input, textarea)') ??
    [...card.querySelectorAll('button')].at(-1)
  )
}

/** A card's controls go once they are used, and `input` then gets the focus. */
export function useAnswerDock(input: RefObject<HTMLElement | null>): AnswerDock {
  const [card, setCard] = useState<Element>()

  const hold = useCallback<RefCallback<HTMLElement>>(
    (dock) => {
      if (!dock) return
      let focused: Node | undefined
      const note = ({ target }: FocusEvent): void => void (focused = target as Node)
      const findCard = (): void => setCard([...dock.querySelectorAll('[data-awaits-answer]')].at(-1))
      const changes = new MutationObserver(() => {
        findCard()
        if (!focused || focused.isConnected) return
        focused = undefined
        if (document.activeElement === document.body && !typesOnScreen()) input.current?.focus()
      })
      findCard()
      dock.addEventListener('focusin', note)
      changes.observe(dock, { childList: true, subtree: true })
      return () => {
        dock.removeEventListener('focusin', note)
        changes.disconnect()
        setCard(undefined)
      }
    },
    [input],
  )

  function onKeyDown(event: KeyboardEvent): boolean {
    if (event.key !== 'Tab' || !event.shiftKey || event.ctrlKey || event.altKey || event.metaKey) return false
    const entry = card && entryOf(card)
    if (!entry) return false
    event.preventDefault()
    entry.focus()
    return true
  }

  return { hold, reachable: card !== undefined && !typesOnScreen(), onKeyDown }
}
