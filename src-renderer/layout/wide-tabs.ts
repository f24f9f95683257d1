import type { DockviewApi, IDockviewPanel } from 'dockview-react'

const WIDE_PX = 680

/** A wide tab that comes to the front of a narrow group fills the main area until it leaves. Call the result after each change. */
export function followWideTabs(dock: DockviewApi, isWide: (tabId: string) => boolean): () => void {
  function wideInFront(): IDockviewPanel | undefined {
    return dock.panels.find((panel) => panel.group.activePanel === panel && isWide(panel.id))
  }

  let shown = wideInFront()
  let widened = shown?.api.isMaximized() ?? false
  return () => {
    const panel = wideInFront()
    if (panel === shown) return
    shown = panel
    if (widened) dock.exitMaximizedGroup()
    const isCramped = panel?.api.location.type === 'grid' && panel.group.width < Math.min(WIDE_PX, dock.width)
    widened = isCramped && panel === dock.activePanel && !dock.hasMaximizedGroup()
    if (widened) panel?.api.maximize()
  }
}
