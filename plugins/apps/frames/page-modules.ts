// The browser runs the page's modules from memory, so each import is pointed at the address that its module has there.
import { type ImportSpecifier, parse } from 'es-module-lexer/js'
import { FILES_BASE, loadFile, pathOf, tracked, urlOfText } from './page-files.ts'
import { resolveSpecifier } from './page-import-map.ts'

/** The name by which an error tells that it comes from the page's own source, or from a file under it. */
export const OWN_SOURCE = 'card.html'
const HELPER = '__bridleModules'
const [STATIC, DYNAMIC, META] = [1, 2, 3]

export interface Module {
  address: string
  source: string
  imports: readonly ImportSpecifier[]
  /** What each static import leads to. */
  targets: Map<ImportSpecifier, Module | string>
  url?: string
}

const files = new Map<string, Promise<Module>>()
let cycles = 0

function importsIn(source: string): readonly ImportSpecifier[] {
  try {
    return /\b(import|export)\b/.test(source) ? parse(source)[0] : []
  } catch {
    // The browser will say what is wrong with it, and where.
    return []
  }
}

/** Its lines keep their numbers. */
function rewritten({ address, source, imports }: Module, urlOf: (entry: ImportSpecifier) => string): string {
  const helper = `${HELPER}(${JSON.stringify(address)})`
  const edits = imports.flatMap((entry): [from: number, to: number, text: string][] => {
    const { t: type, s: start, e: end, ss: statement, se: statementEnd } = entry
    if (type === STATIC) return [[start - 1, Math.max(statementEnd, end + 1), `"${urlOf(entry)}"`]]
    if (type === META) return [[start, end, `${helper}.meta`]]
    return type === DYNAMIC ? [[statement, statement + 'import'.length, `${helper}.load((url) => import(url))`]] : []
  })
  let at = 0
  const parts = edits.map(([from, to, text]) => source.slice(at, from) + ((at = to), text))
  const name = address === FILES_BASE ? OWN_SOURCE : `${OWN_SOURCE}${new URL(address).pathname}`
  return `${parts.join('')}${source.slice(at)}\n//# sourceURL=${name}`
}

export function inlineModule(source: string, address: string = FILES_BASE): Module {
  return { address, source, imports: importsIn(source), targets: new Map() }
}

/** A script that is no module may still call `import()`. */
export function classicScript(source: string, address?: string): string {
  const script = inlineModule(source, address)
  return rewritten({ ...script, imports: script.imports.filter(({ t }) => t === DYNAMIC) }, String)
}

export function fileModule(address: string): Promise<Module> {
  if (!files.has(address)) {
    const module = loadFile(address).then(async (blob) => {
      const text = await blob.text()
      const isJson = /\.json$/i.test(pathOf(address))
      return inlineModule(isJson ? `export default JSON.parse(${JSON.stringify(text)})` : text, address)
    })
    files.set(address, module)
    module.catch(() => files.delete(address))
  }
  return files.get(address)!
}

/** Loads all that it imports, however indirectly. */
export async function withImports(module: Module, seen: Set<Module> = new Set()): Promise<Module> {
  if (module.url || seen.has(module)) return module
  seen.add(module)
  const loads = module.imports
    .filter(({ t }) => t === STATIC)
    .map(async (entry) => {
      const address = resolveSpecifier(entry.n!, module.address)
      const isFile = address.startsWith(FILES_BASE)
      module.targets.set(entry, isFile ? await withImports(await fileModule(address), seen) : address)
    })
  await Promise.all(loads)
  return module
}

/** Gives each its `url`. An import that closes a cycle cannot hold one yet, so it gets a name in a real import map. */
export function link(modules: Module[]): void {
  const open = new Set<Module>()
  const names = new Map<Module, string>()

  function urlOf(module: Module | string): string {
    if (typeof module === 'string') return module
    if (module.url) return module.url
    if (open.has(module)) {
      if (!names.has(module)) names.set(module, `cycle-${++cycles}`)
      return names.get(module)!
    }
    open.add(module)
    const text = rewritten(module, (entry) => urlOf(module.targets.get(entry)!))
    return (module.url = urlOfText(text, 'text/javascript'))
  }

  modules.forEach(urlOf)
  if (names.size === 0) return
  const imports = Object.fromEntries([...names].map(([{ url }, name]) => [name, url]))
  const text = JSON.stringify({ imports })
  document.head.append(Object.assign(document.createElement('script'), { type: 'importmap', text }))
}

export async function urlOfModule(address: string): Promise<string> {
  if (!address.startsWith(FILES_BASE)) return address
  const module = await withImports(await fileModule(address))
  link([module])
  return module.url!
}

/** What stands in for `import()` and `import.meta`. The policy trusts an import only from the page's own script. */
export function serveImports(): void {
  const value = (address: string): object => ({
    meta: { url: address, resolve: (specifier: string) => resolveSpecifier(specifier, address) },
    load: (native: (url: string) => Promise<unknown>) => async (specifier: unknown) =>
      tracked(urlOfModule(resolveSpecifier(String(specifier), address)).then(native)),
  })
  Object.defineProperty(window, HELPER, { value })
}
