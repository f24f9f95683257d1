// The script of the gate. It shares the page's process, so a flood ends here and not in the window.
import { type FromGate, MAX_MESSAGE_CHARS, MESSAGES_PER_SECOND, refusal, type RpcMessage, type ToPage } from './wire.ts'

/** The script of the inner page, put here by the build. */
declare const PAGE_SCRIPT: string

const inner = document.createElement('iframe')
const password = crypto.getRandomValues(new Uint32Array(4)).join()
let clickedAt = -Infinity
let second = { since: 0, count: 0 }

// A gesture in the page activates its ancestors. One in the window does not reach down to another origin.
const attested = (): boolean => navigator.userActivation.isActive
const tell = (message: FromGate): void => parent.postMessage(message, '*')
const toPage = (message: ToPage): void => inner.contentWindow?.postMessage(message, '*')

function fromPage(data: unknown): void {
  if (performance.now() - second.since > 1000) second = { since: performance.now(), count: 0 }
  if (++second.count > MESSAGES_PER_SECOND) {
    inner.remove()
    return tell({ kind: 'flooded', attested: false })
  }
  const json = JSON.stringify(data ?? null)
  if (json.length <= MAX_MESSAGE_CHARS) return tell({ kind: 'message', json, attested: attested() })
  toPage(refusal((data as RpcMessage).id, `A message may have ${MAX_MESSAGE_CHARS} characters.`))
}

function fromWindow(message: ToPage): void {
  if (!('bridle' in message)) return toPage(message)
  switch (message.bridle) {
    case 'who-focused':
      // An activation lasts for seconds, and may be that of a click which the user has since left behind.
      return tell({ kind: 'focused', attested: attested() && clickedAt >= message.since })
    case 'start':
      inner.title = message.page.title
      return toPage({ ...message, password })
    case 'focus-is-back':
      if (!document.hasFocus()) return
      inner.contentWindow?.focus()
      return toPage(message)
    default:
      return toPage(message)
  }
}

addEventListener('message', ({ source, data }: MessageEvent<unknown>) => {
  if (source === parent) return fromWindow(data as ToPage)
  if (!source || source !== inner.contentWindow) return
  if (data === password) clickedAt = Date.now()
  else fromPage(data)
})

// A navigation is refused, but an error page takes the page's place.
let loads = 0
inner.addEventListener('load', () => ++loads > 1 && tell({ kind: 'left', attested: false }))

inner.sandbox.value = 'allow-scripts allow-forms'
inner.srcdoc = `<!doctype html><script>${PAGE_SCRIPT}</script>`
document.body.append(inner)
