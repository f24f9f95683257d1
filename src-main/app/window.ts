import { BrowserWindow, nativeTheme, session, shell } from 'electron'
import { shipped } from '../kernel/places.ts'
import { APP_URL } from './protocol.ts'

const EXTERNAL_LINK = /^(https?|mailto):/i

function openOutside(url: string): void {
  if (EXTERNAL_LINK.test(url)) void shell.openExternal(url).catch(console.error)
}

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

export function createWindow(): BrowserWindow {
  const window = new BrowserWindow({
    title: 'Bridle',
    width: 1280,
    height: 840,
    minWidth: 640,
    minHeight: 480,
    autoHideMenuBar: true,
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

  const { webContents } = window
  webContents.setWindowOpenHandler(({ url }) => {
    openOutside(url)
    return { action: 'deny' }
  })
  webContents.on('will-navigate', (event, url) => {
    if (url !== APP_URL) event.preventDefault()
  })
  webContents.on('render-process-gone', (_event, { reason }) => {
    if (reason === 'crashed' || reason === 'oom') webContents.reload()
  })
  void window.loadURL(APP_URL)
  return window
}
