import { app, BrowserWindow, dialog, session } from 'electron'
import type { MainFunctions } from '../kernel/supervision.ts'

const PROXY_SCHEMES: Record<string, string> = { PROXY: 'http', HTTPS: 'https', SOCKS: 'socks5', SOCKS5: 'socks5' }

/** Main's half of the kernel's `desktop` service. */
export const desktop: Omit<MainFunctions, 'failed'> = {
  async pickFolder() {
    const [window] = BrowserWindow.getAllWindows()
    if (!window) return undefined
    const { filePaths } = await dialog.showOpenDialog(window, {
      title: app.getLocale().startsWith('zh') ? '打开文件夹' : 'Open a folder',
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
