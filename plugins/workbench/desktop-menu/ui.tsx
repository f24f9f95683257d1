import { useEffect } from 'react'
import { useStore } from 'zustand'
import type { Context } from '#sdk'
import { createUiState, type DesktopBridge, type PortMessage, useWindow } from '#sdk/ui'
import { menuBar, t, textMenu } from './menus.ts'

export const name = 'desktop-menu'
export const inject = ['slots', 'actions', 'kernel', 'workbench']

const ZOOM = { key: 'zoom', step: 0.5, min: -3, max: 5 }

/** The native menus and zoom. A browser has its own. */
export function apply(ctx: Context): void {
  const { bridle: bridge } = window as { bridle?: DesktopBridge }
  if (!bridge) return
  const { actions } = ctx

  /** As a view, it is drawn anew when the language changes. */
  function Menus(): null {
    const listed = useStore(useWindow().actions.listed)
    useEffect(() => bridge?.setMenus({ bar: menuBar(listed), textMenu: textMenu() }), [listed])
    return null
  }

  function onMessage({ source, data }: MessageEvent<PortMessage | null>): void {
    if (source !== window) return
    if (data?.bridle === 'action') actions.run(data.id, data.args as never)
    // The page hears no key that is pressed in a frame, such as a card's. Any other it has heard, and chosen to leave.
    if (data?.bridle === 'unhandled-shortcut' && document.activeElement instanceof HTMLIFrameElement)
      actions.run(data.id, {})
  }

  ctx.slots.add('overlay', { id: 'desktop-menu', view: Menus })
  ctx.effect(() => {
    addEventListener('message', onMessage)
    return () => removeEventListener('message', onMessage)
  })
  actions.register({ id: 'window.reload', label: () => t('reload'), menu: 'view', run: () => location.reload() })
  offerZoom(ctx, bridge)
}

function offerZoom({ actions, kernel, workbench }: Context, bridge: DesktopBridge): void {
  const memory = createUiState(kernel, workbench.report)
  let level = 0

  function zoomTo(wanted: number): void {
    level = Math.min(Math.max(wanted, ZOOM.min), ZOOM.max)
    bridge.setZoomLevel(level)
    memory.set(ZOOM.key, { level })
  }

  memory.get<{ level: number }>(ZOOM.key).then((saved) => saved && zoomTo(saved.level), workbench.report)
  actions.register({
    id: 'zoom.in',
    label: () => t('zoomIn'),
    shortcut: 'Mod+=',
    menu: 'view',
    run: () => zoomTo(level + ZOOM.step),
  })
  actions.register({
    id: 'zoom.out',
    label: () => t('zoomOut'),
    shortcut: 'Mod+-',
    menu: 'view',
    run: () => zoomTo(level - ZOOM.step),
  })
  actions.register({
    id: 'zoom.reset',
    label: () => t('zoomReset'),
    shortcut: 'Mod+0',
    menu: 'view',
    run: () => zoomTo(0),
  })
}
