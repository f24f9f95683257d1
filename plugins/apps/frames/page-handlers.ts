// The policy blocks `on…` attributes. Made again from here, they run.
import { classicScript } from './page-modules.ts'

/** `let` and `const` make globals too, which `window` does not show. */
function globalNamed(name: string): { value: unknown } | undefined {
  try {
    return { value: new Function(`return ${name}`)() }
  } catch {
    return undefined
  }
}

/** As in any page, a handler sees its form's fields, and its element's properties. Here they hide none of the page's functions. */
function scopeOf(element: Element): object {
  const form = element instanceof HTMLFormElement ? element : (element as HTMLInputElement).form
  const ownerOf = (name: string): object | undefined => {
    const global = globalNamed(name)
    if (name !== 'card' && typeof global?.value !== 'function' && form?.elements.namedItem(name)) return form
    return global ? undefined : ([element, form, document].find((each) => each && name in each) ?? undefined)
  }
  return new Proxy(
    {},
    {
      has: (_, name) => typeof name === 'string' && ownerOf(name) !== undefined,
      set: (_, name, value) => Reflect.set(ownerOf(name as string)!, name, value),
      get(_, name): unknown {
        const owner = typeof name === 'string' ? ownerOf(name) : undefined
        const value: unknown = owner && Reflect.get(owner, name)
        return typeof value === 'function' ? value.bind(owner) : value
      },
    },
  )
}

export function adoptHandler(element: Element, name: string): void {
  const code = element.getAttribute(name)
  if (code === null || !name.startsWith('on') || !(name in element)) return
  // Compiled when it fires, as the browser would, so that a mistake in it costs no more than that event.
  Reflect.set(element, name, function (this: Element, event: Event): unknown {
    const body = /\bimport\s*\(/.test(code) ? classicScript(code) : code
    const kind = /\bawait\s/.test(code) ? 'async function' : 'function'
    const compile = new Function(`with (arguments[0]) return ${kind} (event) {${body}\n}`)
    return (compile(scopeOf(element)) as (event: Event) => unknown).call(this, event)
  })
}
