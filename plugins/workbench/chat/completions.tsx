import { type KeyboardEvent, type ReactNode, type RefObject, type SyntheticEvent, useState } from 'react'
import { flushSync } from 'react-dom'
import { useStore } from 'zustand'
import { type PickItem, usePickList, useSlot } from '#sdk/ui'
import type { Draft } from './draft.ts'
import { t } from './messages.ts'

const MAX_WORD_CHARS = 200

interface Completions {
  list?: ReactNode
  inputProps: object
  /** Returns whether the list took the key. */
  onKeyDown(event: KeyboardEvent): boolean
}

/** Offers what plugins have for the word at the caret, such as files after `@` and commands after `/`. */
export function useCompletions(draft: Draft, input: RefObject<HTMLTextAreaElement | null>): Completions {
  const text = useStore(draft, (state) => state.text)
  const [caret, setCaret] = useState(0)
  const [dismissedAt, setDismissedAt] = useState<number>()
  // Chinese has no spaces, so a word starts at its trigger unless that follows a letter or digit, as in an address.
  const from = Math.max(caret - MAX_WORD_CHARS, 0)
  const run = /\S*$/.exec(text.slice(from, caret))![0]
  const sources = useSlot('completion')
  const [word] = sources.flatMap((source) => {
    const offset = run.indexOf(source.trigger)
    const start = caret - run.length + offset
    const fits =
      offset >= 0 && caret <= text.length && (source.leading ? start === 0 : !/\w/.test(run.charAt(offset - 1)))
    return fits && start !== dismissedAt ? [{ source, start, query: run.slice(offset + source.trigger.length) }] : []
  })

  const picks = usePickList({
    label: t('suggestions'),
    query: word && word.source.trigger + word.query,
    async search() {
      const alike = sources.filter(({ trigger }) => trigger === word?.source.trigger)
      const { query, source } = word!
      const items = (await Promise.all(alike.map(async (each) => each.search(query)))).flat()
      // Commands come from several sources, and one's loose match must not stand before another's plain one.
      const rank = ({ label }: PickItem): number => (source.leading && !label.startsWith(query) ? 1 : 0)
      return items.sort((a, b) => rank(a) - rank(b))
    },
    onPick({ insert }) {
      if (!word) return
      const end = word.start + insert.length
      flushSync(() => draft.setState({ text: text.slice(0, word.start) + insert + text.slice(caret) }))
      input.current?.setSelectionRange(end, end)
      setCaret(end)
    },
  })

  function onKeyDown(event: KeyboardEvent): boolean {
    if (event.key === 'Escape' && picks.list) {
      event.preventDefault()
      setDismissedAt(word?.start)
    }
    // A command that has been typed in full is sent, not completed.
    const isTyped = picks.items.some(({ insert }) => insert.trim() === text)
    // So is one that was pasted, while the list still shows what was found for another word.
    const isLeftOver = !picks.settled && !picks.items.some(({ insert }) => insert.startsWith(text))
    const whole = word?.source.leading && event.key === 'Enter' && (isTyped || isLeftOver)
    return !whole && picks.onKeyDown(event)
  }

  function follow({ currentTarget }: SyntheticEvent<HTMLTextAreaElement>): void {
    setCaret(currentTarget.selectionStart)
    if (dismissedAt !== undefined && currentTarget.value.length <= dismissedAt) setDismissedAt(undefined)
  }

  return {
    list: picks.list,
    onKeyDown,
    inputProps: { ...picks.inputProps, onSelect: follow, onInput: follow, onBlur: () => setCaret(0), onFocus: follow },
  }
}
