import type { DockviewApi, IDockviewPanel } from 'dockview-react'
import type { Actions, SlotRegistry } from '#sdk/ui'
import { t } from '../messages.ts'
import type { Shell } from '../services/workbench.ts'
import { activateTabOfFrame, focusActiveTab, focusNextArea, keepFocus } from './focus.ts'
import { floatingAt } from './tab-places.ts'

function split(panel: IDockviewPanel, position: 'right' | 'bottom'): void {
  if (panel.group.size > 1) panel.api.moveTo({ group: panel.group, position })
  else panel.group.api.moveTo({ position })
}

function toggleFloating(panel: IDockviewPanel, dock: DockviewApi): void {
  if (panel.api.location.type === 'floating') panel.group.api.moveTo({ position: 'right' })
  else dock.addFloatingGroup(panel, floatingAt(dock))
}

function step(panel: IDockviewPanel, dock: DockviewApi, by: number): void {
  const { panels } = dock
  panels.at((panels.indexOf(panel) + by) % panels.length)?.api.setActive()
}

/** Everything that the pointer can do to the layout, as actions for the keyboard, the palette and the menus. */
export function registerLayoutActions(actions: Actions, shell: Shell, slots: SlotRegistry): void {
  function toggle(area: 'sidebar' | 'bottomPanel'): () => void {
    let last: string | undefined
    return () => {
      const shown = shell.state.getState()[area]
      shell.show(area, shown ? undefined : (last ?? slots.entries(area)[0]?.id))
      last = shown ?? last
    }
  }

  function onTab(act: (panel: IDockviewPanel, dock: DockviewApi) => unknown): () => unknown {
    return () => {
      activateTabOfFrame(shell)
      return shell.dock?.activePanel && act(shell.dock.activePanel, shell.dock)
    }
  }

  /** The keyboard goes along, once the tab is drawn. */
  function goToTab(by: number): () => unknown {
    return onTab((panel, dock) => {
      step(panel, dock, by)
      requestAnimationFrame(() => focusActiveTab(shell))
    })
  }

  async function closeOthers(panel: IDockviewPanel): Promise<void> {
    for (const other of panel.group.panels.filter((each) => each !== panel))
      if (!(await shell.requestClose(other.id))) return
  }

  const table = [
    ['sidebar.toggle', 'toggleSidebar', 'view', 'Mod+B', toggle('sidebar')],
    ['panel.toggle', 'togglePanel', 'view', 'Mod+J', toggle('bottomPanel')],
    ['tab.close', 'closeTab', 'file', 'Mod+W', onTab(({ id }) => shell.requestClose(id))],
    ['tab.closeOthers', 'closeOthers', undefined, undefined, onTab(closeOthers)],
    ['tab.keep', 'keepOpen', undefined, undefined, onTab(({ id }) => shell.update(id, { preview: false }))],
    ['tab.next', 'nextTab', 'go', 'Ctrl+PageDown', goToTab(1)],
    ['tab.previous', 'previousTab', 'go', 'Ctrl+PageUp', goToTab(-1)],
    ['area.next', 'nextArea', 'go', 'F6', () => focusNextArea(shell, 1)],
    ['area.previous', 'previousArea', 'go', 'Shift+F6', () => focusNextArea(shell, -1)],
    ['tab.splitRight', 'splitRight', 'view', 'Mod+\\', onTab((panel) => split(panel, 'right'))],
    ['tab.splitDown', 'splitDown', 'view', 'Mod+Shift+\\', onTab((panel) => split(panel, 'bottom'))],
    ['tab.float', 'float', 'view', undefined, onTab(toggleFloating)],
    [
      'tab.maximise',
      'maximise',
      'view',
      'Mod+Shift+M',
      onTab(({ api }) => (api.isMaximized() ? api.exitMaximized() : api.maximize())),
    ],
  ] as const
  for (const [id, label, menu, shortcut, run] of table)
    actions.register({ id, label: () => t(label), menu, shortcut, run })
  keepFocus(shell)
}
