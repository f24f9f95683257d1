import type { DesktopBridge, PortMessage } from '#sdk/ui'
import type { TransportEvents } from './transport.ts'

declare global {
  interface Window {
    bridle?: DesktopBridge
  }
}

/** The desktop: main hands over a MessagePort, now and after each restart of the kernel. */
export function connectByPort(bridge: DesktopBridge, events: TransportEvents): void {
  let current: MessagePort | undefined
  addEventListener('message', ({ source, data, ports: [port] }: MessageEvent<PortMessage | null>) => {
    if (source !== window) return
    if (data?.bridle === 'kernel-down') events.lost(data.reason)
    if (data?.bridle !== 'kernel-port' || !port) return
    current?.close()
    current = port
    events.opened({
      post: (message) => port.postMessage(message),
      listen: (receive) => port.addEventListener('message', (event) => receive(event.data)),
    })
    port.start()
  })
  bridge.connect()
}
