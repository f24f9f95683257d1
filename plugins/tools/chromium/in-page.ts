// These run in the page, from their source text, so each stands alone. The page can change what they return.
import type { PointedElement } from '#sdk'

/** Stops what would start a program or open a native dialog on the user's machine. */
export function keepInside(): void {
  window.print = () => console.warn('Printing is off in this browser.')
  const { navigation } = window as unknown as { navigation?: EventTarget }
  navigation?.addEventListener('navigate', (event) => {
    const { url } = (event as unknown as { destination: { url: string } }).destination
    if (/^(https?|about|blob|data):/.test(url)) return
    event.preventDefault()
    console.warn(`Only web addresses open in this browser, and not ${url}`)
  })
}

export function elementMatching(selector: string): Element | null {
  try {
    return document.querySelector(selector)
  } catch {
    throw new Error('That is neither a ref such as e3 nor a CSS selector.')
  }
}

export function elementWithText(wanted: string): Element | undefined {
  const plain = (text: string): string => text.replaceAll(/\s+/g, ' ').trim().toLowerCase()
  const wordsOf = (element: HTMLElement): string => plain(element.ariaLabel ?? element.innerText ?? '')
  const matching = [...document.body.querySelectorAll<HTMLElement>('*')].filter(
    (element) => element.getClientRects().length > 0 && wordsOf(element).includes(plain(wanted)),
  )
  const exact = matching.filter((element) => wordsOf(element) === plain(wanted))
  const best = exact.length > 0 ? exact : matching
  const innermost = best.filter((element, index) => !element.contains(best[index + 1] ?? null))
  const controls = innermost.filter((element) => element.closest('a, button, label, summary, [role], [onclick]'))
  const found = controls.length > 0 ? controls : innermost
  if (found.length > 1) throw new Error(`${found.length} elements have that text. Give a ref.`)
  return found[0]
}

/** What is in the way of a click on the middle of the element. */
export function obstacleTo(this: Element): string | undefined {
  if (this instanceof HTMLSelectElement && this.size < 2 && !this.multiple)
    return 'It is a list. To pick an option, use type with its text.'
  if (this.matches(':disabled')) return 'It is disabled.'
  if (this.matches('input[type=file]')) return 'A page cannot be given files.'
  const { x, y, width, height } = this.getClientRects()[0] ?? this.getBoundingClientRect()
  const top = (this.getRootNode() as Document).elementFromPoint(x + width / 2, y + height / 2)
  if (!top || this.contains(top) || top.contains(this) || top.closest('label')?.control === this) return undefined
  return `It is covered by ${(top.cloneNode() as Element).outerHTML.slice(0, 120)}`
}

/** Sets what takes no typing. For a field that does, it selects the old text and says so. */
export function fill(this: HTMLElement, text: string): boolean {
  if (this.matches(':disabled, [readonly]')) throw new Error('It is disabled or read-only.')
  this.focus()
  if (this instanceof HTMLSelectElement) {
    const options = [...this.options]
    const option = options.find(({ label }) => label === text) ?? options.find(({ value }) => value === text)
    if (!option) throw new Error(`Its options are ${JSON.stringify(options.map(({ label }) => label).slice(0, 50))}.`)
    option.selected = true
  } else if (
    this instanceof HTMLInputElement &&
    /^(color|range|date|time|month|week|datetime-local)$/.test(this.type)
  ) {
    // React watches the element's own setter, and would miss the change.
    Reflect.set(HTMLInputElement.prototype, 'value', text, this)
    if (text && !this.value) throw new Error(`It takes a ${this.type} in the ISO form, such as 2030-01-31.`)
  } else {
    const isField = this.matches('textarea, input:not([type=checkbox], [type=radio], [type=file], [type=submit])')
    if (isField) (this as HTMLInputElement).select()
    else if (this.isContentEditable) this.ownerDocument.getSelection()?.selectAllChildren(this)
    else throw new Error('It is not a field that takes text.')
    return true
  }
  for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, { bubbles: true }))
  return false
}

/** A list opens outside the page, where no picture shows it. */
export function optionsAt(x: number, y: number): string[] | undefined {
  const list = document.elementFromPoint(x, y)
  if (!(list instanceof HTMLSelectElement) || list.size > 1 || list.multiple || list.disabled) return undefined
  list.focus()
  return [...list.options].filter(({ disabled }) => !disabled).map(({ label }) => label)
}

export function cursorAt(x: number, y: number): string {
  return getComputedStyle(document.elementFromPoint(x, y) ?? document.documentElement).cursor
}

export function selectedText(): string {
  const { type, value, selectionStart, selectionEnd } = (document.activeElement ?? {}) as Partial<HTMLInputElement>
  if (type === 'password') return ''
  return typeof selectionStart === 'number' ? value!.slice(selectionStart, selectionEnd!) : String(getSelection())
}

export function describeAt(x: number, y: number): PointedElement | undefined {
  const element = document.elementFromPoint(x, y)
  if (!element) return undefined
  const steps: string[] = []
  for (let each: Element | null = element; each; each = each.parentElement) {
    const { id, localName, parentElement } = each
    const alike = [...(parentElement?.children ?? [])].filter((other) => other.localName === localName)
    const place = alike.length > 1 ? `:nth-of-type(${alike.indexOf(each) + 1})` : ''
    steps.unshift(localName + (id ? `#${CSS.escape(id)}` : place))
    if (document.querySelectorAll(steps.join(' > ')).length === 1) break
  }
  const { x: left, y: top, width, height } = element.getBoundingClientRect()
  return {
    selector: steps.join(' > '),
    html: element.outerHTML.slice(0, 4000),
    box: { x: left, y: top, width, height },
  }
}

/** As text for the model. An element gives its HTML, and a cycle does not throw. */
export function textOfValue(this: object, most: number): string {
  const above: unknown[] = []
  function replace(this: unknown, _key: string, value: unknown): unknown {
    if (value instanceof Element) return value.outerHTML
    if (typeof value === 'bigint' || typeof value === 'function' || value instanceof Error) return String(value)
    if (typeof value !== 'object' || value === null) return value
    above.length = above.indexOf(this) + 1
    if (above.includes(value) || above.length > 6) return '…'
    const plain = Symbol.iterator in value && !Array.isArray(value) ? [...(value as Iterable<unknown>)] : value
    above.push(plain)
    return plain
  }
  return JSON.stringify(this, replace).slice(0, most)
}

export function afterPainting(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve()))
    setTimeout(resolve, 500)
  })
}
