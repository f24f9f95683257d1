import { actionFor, defineMessages, IS_MAC, type ListedAction, MENUS, type NativeMenuItem } from '#sdk/ui'

export const t = defineMessages({
  file: 'File',
  edit: 'Edit',
  view: 'View',
  go: 'Go',
  terminal: 'Terminal',
  undo: 'Undo',
  redo: 'Redo',
  cut: 'Cut',
  copy: 'Copy',
  paste: 'Paste',
  selectAll: 'Select all',
  togglefullscreen: 'Full screen',
  toggleDevTools: 'Developer tools',
  close: 'Close the window',
  quit: 'Quit',
  zoomIn: 'Zoom in',
  zoomOut: 'Zoom out',
  zoomReset: 'Actual size',
  reload: 'Reload the window',
})

const SEPARATOR: NativeMenuItem = {}

function roles(...names: Parameters<typeof t>[0][]): NativeMenuItem[] {
  return names.map((role) => ({ role, label: t(role) }))
}

export function textMenu(): NativeMenuItem[] {
  return roles('cut', 'copy', 'paste', 'selectAll')
}

/** The actions that name a menu, and the system's own items around them. */
export function menuBar(actions: readonly ListedAction[]): NativeMenuItem[] {
  const system: Partial<Record<(typeof MENUS)[number], NativeMenuItem[]>> = {
    // Its usual keys close a tab here.
    file: [
      { role: 'close', label: t('close'), accelerator: 'CommandOrControl+Shift+W' },
      ...(IS_MAC ? [] : roles('quit')),
    ],
    edit: [...roles('undo', 'redo'), SEPARATOR, ...textMenu()],
    view: roles('togglefullscreen', 'toggleDevTools'),
  }
  const acceleratorOf = (id: string, keys?: string): string | undefined =>
    keys && actionFor(keys, actions)?.id === id ? keys.replace('Mod', 'CommandOrControl') : undefined
  const menus = MENUS.map((menu) => {
    const own = actions
      .filter((action) => action.menu === menu)
      .map(({ id, label, shortcut }) => ({
        action: id,
        label: label(),
        accelerator: acceleratorOf(id, shortcut),
      }))
    const groups = (menu === 'edit' ? [system.edit, own] : [own, system[menu]]).filter((group) => group?.length)
    return { label: t(menu), submenu: groups.flatMap((group) => [SEPARATOR, ...group!]).slice(1) }
  }).filter(({ submenu }) => submenu.length > 0)
  return IS_MAC ? [{ role: 'appMenu' }, ...menus, { role: 'windowMenu' }] : menus
}
