import { app, BrowserWindow, dialog, session, shell } from 'electron'
import { translate } from '#sdk/shared/labels'
import { followLanguageSetting } from '../kernel/language.ts'
import type { ShellFunctions } from '../kernel/supervision.ts'
import type { Background } from './background.ts'
import { browserCommand } from './browser-host.ts'
import { setStartAtLogin, startsAtLogin } from './login-item.ts'

const PROXY_SCHEMES: Record<string, string> = { PROXY: 'http', HTTPS: 'https', SOCKS: 'socks5', SOCKS5: 'socks5' }

/** Main's half of the kernel's `desktop` service. */
export function createDesktop(background: Background): ShellFunctions {
  return {
    locale: async () => app.getLocale(),
    setWork: (work) => background.setWork(work),
    setStandby: (standby) => background.setStandby(standby),
    startsAtLogin,
    setStartAtLogin,
    notify: (notice) => background.notify(notice),
    trash: (path) => shell.trashItem(path),
    reveal: async (path) => shell.showItemInFolder(path),
    browserCommand: async () => browserCommand(),

    async pickFolder() {
      const window = BrowserWindow.getFocusedWindow() ?? BrowserWindow.getAllWindows()[0]
      if (!window) return undefined
      await followLanguageSetting(app.getLocale())
      const { filePaths } = await dialog.showOpenDialog(window, {
        title: translate('Open a folder'),
        defaultPath: app.getPath('home'),
        properties: ['openDirectory', 'createDirectory'],
      })
      return filePaths[0]
    },

    async resolveProxy(url) {
      // The answer is in the form of a PAC script's: "PROXY host:port; DIRECT".
      const [kind = '', address] = (await session.defaultSession.resolveProxy(url)).split(/[\s;]+/)
      return PROXY_SCHEMES[kind] && `${PROXY_SCHEMES[kind]}://${address}`
    },
  }
}
