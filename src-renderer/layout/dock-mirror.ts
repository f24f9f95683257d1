import type { DockviewApi } from 'dockview-react'
import type { Disposer } from '#sdk'
import type { Tab } from '#sdk/ui'
import type { Shell } from '../services/workbench.ts'

/** Makes the dock show the shell's tabs, and tells the shell what the user does to them. */
export function mirrorTabs(dock: DockviewApi, shell: Shell, titleOf: (tab: Tab) => string): Disposer {
  const { cwd, arrangement } = shell.state.getState()
  let drawing = false

  /** The dock of a folder that was left lives on for a moment, and must not touch the next folder's tabs. */
  function unlessEcho(change: () => void): void {
    if (!drawing && shell.state.getState().cwd === cwd) change()
  }

  function draw(): void {
    const { tabs, activeTab } = shell.state.getState()
    drawing = true
    for (const tab of tabs) {
      const title = titleOf(tab)
      const panel = dock.getPanel(tab.id) ?? dock.addPanel({ id: tab.id, component: 'tab', title })
      if (panel.title !== title) panel.api.setTitle(title)
    }
    for (const panel of dock.panels) if (!tabs.some(({ id }) => id === panel.id)) dock.removePanel(panel)
    if (activeTab && dock.activePanel?.id !== activeTab) dock.getPanel(activeTab)?.api.setActive()
    drawing = false
  }

  try {
    if (arrangement) dock.fromJSON(arrangement)
  } catch {
    // An arrangement that this version cannot read costs only the splits.
    dock.clear()
  }
  draw()

  const unsubscribe = shell.state.subscribe((now, before) => {
    // The dock may be in the middle of the very change that is being reported.
    if (now.tabs !== before.tabs || now.activeTab !== before.activeTab) queueMicrotask(() => unlessEcho(draw))
  })
  const listeners = [
    dock.onDidRemovePanel(({ id }) => unlessEcho(() => shell.close(id))),
    dock.onDidActivePanelChange(() =>
      unlessEcho(() => dock.activePanel && shell.state.setState({ activeTab: dock.activePanel.id })),
    ),
    dock.onDidLayoutChange(() => unlessEcho(() => shell.state.setState({ arrangement: dock.toJSON() }))),
  ]
  return () => {
    unsubscribe()
    for (const listener of listeners) listener.dispose()
  }
}
