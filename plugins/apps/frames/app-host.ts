// The host's end of the MCP Apps protocol, for one load of one page.
import { AppBridge, type McpUiHostContext } from '@modelcontextprotocol/ext-apps/app-bridge'
import type { Json, JsonObject } from '#sdk'
import type { FrameProps } from '#sdk/ui'
import { currentLook } from './window-look.ts'
import { refusal, type RpcMessage } from './wire.ts'

/** What leaves the frame only on the heels of a gesture. */
const NEED_A_GESTURE = ['ui/message', 'ui/open-link', 'ui/download-file']

/** The same action again within this time is the second half of a double click. */
const DOUBLE_CLICK_MS = 1000

type ToolAnswer = Parameters<AppBridge['sendToolResult']>[0]

/** What a page may ask the user for. */
export type PageRequest = { kind: 'link'; url: string } | { kind: 'download'; name: string; text: string }

export interface PageEvents {
  props(): FrameProps
  post(message: RpcMessage): void
  saved(state: Json): unknown
  ready(): void
  resized(height: number): void
  ask(pageRequest: PageRequest): void
}

export interface AppHost {
  receive(message: RpcMessage, attested: boolean): void
  pushData(data: Json | undefined): void
  restyle(): void
  close(): void
}

function contextOf({ fill }: FrameProps): McpUiHostContext {
  const { theme, variables } = currentLook()
  return {
    theme,
    styles: { variables: variables as never },
    displayMode: fill ? 'fullscreen' : 'inline',
    locale: document.documentElement.lang,
  }
}

function textIn(content: { type: string; text?: string }[] = []): string {
  return content.flatMap(({ text }) => text ?? []).join('\n')
}

export function createAppHost(page: PageEvents): AppHost {
  const text = { text: {} }
  const capabilities = {
    openLinks: {},
    downloadFile: {},
    logging: {},
    serverTools: {},
    message: text,
    updateModelContext: { ...text, structuredContent: {} },
  }
  const bridge = new AppBridge(null, { name: 'Bridle', version: '1' }, capabilities, {
    hostContext: contextOf(page.props()),
  })
  const transport: Parameters<AppBridge['connect']>[0] = {
    start: async () => {},
    close: async () => transport.onclose?.(),
    send: async (message) => page.post(message as RpcMessage),
  }

  let lastAction = { text: '', at: -Infinity, sent: undefined as unknown }

  function pushData(data: Json | undefined): void {
    if (!page.props().app) return void bridge.sendToolResult({ content: [], structuredContent: { data } })
    const { input, result } = Object(data) as { input: JsonObject; result: ToolAnswer }
    void bridge.sendToolInput({ arguments: input }).then(() => bridge.sendToolResult(result))
  }

  // A page that speaks the protocol by itself comes here too, and knows nothing of the data that `card` began with.
  bridge.oninitialized = () => {
    const { data, onLoad } = page.props()
    if (data !== undefined) pushData(data)
    page.ready()
    onLoad?.()
  }
  bridge.onsizechange = ({ height }) => height !== undefined && page.resized(height)
  bridge.onloggingmessage = ({ level, data }) => level === 'error' && page.props().onError?.(String(data))
  bridge.onupdatemodelcontext = async ({ structuredContent: given, content }) => {
    // `card.save` wraps its value, which need not be an object.
    const state = given && Object.keys(given).join() === 'state' ? given.state : (given ?? textIn(content))
    await page.saved(state as Json)
    return {}
  }
  bridge.onmessage = async ({ content }) => {
    const { onAction } = page.props()
    if (!onAction) throw new Error('This frame has no conversation to send to.')
    const action = textIn(content)
    if (action !== lastAction.text || performance.now() - lastAction.at > DOUBLE_CLICK_MS)
      lastAction = { text: action, at: performance.now(), sent: onAction(action) }
    await lastAction.sent
    return {}
  }
  bridge.oncalltool = async ({ name, arguments: args = {}, _meta }) => {
    const { onCall, app } = page.props()
    if (!onCall) throw new Error('This frame has nothing to call.')
    const value = await onCall(name, args as JsonObject, _meta?.attested === true)
    return app ? (value as ToolAnswer) : { content: [], structuredContent: { value } }
  }
  bridge.onopenlink = async ({ url }) => {
    if (!/^https?:\/\//i.test(url)) throw new Error('Only web addresses can be opened.')
    page.ask({ kind: 'link', url })
    return {}
  }
  bridge.ondownloadfile = async ({ contents: [first] }) => {
    if (first?.type !== 'resource' || !('text' in first.resource)) throw new Error('Only text can be downloaded.')
    page.ask({
      kind: 'download',
      name: decodeURIComponent(first.resource.uri.split('/').at(-1)!),
      text: first.resource.text,
    })
    return {}
  }
  void bridge.connect(transport)

  return {
    receive(message, attested) {
      if (!attested && NEED_A_GESTURE.includes(message.method ?? ''))
        return page.post(refusal(message.id, 'This works only just after the user has clicked or typed in the card.'))
      const params = message.method === 'tools/call' ? { params: { ...message.params, _meta: { attested } } } : {}
      transport.onmessage?.({ ...message, ...params } as never)
    },
    pushData,
    restyle: () => bridge.setHostContext(contextOf(page.props())),
    close: () => void bridge.close(),
  }
}
