// Passes the user's keys on to the page, and keeps what is sent in order.
import { type ComponentProps, type KeyboardEvent, type MouseEvent, useRef } from 'react'
import type { InputOutcome, UserInput } from '#sdk'
import { useWindow } from '#sdk/ui'
import type { PageKey } from './rpc.ts'

export type SendInput = (input: UserInput) => void

export function modifiersOf({ altKey, ctrlKey, metaKey, shiftKey }: KeyboardEvent | MouseEvent): number {
  return Number(altKey) + 2 * Number(ctrlKey) + 4 * Number(metaKey) + 8 * Number(shiftKey)
}

/** One at a time. Moves and turns of the wheel that pile up meanwhile become one. */
export function usePageInput(page: PageKey, onOutcome: (outcome: InputOutcome, input: UserInput) => void): SendInput {
  const { kernel } = useWindow()
  const waiting = useRef<UserInput[]>([])

  async function sendAll(queue: UserInput[]): Promise<void> {
    for (let input = queue[0]; input; queue.shift(), input = queue[0])
      // A page that has ended says so itself.
      onOutcome(await kernel.call('browser.input', { page, input }).catch(() => ({})), input)
  }

  return (input) => {
    const queue = waiting.current
    const last = queue.length > 1 ? queue.at(-1) : undefined
    if (input.kind === 'move' && last?.kind === 'move') Object.assign(last, input)
    else if (input.kind === 'wheel' && last?.kind === 'wheel')
      Object.assign(last, { deltaX: last.deltaX + input.deltaX, deltaY: last.deltaY + input.deltaY })
    else if (queue.push(input) === 1) void sendAll(queue)
  }
}

/** For a text area that stands in for the page, so that an input method has something to compose in. */
export function keyboardFor(send: SendInput, leave: () => void): ComponentProps<'textarea'> {
  function onKey(kind: 'keyDown' | 'keyUp', event: KeyboardEvent): void {
    const { key, code, keyCode, ctrlKey, metaKey, shiftKey, nativeEvent } = event
    const isShortcut = (ctrlKey || metaKey) && !event.getModifierState('AltGraph')
    // An input method has it, or it ends in an `input` or a `paste` event.
    if (nativeEvent.isComposing || keyCode === 229 || key === 'Dead' || event.getModifierState('AltGraph')) return
    // The workbench keeps its own shortcuts.
    if (isShortcut && !/^([acxyz]|Arrow\w+|Backspace|Delete|Home|End|Enter)$/i.test(key)) return
    event.preventDefault()
    event.stopPropagation()
    if (key === 'Escape' && shiftKey) return leave()
    if (isShortcut && /^[cx]$/i.test(key) && kind === 'keyDown') send({ kind: 'copy' })
    send({ kind, key, code, keyCode, modifiers: modifiersOf(event) })
  }

  function takeText(field: HTMLTextAreaElement): void {
    if (field.value) send({ kind: 'text', text: field.value })
    field.value = ''
  }

  return {
    onKeyDown: (event) => onKey('keyDown', event),
    onKeyUp: (event) => onKey('keyUp', event),
    onInput: ({ nativeEvent, currentTarget }) =>
      void ((nativeEvent as InputEvent).isComposing || takeText(currentTarget)),
    onCompositionEnd: ({ currentTarget }) => takeText(currentTarget),
  }
}
