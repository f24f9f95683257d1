// An element that names a file of the workspace is given that file's address in memory, once it has come.
import { report } from './page-channel.ts'
import { fileAddressOf, loadFile, noNetwork, pathOf, tracked, urlOfFile, urlOfText } from './page-files.ts'
import { classicScript, urlOfModule } from './page-modules.ts'
import { loadFilesOfCss, NOWHERE, urlOfSheet } from './page-styles.ts'

/** The attributes that name a file, by the kind of element. */
const SOURCES: [kind: { prototype: Element }, names: string[]][] = [
  [HTMLImageElement, ['src', 'srcset']],
  [HTMLSourceElement, ['src', 'srcset']],
  [HTMLMediaElement, ['src']],
  [HTMLVideoElement, ['poster']],
  [HTMLTrackElement, ['src']],
  [HTMLInputElement, ['src']],
  [HTMLScriptElement, ['src']],
  [HTMLLinkElement, ['href']],
  [SVGImageElement, ['href', 'xlink:href']],
]
/** The addresses of a `srcset`, without what follows each. */
const CANDIDATES = /(?<=^\s*|,\s+|\d[wx],)[^\s,]\S*?(?=,?(\s|$))/g

interface Redirection {
  written: string
  /** Until the element has its address. */
  waiting?: Promise<void>
}

const { setAttribute } = Element.prototype
const redirections = new WeakMap<Element, Map<string, Redirection>>()

function sourcesOf(element: Element): string[] {
  return SOURCES.flatMap(([{ prototype }, names]) => (prototype.isPrototypeOf(element) ? names : []))
}

function waitsOf(...elements: Element[]): Promise<void>[] {
  return elements.flatMap((each) =>
    [...(redirections.get(each)?.values() ?? [])].flatMap(({ waiting }) => waiting ?? []),
  )
}

async function urlFor(element: Element, address: string): Promise<string> {
  // A script may set `rel` or `type` just after the address.
  await Promise.resolve()
  if (element instanceof HTMLLinkElement) return element.relList.contains('stylesheet') ? urlOfSheet(address) : NOWHERE
  if (!(element instanceof HTMLScriptElement)) return urlOfFile(address)
  if (element.type === 'module') return urlOfModule(address)
  return urlOfText(classicScript(await (await loadFile(address)).text(), address), 'text/javascript')
}

/** Resolves once the browser has taken the file in, where it does so at once. */
function give(element: Element, name: string, value: string, path: string): Promise<unknown> | undefined {
  setAttribute.call(element, name, value)
  const isShown = element instanceof HTMLImageElement || element instanceof HTMLMediaElement
  if (isShown && value !== NOWHERE) {
    const onError = (): void => {
      if (element.getAttribute(name) === value) report(`${path} cannot be shown: it is damaged, or in another format.`)
    }
    element.addEventListener('error', onError, { once: true })
  }
  if (element instanceof HTMLSourceElement && element.parentNode instanceof HTMLMediaElement) element.parentNode.load()
  const isEager = element instanceof HTMLImageElement && element.loading !== 'lazy'
  const isSheet = element instanceof HTMLLinkElement && element.isConnected && element.rel === 'stylesheet'
  if (!isEager && !(isSheet && !element.disabled)) return undefined
  return new Promise((resolve) => ['load', 'error'].forEach((type) => element.addEventListener(type, resolve)))
}

/** Whether the value names a file, and so is not to be set as it is. */
function redirect(element: Element, name: string, written: string): boolean {
  const own = redirections.get(element) ?? new Map<string, Redirection>()
  const candidates = name === 'srcset' ? (written.match(CANDIDATES) ?? []) : [written]
  const files = candidates.flatMap((each) => fileAddressOf(each) ?? [])
  own.delete(name)
  // The browser refuses these before the policy is asked.
  if (/^(file|[a-z]):/i.test(written)) report(noNetwork(written))
  if (files.length === 0) return false

  const redirection: Redirection = { written }
  redirections.set(element, own.set(name, redirection))
  const urls = candidates.map((each) => {
    const address = fileAddressOf(each)
    return address ? urlFor(element, address).catch(() => NOWHERE) : each
  })
  redirection.waiting = tracked(
    Promise.all(urls).then((found) => {
      if (own.get(name) !== redirection) return
      redirection.waiting = undefined
      const value = name === 'srcset' ? written.replaceAll(CANDIDATES, () => found.shift()!) : found[0]!
      const taken = give(element, name, value, pathOf(files[0]!))
      if (taken) void tracked(taken)
    }),
  )
  return true
}

