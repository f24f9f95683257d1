import type { AddPanelPositionOptions, DockviewApi, IDockviewPanel } from 'dockview-react'
import { flushSync } from 'react-dom'
import type { Disposer } from '#sdk'
import type { SlotEntry, Tab, TabPlace } from '#sdk/ui'
import { t } from '../messages.ts'
import type { Shell } from '../services/workbench.ts'
import { floatingAt, movePanel, positionOf } from './tab-places.ts'
import { followWideTabs } from './wide-tabs.ts'

export function titleOf(tab: Tab, kind: SlotEntry<'mainView'> | undefined): string {
  return tab.title || (kind?.label() ?? tab.view)
}

/** Makes the dock show the shell's tabs, and tells the shell what the user does to them. */
export function mirrorTabs(
  dock: DockviewApi,
  shell: Shell,
  kindOf: (tab: Tab) => SlotEntry<'mainView'> | undefined,
): Disposer {
  const { cwd, arrangement } = shell.state.getState()
  let drawing = false
  /** The ids of the last active tab that is no document, and of the last that is one. */
  const lastActive: string[] = []
  shell.dock = dock

  /** The dock of a folder that was left lives on for a moment, and must not touch the next folder's tabs. */
  function unlessEcho(change: () => void): void {
    if (!drawing && shell.state.getState().cwd === cwd) change()
  }

  /** A new tab joins the group last used for its sort. The first document opens to the right, any other sort to the left. */
  function placeFor(tab: Tab): AddPanelPositionOptions | undefined {
    if (shell.onPhone) return undefined
    const wanted = Boolean(kindOf(tab)?.document)
    const docked = dock.panels.filter(({ api }) => api.location.type === 'grid')
    const peers = docked.filter(({ params }) => Boolean(params?.document) === wanted)
    const peer = peers.find(({ id }) => id === lastActive[Number(wanted)]) ?? peers.at(-1)
    if (peer) return { referenceGroup: peer.group }
    return docked.length > 0 ? { direction: wanted ? 'right' : 'left' } : undefined
  }

  function add(tab: Tab, place?: TabPlace): IDockviewPanel {
    const { document, keepAlive } = kindOf(tab) ?? {}
    const renderer = keepAlive ? 'always' : undefined
    const where =
      place?.side === 'floating'
        ? { floating: floatingAt(dock, place.box) }
        : { position: place ? positionOf(dock, tab.id, place) : placeFor(tab) }
    return dock.addPanel({ id: tab.id, component: 'tab', params: { document }, renderer, ...where })
  }

  function draw(): void {
    const { tabs, activeTab } = shell.state.getState()
    drawing = true
    for (const tab of tabs) {
      const plain = titleOf(tab, kindOf(tab))
      const title = tab.dirty ? t('unsaved', { title: plain }) : plain
      const place = shell.wantedPlaces.get(tab.id)
      const open = dock.getPanel(tab.id)
      if (open && place) movePanel(dock, open, place)
      const panel = open ?? add(tab, place)
      if (panel.title !== title) panel.api.setTitle(title)
    }
    shell.wantedPlaces.clear()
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
  const fitWideTabs = followWideTabs(dock, (id) =>
    shell.state.getState().tabs.some((tab) => tab.id === id && kindOf(tab)?.wide),
  )

  const unsubscribe = shell.state.subscribe((now, before) => {
    // The dock may be in the middle of the very change that is being reported.
    if (now.tabs === before.tabs && now.activeTab === before.activeTab) return
    queueMicrotask(() => {
      // The views follow first, while they are still in the document: only then can one hand on a frame alive.
      flushSync(() => {})
      unlessEcho(draw)
      unlessEcho(fitWideTabs)
    })
  })
  const listeners = [
    dock.onDidRemovePanel(({ id }) => unlessEcho(() => void shell.requestClose(id).then(() => unlessEcho(draw)))),
    dock.onDidActivePanelChange(() => {
      const panel = dock.activePanel
      if (panel) lastActive[Number(Boolean(panel.params?.document))] = panel.id
    }),
    dock.onDidActivePanelChange(() =>
      unlessEcho(() => dock.activePanel && shell.state.setState({ activeTab: dock.activePanel.id })),
    ),
    dock.onDidLayoutChange(() => unlessEcho(() => shell.state.setState({ arrangement: dock.toJSON() }))),
  ]
  return () => {
    if (shell.dock === dock) shell.dock = undefined
    unsubscribe()
    for (const listener of listeners) listener.dispose()
  }
}
