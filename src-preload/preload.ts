import { contextBridge, ipcRenderer } from 'electron'
import type { DesktopBridge, PortMessage } from '#sdk/ui/window'

// A port cannot cross the context bridge, but it can travel with a message.
function post(message: PortMessage, ports: MessagePort[] = []): void {
  window.postMessage(message, location.origin, ports)
}

ipcRenderer.on('kernel-port', ({ ports }) => post({ bridle: 'kernel-port' }, ports))
ipcRenderer.on('kernel-down', (_event, reason?: string) => post({ bridle: 'kernel-down', reason }))
contextBridge.exposeInMainWorld('bridle', { connect: () => ipcRenderer.send('kernel-connect') } satisfies DesktopBridge)