function restyle(read: () => string | null, write: (css: string) => void): void {
  const css = read() ?? ''
  if (!/url\((?!["']?(blob:|data:|#))|@import\s*["']/i.test(css)) return
  void tracked(
    loadFilesOfCss(css).then((rewrite) => {
      const now = read() ?? ''
      if (rewrite(now) !== now) write(rewrite(now))
    }),
  )
}

/** For what no setter has seen, such as the elements of `innerHTML`. The scripts among them never run. */
export function redirectFilesOf(element: Element): void {
  for (const name of element instanceof HTMLScriptElement ? [] : sourcesOf(element)) {
    const written = element.getAttribute(name) ?? ''
    const isFile = (name === 'srcset' ? (written.match(CANDIDATES) ?? []) : [written]).some((each) =>
      fileAddressOf(each),
    )
    if (/^(file|[a-z]):/i.test(written)) report(noNetwork(written))
    if (!isFile) continue
    // Emptied, an attribute with a namespace keeps it.
    if (name.includes(':')) setAttribute.call(element, name, '')
    else element.removeAttribute(name)
    redirect(element, name, written)
  }
  restyle(
    () => element.getAttribute('style'),
    (css) => setAttribute.call(element, 'style', css),
  )
  if (element.localName === 'style')
    restyle(
      () => element.textContent,
      (css) => (element.textContent = css),
    )
}

/** A method that needs the file waits for it. */
function delay<Name extends string>(prototype: Element & Record<Name, () => Promise<void>>, name: Name): void {
  const native = prototype[name]
  Reflect.set(prototype, name, function (this: Element): Promise<void> {
    const waits = waitsOf(this, ...this.children)
    return waits.length > 0 ? Promise.all(waits).then(() => native.call(this)) : native.call(this)
  })
}

export function serveElements(): void {
  for (const [{ prototype }, names] of SOURCES) {
    for (const name of names) {
      const { get, set } = Object.getOwnPropertyDescriptor(prototype, name) ?? {}
      if (!get || !set) continue
      Object.defineProperty(prototype, name, {
        get(this: Element): unknown {
          return redirections.get(this)?.get(name)?.written ?? get.call(this)
        },
        set(this: Element, value: unknown) {
          if (!redirect(this, name, String(value))) set.call(this, value)
        },
      })
    }
  }
  Element.prototype.setAttribute = function (name, value) {
    const isSource = /^(src|srcset|poster|href)$/.test(name) && sourcesOf(this).includes(name)
    if (!isSource || !redirect(this, name, String(value))) setAttribute.call(this, name, value)
  }

  const complete = Object.getOwnPropertyDescriptor(HTMLImageElement.prototype, 'complete')!.get!
  Object.defineProperty(HTMLImageElement.prototype, 'complete', {
    get(this: Element): unknown {
      return waitsOf(this).length === 0 && complete.call(this)
    },
  })
  delay(HTMLImageElement.prototype, 'decode')
  delay(HTMLMediaElement.prototype, 'play')
  window.Audio = new Proxy(Audio, {
    construct: (Native, [src]: [string?]) => Object.assign(new Native(), src === undefined ? {} : { src }),
  })
  // The policy's refusal of an address that has been taken over since.
  addEventListener(
    'error',
    (event) => event.target instanceof Element && waitsOf(event.target).length > 0 && event.stopImmediatePropagation(),
    true,
  )
}
