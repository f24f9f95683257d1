// The policy blocks a page's own script elements and `on…` attributes. Made again from here, they run.
import { report } from './page-card.ts'
import type { PageStart } from './wire.ts'

const BUNDLED = /chart(\.umd|\.min)*(\.js|@)|mermaid/i

function run(text: string, type = '', before?: Element): void {
  const script = Object.assign(document.createElement('script'), { type, text })
  if (before) before.replaceWith(script)
  else document.head.appendChild(script).remove()
}

/** In their order, followed by the events of a page that has loaded. */
export async function runScripts({ html, libraries }: PageStart, onLibraries: () => void): Promise<void> {
  for (const library of libraries) run(library)
  onLibraries()
  let from = 0
  for (const script of document.querySelectorAll('script')) {
    const { type, text, src } = script
    if (src && !BUNDLED.test(src)) report(`${src} was not loaded: a card has no network.`)
    if (src || !/^(|module|\w+\/javascript)$/.test(type)) continue
    // Padded, so that an error gives the line in the card's own source.
    from = Math.max(html.replaceAll('\r\n', '\n').indexOf(text, from), from)
    const padding = html.slice(0, from).replaceAll(/[^\n]/g, '')
    run(`${padding}${text}\n//# sourceURL=card.html`, type, script)
  }
  // Modules run in a later task.
  await new Promise((resolve) => setTimeout(resolve))
  document.dispatchEvent(new Event('DOMContentLoaded', { bubbles: true }))
  dispatchEvent(new Event('load'))
}

function adopt(element: Element, name: string): void {
  const code = element.getAttribute(name)
  if (code === null || !name.startsWith('on') || !(name in element)) return
  // Compiled when it fires, as the browser would, so that a mistake in it costs no more than that event.
  Reflect.set(element, name, function (this: Element, event: Event): unknown {
    return new Function('event', code).call(this, event)
  })
}

function adoptAll(node: Node): void {
  if (!(node instanceof Element)) return
  for (const element of [node, ...node.querySelectorAll('*')])
    for (const name of element.getAttributeNames()) adopt(element, name)
}

export function emulateHandlers(): void {
  adoptAll(document.body)
  new MutationObserver((changes) => {
    for (const { addedNodes, attributeName, target } of changes) {
      addedNodes.forEach(adoptAll)
      if (attributeName) adopt(target as Element, attributeName)
    }
  }).observe(document.body, { childList: true, attributes: true, subtree: true })
}
