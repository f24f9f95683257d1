// The page's end of the MCP Apps protocol.
import type { FromPage, Look, PageStart, RpcMessage, ToPage } from './wire.ts'

const PROTOCOL_VERSION = '2026-01-26'

const host = parent
const waiting = new Map<RpcMessage['id'], (reply: RpcMessage) => void>()
const listeners = new Map<string | undefined, (params: never) => void>()
let lastId = 0

export const hosted = host !== window

export function post(message: FromPage): void {
  if (hosted) host.postMessage(message, '*')
}

export function notify(method: string, params: RpcMessage['params'] = {}): void {
  post({ jsonrpc: '2.0', method, params })
}

/** The ids are strings, so a page may also speak the protocol by itself. */
export async function request(method: string, params: RpcMessage['params']): Promise<unknown> {
  if (!hosted) return undefined
  const id = `card-${++lastId}`
  post({ jsonrpc: '2.0', id, method, params: JSON.parse(JSON.stringify(params)) })
  const { result, error } = await new Promise<RpcMessage>((resolve) => waiting.set(id, resolve))
  waiting.delete(id)
  if (error) throw new Error(error.message)
  return result
}

export function onNotification<Params>(method: string, listener: (params: Params) => void): void {
  listeners.set(method, listener)
}

/** The page's own listeners hear only what the host says to them. */
export function listen(start: (page: PageStart) => void): void {
  const { stopImmediatePropagation } = Event.prototype
  const stop = Function.prototype.call.bind(stopImmediatePropagation) as (event: Event) => void
  const sourceOf = Function.prototype.call.bind(
    Object.getOwnPropertyDescriptor(MessageEvent.prototype, 'source')!.get!,
  ) as (event: Event) => unknown

  function receive(event: MessageEvent<ToPage>): void {
    if (sourceOf(event) === window) return
    if (sourceOf(event) !== host) return stop(event)
    const { data } = event
    if ('bridle' in data || (!data.method && waiting.has(data.id))) stop(event)
    if ('bridle' in data) return data.bridle === 'start' ? start(data.page) : undefined
    if (data.method) listeners.get(data.method)?.(data.params as never)
    else waiting.get(data.id)?.(data)
  }

  addEventListener('message', receive, true)
  post({ bridle: 'ready' })
}

export async function connect(applyLook: (look: Look) => void): Promise<void> {
  onNotification(
    'ui/notifications/host-context-changed',
    ({ theme, styles }: { theme?: Look['theme']; styles?: Pick<Look, 'variables'> }) => {
      if (theme && styles) applyLook({ theme, ...styles })
    },
  )
  const root = document.documentElement
  const measure = (): void =>
    notify('ui/notifications/size-changed', { height: Math.ceil(root.getBoundingClientRect().height) })
  await request('ui/initialize', {
    protocolVersion: PROTOCOL_VERSION,
    appInfo: { name: 'card', version: '1' },
    appCapabilities: {},
  })
  notify('ui/notifications/initialized')
  // A frame out of sight is not drawn, and so hears nothing from its observer.
  measure()
  new ResizeObserver(measure).observe(root)
}
