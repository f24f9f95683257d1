import { createStore } from 'zustand'
import type { Bot } from '#sdk'
import { useReport, useWindow } from '#sdk/ui'
import type { BotDraft } from './templates.ts'

/** The form on show, whichever view asked for it. */
export const form = createStore<{ draft?: BotDraft }>(() => ({}))

export function openForm(draft: BotDraft): void {
  form.setState({ draft })
}

/** A conversation opens in its own folder, where the paths in it lead somewhere. */
export function useOpenChat(): (bot: Bot) => Promise<void> {
  const { actions, workbench } = useWindow()
  const report = useReport()
  return async ({ cwd, sessionId }) => {
    if (workbench.state.getState().cwd !== cwd) await workbench.openWorkspace(cwd).catch(report)
    actions.run('chat.open', { sessionId })
  }
}
