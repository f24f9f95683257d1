import { createStore } from 'zustand'
import { createRpcClient } from '#sdk/shared/rpc-client'
import type { ConnectionState, KernelClient } from '#sdk/ui'
import { connectByPort } from './port.ts'
import { connectBySocket } from './socket.ts'
import type { TransportEvents } from './transport.ts'

/** The window's line to the kernel, over whichever transport this page has. */
export function connect(): KernelClient {
  const client = createRpcClient()
  const connection = createStore<{ state: ConnectionState; detail?: string }>(() => ({ state: 'connecting' }))
  const events: TransportEvents = {
    opened(channel) {
      client.attach(channel)
      connection.setState({ state: 'connected' }, true)
    },
    lost(detail) {
      client.detach()
      connection.setState({ state: 'reconnecting', detail }, true)
    },
    refused() {
      client.detach()
      connection.setState({ state: 'refused' }, true)
    },
  }
  if (window.bridle) connectByPort(window.bridle, events)
  else connectBySocket(events, () => void client.call('host.info', {}).catch(() => {}))
  return { connection, call: client.call, watch: client.watch }
}
