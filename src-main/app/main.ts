// Electron's main process: it shows the windows and supervises the kernel.
import { join } from 'node:path'
import { app, dialog, ipcMain, Menu } from 'electron'
import { messageOf } from '#sdk/errors'
import { translate } from '#sdk/shared/labels'
import { followLanguageSetting } from '../kernel/language.ts'
import { prepareHome } from '../kernel/places.ts'
import { APP_ID } from './app-id.ts'
import { Background } from './background.ts'
import { BROWSER_FLAG, hostBrowser } from './browser-host.ts'
import { createDesktop } from './desktop.ts'
import { HIDDEN_FLAG, HOME_FLAG, startedAtLogin } from './login-item.ts'
import { APP_URL, declareAppScheme, serveWindowFiles } from './protocol.ts'
import { Supervisor } from './supervisor.ts'
import { savedPlacements, savePlacements } from './window-state.ts'
import { createWindow, lockDownSession, showWindow } from './window.ts'

const FOLDER_FLAG = '--folder='

const background = new Background()
const supervisor = new Supervisor(createDesktop(background))

function valueOf(flag: string, argv: string[]): string | undefined {
  return argv.find((argument) => argument.startsWith(flag))?.slice(flag.length)
}

/** Opens the windows of the last run or, for a folder that was named, one window where its own or the last one was. */
function openWindows(folder?: string): void {
  const saved = savedPlacements()
  if (folder) createWindow({ ...(saved.find((each) => each.folder === folder) ?? saved[0]), folder })
  else for (const placement of saved.length > 0 ? saved : [{}]) createWindow(placement)
}

function guardQuitting(): void {
  let state: 'running' | 'asking' | 'quitting' = 'running'

  function quit(): void {
    state = 'quitting'
    savePlacements()
    app.quit()
  }

  app.on('before-quit', (event) => {
    if (state === 'quitting') return
    event.preventDefault()
    if (state === 'asking') return
    state = 'asking'
    void background.confirmQuit().then((sure) => (sure ? setImmediate(quit) : (state = 'running')))
  })
  // Nobody is there to ask when the system, or Ctrl+C, ends the app.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, quit)
  app.on('window-all-closed', () => (background.isNeeded ? background.enterTray() : app.quit()))
  app.once('will-quit', (event) => {
    event.preventDefault()
    void supervisor.stop().then(() => app.exit())
  })
}

async function start(): Promise<void> {
  if (process.argv.includes(BROWSER_FLAG)) return hostBrowser()
  const home = valueOf(HOME_FLAG, process.argv)
  if (home) process.env.BRIDLE_HOME = home
  // Chromium's lock on this folder is what makes one app per home.
  app.setPath('userData', join(prepareHome(process.env), 'window'))
  if (!app.requestSingleInstanceLock()) return app.quit()
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? APP_ID : process.execPath)
  declareAppScheme()
  Menu.setApplicationMenu(null)

  await app.whenReady()
  supervisor.start()
  lockDownSession()
  serveWindowFiles()
  ipcMain.on('kernel-connect', ({ sender, senderFrame }) => {
    if (senderFrame === sender.mainFrame && senderFrame.url.startsWith(APP_URL)) supervisor.connect(sender)
  })
  if (startedAtLogin()) background.enterTray()
  else openWindows(valueOf(FOLDER_FLAG, process.argv))
  app.on('second-instance', (_event, argv) => argv.includes(HIDDEN_FLAG) || showWindow(valueOf(FOLDER_FLAG, argv)))
  app.on('activate', () => showWindow())
  guardQuitting()
}

start().catch(async (error: unknown) => {
  await followLanguageSetting(app.getPreferredSystemLanguages()[0] ?? 'en')
  dialog.showErrorBox(translate('Bridle could not start'), translate(messageOf(error)))
  app.exit(1)
})
