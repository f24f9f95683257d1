// The first script of a foreign page. The policy lets no other start by itself, so a frame that the page makes can run
// nothing before this has run there too.
import { createCard, report } from './page-card.ts'
import { connect, listen, post } from './page-channel.ts'
import { followFields, restoreFields } from './page-fields.ts'
import { applyLook, dressLibraries } from './page-look.ts'
import { emulateHandlers, runScripts } from './page-scripts.ts'
import type { PageStart } from './wire.ts'

/** Put here by the build. */
declare const BASE_STYLES: string

function lockDown(): void {
  // No policy covers WebRTC in every browser.
  for (const name of Object.getOwnPropertyNames(window))
    if (/^(webkit)?RTC/.test(name)) Reflect.deleteProperty(window, name)
  // These would drop the listener that keeps other frames' messages out.
  for (const name of ['open', 'write', 'writeln']) Reflect.deleteProperty(Document.prototype, name)
  // It may move the focus only once the user has come to it.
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

function reportFailures(): void {
  addEventListener('error', ({ message, filename, lineno }) =>
    report(filename === 'card.html' ? `${message} (line ${lineno})` : message),
  )
  addEventListener('unhandledrejection', ({ reason }) => report(String(reason)))
  addEventListener('securitypolicyviolation', ({ blockedURI }) => {
    if (/^\w+:\/\//.test(blockedURI)) report(`${blockedURI} was not loaded: a card has no network.`)
  })
}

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

  for (const meta of parsed.querySelectorAll('meta, base, link')) meta.remove()
  document.head.append(...parsed.head.childNodes)
  root.replaceChild(parsed.body, document.body ?? root.appendChild(document.createElement('body')))
  emulateHandlers()
  await runScripts(page, dressLibraries)
  restoreFields(page.draft ?? {}, () => card.data)
  followFields(
    () => card.data,
    (draft) => post({ bridle: 'draft', draft }),
  )
  await connect(applyLook)
}

lockDown()
lendStorage()
reportFailures()
// An exported file carries its page with it.
const exported = document.querySelector('script[type="application/json"]')
if (exported) void start(JSON.parse(exported.textContent) as PageStart)
else listen((page) => void start(page))
