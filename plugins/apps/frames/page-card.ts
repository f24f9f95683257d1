// `card`: all that a page has to know of the protocol.
import type { Json, JsonObject } from '#sdk'
import { onNotification, request } from './page-channel.ts'
import { type Questions, questionsIn } from './page-dialogs.ts'
import { forgetFiles } from './page-files.ts'
import type { PageStart } from './wire.ts'

const SAVE_DELAY_MS = 250

export interface Card extends Questions {
  /** What the model gave, and what the page saved last. */
  data: Json | undefined
  state: Json | undefined
  /** Now, if there is data, and whenever more is pushed. */
  onData(listener: (data: Json) => void): void
  save(state: Json): void
  send(action: Json): Promise<void>
  /** Asks the plugin that the page belongs to. */
  call(name: string, args?: JsonObject): Promise<Json | undefined>
  download(name: string, text: string): Promise<void>
}

export function createCard(page: PageStart): Card {
  const { data, state } = page
  const listeners: ((data: Json) => void)[] = []
  let given = JSON.stringify(data)
  let unsaved: ReturnType<typeof setTimeout> | undefined

  async function flush(): Promise<void> {
    if (unsaved === undefined) return
    clearTimeout(unsaved)
    unsaved = undefined
    await request('ui/update-model-context', { structuredContent: { state: card.state } })
  }

  const card: Card = {
    ...questionsIn(page),
    data,
    state,
    onData(listener) {
      listeners.push(listener)
      if (card.data !== undefined) listener(card.data)
    },
    save(next) {
      card.state = next
      unsaved ??= setTimeout(() => void flush(), SAVE_DELAY_MS)
    },
    async send(action) {
      await flush()
      const text = typeof action === 'string' ? action : JSON.stringify(action)
      await request('ui/message', { role: 'user', content: [{ type: 'text', text }] })
    },
    async call(name, args = {}) {
      const result = (await request('tools/call', { name, arguments: args })) as
        | { structuredContent: { value?: Json } }
        | undefined
      return result?.structuredContent.value
    },
    async download(name, text) {
      const resource = { uri: `file:///${encodeURIComponent(name)}`, mimeType: 'text/plain', text }
      await request('ui/download-file', { contents: [{ type: 'resource', resource }] })
    },
  }

  onNotification('ui/notifications/tool-result', ({ structuredContent }: { structuredContent?: { data?: Json } }) => {
    const pushed = structuredContent?.data
    if (pushed === undefined || JSON.stringify(pushed) === given) return
    given = JSON.stringify(pushed)
    card.data = pushed
    forgetFiles()
    for (const listener of listeners) listener(pushed)
  })
  // The user may be about to move the card, which can reload it.
  addEventListener('blur', () => void flush())
  addEventListener('submit', (event) => event.preventDefault())
  addEventListener('click', (event) => {
    const link = (event.target as Element).closest?.('a[href]')
    const href = link?.getAttribute('href')
    if (!href || event.defaultPrevented) return
    event.preventDefault()
    if (href.startsWith('#')) document.getElementById(href.slice(1))?.scrollIntoView()
    else void request('ui/open-link', { url: href })
  })
  return card
}
