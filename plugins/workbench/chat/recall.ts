import { type KeyboardEvent, useRef } from 'react'
import { useWindow } from '#sdk/ui'
import type { Draft, DraftOwner } from './draft.ts'

interface Browsing {
  draft: Draft
  /** The empty composer, then the earlier messages, newest first. Absent while they are on their way. */
  texts?: string[]
  place: number
}

/**
 * Up in an empty composer brings back earlier messages, and Down the later ones. Text of the user's own is never
 * replaced: once a message is edited, the arrows move the caret. The handler returns whether it took the key.
 */
export function useRecall(owner: DraftOwner, draft: Draft): (event: KeyboardEvent<HTMLTextAreaElement>) => boolean {
  const { kernel, workbench } = useWindow()
  const browsing = useRef<Browsing>(undefined)

  function show(state: Browsing): void {
    if (!state.texts) return
    state.place = Math.min(Math.max(state.place, 0), state.texts.length - 1)
    draft.setState({ text: state.texts[state.place] })
  }

  async function begin(): Promise<void> {
    const state: Browsing = { draft, place: 1 }
    browsing.current = state
    const typed = await kernel.call('sessions.typed', owner).catch((error: unknown) => void workbench.report(error))
    state.texts = ['', ...(typed ?? [])]
    if (draft.getState().text === '') show(state)
  }

  return (event) => {
    const by = { ArrowUp: 1, ArrowDown: -1 }[event.key]
    if (!by || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return false
    const { value, selectionStart, selectionEnd } = event.currentTarget
    const state = browsing.current?.draft === draft ? browsing.current : undefined
    const goesOn = state && (state.texts ? value !== '' && value === state.texts[state.place] : value === '')
    const atEdge = !(by > 0 ? value.slice(0, selectionStart) : value.slice(selectionEnd)).includes('\n')
    if (goesOn && atEdge) {
      state.place += by
      show(state)
    } else if (value === '' && by > 0) void begin()
    else return false
    event.preventDefault()
    return true
  }
}
