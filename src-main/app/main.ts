// Electron's main process: it shows the window and supervises the kernel.
import { join } from 'node:path'
import { app, BrowserWindow, dialog, ipcMain, Menu } from 'electron'
import { messageOf } from '#sdk/errors'
import { prepareHome } from '../kernel/places.ts'
import { desktop } from './desktop.ts'
import { APP_URL, declareAppScheme, serveWindowFiles } from './protocol.ts'
import { Supervisor } from './supervisor.ts'
import { createWindow, lockDownSession } from './window.ts'

const supervisor = new Supervisor(desktop)

function show(folder: string): void {
  const [window = createWindow()] = BrowserWindow.getAllWindows()
  if (window.isMinimized()) window.restore()
  window.focus()
  if (folder) supervisor.openFolder(folder)
}

async function start(): Promise<void> {
  // Chromium's lock on this folder is what makes one app per home.
  app.setPath('userData', join(prepareHome(process.env), 'window'))
  const folder = app.commandLine.getSwitchValue('folder')
  if (!app.requestSingleInstanceLock({ folder })) return app.quit()
  declareAppScheme()
  const appMenu = process.platform === 'darwin' ? 'appMenu' : 'fileMenu'
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([{ role: appMenu }, { role: 'editMenu' }, { role: 'viewMenu' }, { role: 'windowMenu' }]),
  )

  await app.whenReady()
  supervisor.start()
  lockDownSession()
  serveWindowFiles()
  ipcMain.on('kernel-connect', ({ sender, senderFrame }) => {
    if (senderFrame === sender.mainFrame && senderFrame.url.startsWith(APP_URL)) supervisor.connect(sender)
  })
  show(folder)

  app.on('second-instance', (_event, _argv, _cwd, data) => show((data as { folder: string }).folder))
  app.on('activate', () => show(''))
  app.on('window-all-closed', () => app.quit())
  app.once('will-quit', (event) => {
    event.preventDefault()
    void supervisor.stop().then(() => app.exit())
  })
}

start().catch((error: unknown) => {
  dialog.showErrorBox('Bridle could not start', messageOf(error))
  app.exit(1)
})
