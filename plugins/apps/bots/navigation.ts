import { createStore } from 'zustand'
import type { Bot } from '#sdk'
import { useWindow } from '#sdk/ui'
import type { BotDraft } from './templates.ts'

/** The form on show, whichever view asked for it. */
export const form = createStore<{ draft?: BotDraft }>(() => ({}))

export function openForm(draft: BotDraft): void {
  form.setState({ draft })
}

/** A conversation opens in its own folder, where the paths in it lead somewhere. */
export function useOpenChat(): (bot: Bot) => void {
  const { actions } = useWindow()
  return ({ cwd, sessionId }) => actions.run('chat.open', { cwd, sessionId })
}
