import { BrowserWindow, nativeTheme, session, shell } from 'electron'
import { shipped } from '../kernel/places.ts'
import { attachMenus } from './menus.ts'
import { APP_URL } from './protocol.ts'
import { type Placement, rememberPlacement, savedPlacements } from './window-state.ts'

const EXTERNAL_LINK = /^(https?|mailto):/i

/** Pages get no device, location or other permission, and nothing is downloaded on their behalf. */
export function lockDownSession(): void {
  const { defaultSession } = session
  const isAllowed = (permission: string): boolean => permission === 'clipboard-sanitized-write'
  defaultSession.setPermissionRequestHandler((_contents, permission, decide) => decide(isAllowed(permission)))
  defaultSession.setPermissionCheckHandler((_contents, permission) => isAllowed(permission))
  // The spell checker would fetch its dictionaries from a third party.
  defaultSession.setSpellCheckerEnabled(false)
  defaultSession.setSpellCheckerLanguages([])
}

/** The page keeps its folder in its address. */
function folderIn(url: string): string | undefined {
  return new URLSearchParams(url.split('#')[1]).get('folder') ?? undefined
}

/** Brings forward the window of a folder, or any window if none is named, and opens one if need be. */
export function showWindow(folder?: string, sessionId?: string): void {
  const open = BrowserWindow.getAllWindows().find(
    ({ webContents }) => !folder || folderIn(webContents.getURL()) === folder,
  )
  if (!open) return createWindow(folder ? { folder } : (savedPlacements()[0] ?? {}), sessionId)
  if (open.isMinimized()) open.restore()
  open.focus()
  if (sessionId) open.webContents.send('action', 'chat.open', { sessionId })
}

export function createWindow({ folder, bounds, maximised }: Placement, sessionId?: string): void {
  const window = new BrowserWindow({
    title: 'Bridle',
    width: 1280,
    height: 840,
    ...bounds,
    minWidth: 640,
    minHeight: 480,
    icon: shipped('resources/icons/icon.png'),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#18181b' : '#ffffff',
    webPreferences: {
      preload: shipped('out/preload/preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  })
  if (maximised) window.maximize()

  const { webContents } = window
  attachMenus(window)
  rememberPlacement(window, () => folderIn(webContents.getURL()))
  webContents.setWindowOpenHandler(({ url }) => {
    if (url.startsWith(`${APP_URL}#`)) showWindow(folderIn(url))
    else if (EXTERNAL_LINK.test(url)) void shell.openExternal(url).catch(console.error)
    return { action: 'deny' }
  })
  webContents.on('will-navigate', (event, url) => {
    if (url.split('#')[0] !== APP_URL) event.preventDefault()
  })
  webContents.on('render-process-gone', (_event, { reason }) => {
    if (reason === 'crashed' || reason === 'oom') webContents.reload()
  })
  void window.loadURL(
    `${APP_URL}#${new URLSearchParams({ ...(folder && { folder }), ...(sessionId && { session: sessionId }) })}`,
  )
}
