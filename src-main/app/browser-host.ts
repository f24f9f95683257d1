// The app's Chromium as the agent's browser: a process of its own, which the kernel drives over a pipe.
import type { EventEmitter } from 'node:events'
import { mkdirSync, watch } from 'node:fs'
import { rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { app, BrowserWindow, type BrowserWindowConstructorOptions, Menu, session } from 'electron'
import { PRINTING } from '#sdk/node/printing'

export const BROWSER_FLAG = '--bridle-browser'

const MAX_WINDOWS = 5
/** With no `persist:`, nothing of it reaches the disk. */
const PARTITION = 'pages'
const HIDDEN: BrowserWindowConstructorOptions = {
  show: false,
  width: 1280,
  height: 800,
  useContentSize: true,
  skipTaskbar: true,
  fullscreenable: false,
  webPreferences: { partition: PARTITION, sandbox: true, backgroundThrottling: false, spellcheck: false },
}

export function browserCommand(): string[] {
  const unsandboxed = app.commandLine.hasSwitch('no-sandbox') ? ['--no-sandbox'] : []
  return [process.execPath, ...(process.defaultApp ? [app.getAppPath()] : []), BROWSER_FLAG, ...unsandboxed]
}

export async function hostBrowser(): Promise<void> {
  app.setPath('userData', app.commandLine.getSwitchValue('user-data-dir'))
  app.dock?.hide()
  Menu.setApplicationMenu(null)
  app.on('web-contents-created', (_event, contents) => {
    contents.setAudioMuted(true)
    contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp')
    contents.on('will-prevent-unload', (event) => event.preventDefault())
    contents.on('select-bluetooth-device', (event, _devices, choose) => (event.preventDefault(), choose('')))
    contents.setWindowOpenHandler(() =>
      BrowserWindow.getAllWindows().length < MAX_WINDOWS
        ? { action: 'allow', overrideBrowserWindowOptions: HIDDEN }
        : { action: 'deny' },
    )
  })
  // Electron would show a page's `alert` as a native box. The kernel answers it over the pipe.
  app.on('browser-window-created', (_event, { webContents }) =>
    setImmediate(() => (webContents as EventEmitter).removeAllListeners('-run-dialog')),
  )
  // Electron would pick one of the user's certificates by itself.
  app.on('select-client-certificate', (event, _contents, _url, _list, choose) => (event.preventDefault(), choose()))

  await app.whenReady()
  const pages = session.fromPartition(PARTITION)
  pages.setPermissionRequestHandler((_contents, _permission, decide) => decide(false))
  pages.setPermissionCheckHandler(() => false)
  pages.on('will-download', (event) => event.preventDefault())
  pages.setSpellCheckerEnabled(false)
  pages.setSpellCheckerLanguages([])
  const window = new BrowserWindow(HIDDEN)
  try {
    printOnRequest(window)
  } catch {
    // The system has no watcher left. All else still works.
  }
  await window.loadURL('about:blank').catch(() => undefined)
}

function printOnRequest({ webContents }: BrowserWindow): void {
  const folder = join(app.getPath('userData'), PRINTING.folder)
  async function print(job: string): Promise<void> {
    // A change may be reported twice, and only the first finds the request.
    await rename(job + PRINTING.request, job)
    const margins = { top: 0, right: 0, bottom: 0, left: 0 }
    const pdf = await webContents
      .printToPDF({ preferCSSPageSize: true, printBackground: true, margins })
      .catch(() => '')
    await writeFile(job, pdf)
    await rename(job, job + PRINTING.answer)
  }
  mkdirSync(folder, { recursive: true })
  watch(folder, (_change, name) => {
    if (name?.endsWith(PRINTING.request))
      print(join(folder, name.slice(0, -PRINTING.request.length))).catch(() => undefined)
  }).on('error', () => undefined)
}
