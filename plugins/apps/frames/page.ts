// The first script of a foreign page. The policy lets no other start by itself, so a frame that the page makes can run
// nothing before this has run there too.
import { createCard } from './page-card.ts'
import { connect, listen, post } from './page-channel.ts'
import { replaceDialogs } from './page-dialogs.ts'
import { redirectFilesOf, serveElements } from './page-elements.ts'
import { reportFailures } from './page-failures.ts'
import { followFields, restoreFields } from './page-fields.ts'
import { filesSettled, takeFilesFrom } from './page-files.ts'
import { adoptHandler } from './page-handlers.ts'
import { applyLook, dressLibraries, setFill } from './page-look.ts'
import { serveImports } from './page-modules.ts'
import { serveRequests } from './page-requests.ts'
import { runScripts } from './page-scripts.ts'
import type { PageStart } from './wire.ts'

/** Put here by the build. */
declare const BASE_STYLES: string

/** How long files that are still on their way hold up the page's scripts, and then its being shown as ready. */
const PATIENCE_MS = 1500

function lockDown(): void {
  // No policy covers WebRTC in every browser.
  for (const name of Object.getOwnPropertyNames(window))
    if (/^(webkit)?RTC/.test(name)) Reflect.deleteProperty(window, name)
  // These would drop the listener that keeps other frames' messages out.
  for (const name of ['open', 'write', 'writeln']) Reflect.deleteProperty(Document.prototype, name)
  // It may move the focus only once the user has come to it.
  window.focus = () => {}
  const { focus } = HTMLElement.prototype
  HTMLElement.prototype.focus = function (options) {
    if (document.hasFocus()) focus.call(this, options)
  }
}

/** An opaque origin has none, and a page that asks for it would throw. */
function lendStorage(): void {
  for (const name of ['localStorage', 'sessionStorage']) {
    const items = new Map<string, string>()
    const value = {
      getItem: (key: string) => items.get(key) ?? null,
      setItem: (key: string, item: unknown) => void items.set(key, String(item)),
      removeItem: (key: string) => void items.delete(key),
      clear: () => items.clear(),
    }
    Object.defineProperty(window, name, { value })
  }
}

function adoptAll(node: Node): void {
  if (!(node instanceof Element)) return
  for (const element of [node, ...node.querySelectorAll('*')]) {
    for (const name of element.getAttributeNames()) adoptHandler(element, name)
    redirectFilesOf(element)
  }
}

/** The policy blocks the handlers and the files that elements name, so each element is seen to, now and when it changes. */
function adoptElements(): void {
  adoptAll(document.documentElement)
  new MutationObserver((changes) => {
    for (const { addedNodes, attributeName, target } of changes) {
      addedNodes.forEach(adoptAll)
      if (attributeName) adoptHandler(target as Element, attributeName)
      if (target instanceof HTMLStyleElement || /^(style|src|srcset|poster|href)$/.test(attributeName ?? ''))
        redirectFilesOf(target as Element)
    }
  }).observe(document, { childList: true, attributes: true, subtree: true })
}

const patiently = (work: Promise<unknown>): Promise<unknown> =>
  Promise.race([work, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))])

async function start(page: PageStart): Promise<void> {
  const parsed = new DOMParser().parseFromString(page.html, 'text/html')
  const root = document.documentElement
  for (const own of document.querySelectorAll('script')) own.remove()
  root.lang = page.lang
  document.title = page.title
  root.toggleAttribute('data-flush', Boolean(page.flush))
  document.head.append(Object.assign(document.createElement('style'), { textContent: BASE_STYLES }))
  const card = createCard(page)
  Object.assign(window, { card })
  applyLook(page)
  setFill(page.fill)
  replaceDialogs(page)
  takeFilesFrom(page.files)

  for (const meta of parsed.querySelectorAll('meta, base, link:not([rel~=stylesheet i])')) meta.remove()
  // Before they are in the document, where the browser would try their addresses as they are written.
  for (const element of parsed.querySelectorAll(':not(style)')) redirectFilesOf(element)
  document.head.append(...parsed.head.childNodes)
  root.replaceChild(parsed.body, document.body ?? root.appendChild(document.createElement('body')))
  adoptElements()
  await patiently(filesSettled())
  await runScripts(page, dressLibraries)
  document.dispatchEvent(new Event('DOMContentLoaded', { bubbles: true }))
  await patiently(filesSettled().then(() => dispatchEvent(new Event('load'))))
  restoreFields(page.draft ?? {}, () => card.data)
  followFields(
    () => card.data,
    (draft) => post({ bridle: 'draft', draft }),
  )
  await connect()
}

lockDown()
lendStorage()
serveElements()
serveRequests()
serveImports()
reportFailures()
// One that stands alone carries its page with it.
const exported = document.querySelector('script[type="application/json"]')
if (exported) void start(JSON.parse(exported.textContent) as PageStart)
else listen((page) => void start(page))
