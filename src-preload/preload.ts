import { contextBridge, ipcRenderer, webFrame } from 'electron'
import type { JsonObject } from '#sdk'
import type { DesktopBridge, PortMessage } from '#sdk/window/window'

// A port cannot cross the context bridge, but it can travel with a message.
function post(message: PortMessage, ports: MessagePort[] = []): void {
  window.postMessage(message, location.origin, ports)
}

ipcRenderer.on('kernel-port', ({ ports }) => post({ bridle: 'kernel-port' }, ports))
ipcRenderer.on('kernel-down', (_event, reason?: string) => post({ bridle: 'kernel-down', reason }))
ipcRenderer.on('action', (_event, id: string, args: JsonObject) => post({ bridle: 'action', id, args }))
ipcRenderer.on('unhandled-shortcut', (_event, id: string) => post({ bridle: 'unhandled-shortcut', id }))

contextBridge.exposeInMainWorld('bridle', {
  connect: () => ipcRenderer.send('kernel-connect'),
  setMenus: (menus) => ipcRenderer.send('set-menus', menus),
  paste: () => ipcRenderer.send('paste'),
  setZoomLevel: (level) => webFrame.setZoomLevel(level),
} satisfies DesktopBridge)
