import { type BrowserWindow, Menu, type MenuItemConstructorOptions } from 'electron'
import type { DesktopBridge, NativeMenuItem } from '#sdk/window/window'

type Menus = Parameters<DesktopBridge['setMenus']>[0]

function toTemplate(items: NativeMenuItem[], window: BrowserWindow): MenuItemConstructorOptions[] {
  return items.map(({ label, role, action, accelerator, submenu }) => {
    if (!label && !role) return { type: 'separator' }
    return {
      label,
      role: role as MenuItemConstructorOptions['role'],
      submenu: submenu && toTemplate(submenu, window),
      ...(accelerator && { accelerator }),
      ...(action && {
        click(_item, _window, { triggeredByAccelerator }) {
          if (window.isDestroyed()) return
          if (triggeredByAccelerator) window.webContents.send('unhandled-shortcut', action)
          else window.webContents.send('action', action, {})
        },
      }),
    }
  })
}

/** The page says what its menus hold, in its own language. */
export function attachMenus(window: BrowserWindow): void {
  const { webContents } = window
  let menus: Menus = { bar: [], textMenu: [] }

  function showBar(): void {
    if (menus.bar.length > 0) Menu.setApplicationMenu(Menu.buildFromTemplate(toTemplate(menus.bar, window)))
  }

  webContents.ipc.on('set-menus', (_event, given: Menus) => {
    menus = given
    showBar()
  })
  webContents.ipc.on('paste', () => webContents.paste())
  window.on('focus', showBar)
  webContents.on('context-menu', (_event, { isEditable, selectionText }) => {
    const items = menus.textMenu.filter(({ role }) => isEditable || (role === 'copy' && selectionText))
    if (items.length > 0) Menu.buildFromTemplate(toTemplate(items, window)).popup({ window })
  })
}
