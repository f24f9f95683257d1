// The page's end of the MCP Apps protocol.
import type { CardFile } from '#sdk'
import { followClicks, restoreFocus } from './page-focus.ts'
import { followHeight } from './page-height.ts'
import { applyLook, setFill } from './page-look.ts'
import type { FileAnswer, FromPage, Look, PageStart, RpcMessage, ToPage } from './wire.ts'

const PROTOCOL_VERSION = '2026-01-26'

/** Requests for files go out together, to stay within the limits on messages. */
const FILE_BATCH = { delayMs: 15, paths: 50, pathChars: 4096 }
/** A page that fails in every frame it draws would flood its host. */
const MAX_REPORTS = 50

const host = parent
const waiting = new Map<RpcMessage['id'], (reply: RpcMessage) => void>()
const listeners = new Map<string | undefined, (params: never) => void>()
const files = new Map<string, ((answer: FileAnswer) => void)[]>()
const unasked: string[] = []
const reported = new Set<string>()
let lastId = 0
let isListening = false

/** A page that stands alone has no host, even in a frame. */
export const hosted = (): boolean => isListening

export function post(message: FromPage): void {
  if (hosted()) host.postMessage(message, '*')
}

export function notify(method: string, params: RpcMessage['params'] = {}): void {
  post({ jsonrpc: '2.0', method, params })
}

/** The ids are strings, so a page may also speak the protocol by itself. */
export async function request(method: string, params: RpcMessage['params']): Promise<unknown> {
  if (!hosted()) return undefined
  const id = `card-${++lastId}`
  post({ jsonrpc: '2.0', id, method, params: JSON.parse(JSON.stringify(params)) })
  const { result, error } = await new Promise<RpcMessage>((resolve) => waiting.set(id, resolve))
  waiting.delete(id)
  if (error) throw new Error(error.message)
  return result
}

export function report(message: string): void {
  if (reported.has(message) || reported.size >= MAX_REPORTS) return
  reported.add(message)
  if (hosted()) notify('notifications/message', { level: 'error', data: message })
  else console.error(message)
}

function sendBatch(): void {
  post({ bridle: 'files', paths: unasked.splice(0, FILE_BATCH.paths) })
  if (unasked.length > 0) setTimeout(sendBatch, FILE_BATCH.delayMs)
}

export async function askForFile(path: string): Promise<CardFile> {
  if (path.length > FILE_BATCH.pathChars) throw new Error('There is no such file.')
  if (!files.has(path) && unasked.push(path) === 1) setTimeout(sendBatch, FILE_BATCH.delayMs)
  const { file, failure } = await new Promise<FileAnswer>((resolve) =>
    files.set(path, [...(files.get(path) ?? []), resolve]),
  )
  if (!file) throw new Error(failure)
  return file
}

function onFile(answer: FileAnswer): void {
  for (const resolve of files.get(answer.path) ?? []) resolve(answer)
  files.delete(answer.path)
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

  function receiveOwn(message: Exclude<ToPage, RpcMessage>): void {
    if (message.bridle === 'file') onFile(message)
    else if (message.bridle === 'focus-is-back') restoreFocus()
    else if (message.bridle === 'start') {
      followClicks(message.password)
      start(message.page)
    }
  }

  function receive(event: MessageEvent<ToPage>): void {
    if (sourceOf(event) === window) return
    if (sourceOf(event) !== host) return stop(event)
    const { data } = event
    if ('bridle' in data || (!data.method && waiting.has(data.id))) stop(event)
    if ('bridle' in data) return receiveOwn(data)
    if (data.method) listeners.get(data.method)?.(data.params as never)
    else waiting.get(data.id)?.(data)
  }

  isListening = true
  addEventListener('message', receive, true)
  post({ bridle: 'ready' })
}

interface HostContext {
  theme?: Look['theme']
  styles?: Pick<Look, 'variables'>
  displayMode?: string
}

export async function connect(): Promise<void> {
  onNotification('ui/notifications/host-context-changed', ({ theme, styles, displayMode }: HostContext) => {
    if (theme && styles) applyLook({ theme, ...styles })
    if (displayMode) setFill(displayMode !== 'inline')
  })
  const answer = (await request('ui/initialize', {
    protocolVersion: PROTOCOL_VERSION,
    appInfo: { name: 'card', version: '1' },
    appCapabilities: {},
  })) as { hostContext: HostContext } | undefined
  // It may have been moved while it started.
  if (answer) setFill(answer.hostContext.displayMode !== 'inline')
  notify('ui/notifications/initialized')
  followHeight((height) => notify('ui/notifications/size-changed', { height }))
}
