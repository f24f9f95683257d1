// The keys and the focus of a chat as a whole.
import type { RefObject } from 'react'
import { useKeyDown } from '#sdk/ui'
import css from './chat.module.css'

type Input = RefObject<HTMLTextAreaElement | null>

/** Calls back for an Escape that is meant for nothing else: no menu, dialog, list, other field or drag. */
export function useEscape(input: Input, enabled: boolean, onEscape: () => void): void {
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Escape' || event.defaultPrevented || event.repeat || !input.current) return
    const target = event.target as Element
    const isHere = target === document.body || input.current.closest(`.${css.chat}`)?.contains(target)
    const inOtherField = target !== input.current && target.matches('input, textarea')
    if (isHere && !inOtherField && !document.body.matches(':active')) onEscape()
  }
  useKeyDown(onKeyDown, { enabled })
}

/** From any other control of a chat, goes to its composer. */
export function focusOwnComposer(): void {
  const fields = document.activeElement?.closest(`.${css.chat}`)?.querySelectorAll('textarea') ?? []
  Array.from(fields).at(-1)?.focus()
}
