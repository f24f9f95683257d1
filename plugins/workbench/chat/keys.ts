// The keys and the focus of a chat as a whole.
import {
  type KeyboardEvent as ReactKeyboardEvent,
  type RefCallback,
  type RefObject,
  useCallback,
  useEffect,
  useEffectEvent,
} from 'react'
import css from './chat.module.css'
import { typesOnScreen } from './touch.ts'

type Input = RefObject<HTMLTextAreaElement | null>

/** Calls back for an Escape that is meant for nothing else: no menu, dialog, list, other field or drag. */
export function useEscape(input: Input, enabled: boolean, onEscape: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== 'Escape' || event.defaultPrevented || event.repeat || !input.current) return
    const target = event.target as Element
    const isHere = target === document.body || input.current.closest(`.${css.chat}`)?.contains(target)
    const inOtherField = target !== input.current && target.matches('input, textarea')
    if (isHere && !inOtherField && !document.body.matches(':active')) onEscape()
  })
  useEffect(() => {
    if (!enabled) return
    const listener = (event: KeyboardEvent): void => onKeyDown(event)
    addEventListener('keydown', listener)
    return () => removeEventListener('keydown', listener)
  }, [enabled])
}

/** Shift+Tab passes over the attachments and the queue while an approval waits. Says whether it took the key. */
export function tabToApproval(event: ReactKeyboardEvent): boolean {
  if (event.key !== 'Tab' || !event.shiftKey || event.ctrlKey || event.altKey || event.metaKey) return false
  const chat = event.currentTarget.closest(`.${css.chat}`)
  const answer = [...(chat?.querySelectorAll<HTMLElement>(`.${css.dock} [role=alertdialog] button`) ?? [])].at(-1)
  if (!answer) return false
  event.preventDefault()
  answer.focus()
  return true
}

/** From any other control of a chat, goes to its composer. */
export function focusOwnComposer(): void {
  const fields = document.activeElement?.closest(`.${css.chat}`)?.querySelectorAll('textarea') ?? []
  Array.from(fields).at(-1)?.focus()
}

/** For an element whose controls go once they are used, as an approval's do. The composer then gets the focus. */
export function useFocusFallback(input: Input): RefCallback<HTMLElement> {
  return useCallback(
    (element) => {
      if (!element) return
      let focused: Node | undefined
      const note = ({ target }: FocusEvent): void => void (focused = target as Node)
      const removals = new MutationObserver(() => {
        if (!focused || focused.isConnected) return
        focused = undefined
        if (document.activeElement === document.body && !typesOnScreen()) input.current?.focus()
      })
      element.addEventListener('focusin', note)
      removals.observe(element, { childList: true, subtree: true })
      return () => {
        element.removeEventListener('focusin', note)
        removals.disconnect()
      }
    },
    [input],
  )
}
