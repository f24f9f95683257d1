// The script of the gate. It shares the page's process, so a flood ends here and not in the window.
import { type FromGate, MAX_MESSAGE_CHARS, MESSAGES_PER_SECOND, refusal, type RpcMessage, type ToPage } from './wire.ts'

/** The script of the inner page, put here by the build. */
declare const PAGE_SCRIPT: string

const inner = document.createElement('iframe')
let second = { since: 0, count: 0 }

// A gesture in the page activates its ancestors. One in the window does not reach down to another origin.
const attested = (): boolean => navigator.userActivation.isActive
const tell = (message: FromGate): void => parent.postMessage(message, '*')

function fromPage(data: unknown): void {
  if (performance.now() - second.since > 1000) second = { since: performance.now(), count: 0 }
  if (++second.count > MESSAGES_PER_SECOND) {
    inner.remove()
    return tell({ kind: 'flooded', attested: false })
  }
  const json = JSON.stringify(data ?? null)
  if (json.length <= MAX_MESSAGE_CHARS) return tell({ kind: 'message', json, attested: attested() })
  inner.contentWindow?.postMessage(
    refusal((data as RpcMessage).id, `A message may have ${MAX_MESSAGE_CHARS} characters.`),
    '*',
  )
}

addEventListener('message', ({ source, data }: MessageEvent<ToPage>) => {
  if (source && source === inner.contentWindow) fromPage(data)
  else if (source !== parent) return
  else if ('bridle' in data && data.bridle === 'who-focused') tell({ kind: 'focused', attested: attested() })
  else {
    if ('bridle' in data && data.bridle === 'start') inner.title = data.page.title
    if ('bridle' in data && data.bridle === 'focus-is-back') {
      if (!document.hasFocus()) return
      inner.contentWindow?.focus()
    }
    inner.contentWindow?.postMessage(data, '*')
  }
})

// A navigation is refused, but an error page takes the page's place.
let loads = 0
inner.addEventListener('load', () => ++loads > 1 && tell({ kind: 'left', attested: false }))

inner.sandbox.value = 'allow-scripts allow-forms'
inner.srcdoc = `<!doctype html><script>${PAGE_SCRIPT}</script>`
document.body.append(inner)
