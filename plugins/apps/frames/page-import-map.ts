// The page's import map. The browser cannot apply it, because its modules have addresses in memory.
import { failure, fileAddressOf, FILES_BASE, noNetwork } from './page-files.ts'

type Specifiers = Record<string, string>

const IS_ADDRESS = /^(\.{0,2}\/|[a-z][\w+.-]*:)/i

/** Each with the prefix of the modules that it applies to, the narrowest first. */
const scopes: [prefix: string, specifiers: Specifiers][] = []

const absolute = (specifier: string, base: string): string =>
  IS_ADDRESS.test(specifier) ? new URL(specifier, base).href : specifier

export function addImportMap(json: string): void {
  const map = JSON.parse(json) as { imports?: Specifiers; scopes?: Record<string, Specifiers> }
  for (const [prefix, specifiers] of [['', map.imports ?? {}] as const, ...Object.entries(map.scopes ?? {})]) {
    const entries = Object.entries(specifiers).map(([key, to]) => [
      absolute(key, FILES_BASE),
      new URL(to, FILES_BASE).href,
    ])
    scopes.push([prefix && new URL(prefix, FILES_BASE).href, Object.fromEntries(entries)])
  }
  scopes.sort(([a], [b]) => b.length - a.length)
}

function mapped(specifier: string, importer: string): string | undefined {
  for (const [, specifiers] of scopes.filter(([prefix]) => importer.startsWith(prefix))) {
    const [key] = Object.keys(specifiers)
      .filter((each) => each === specifier || (each.endsWith('/') && specifier.startsWith(each)))
      .sort((a, b) => b.length - a.length)
    if (key !== undefined) return specifiers[key] + specifier.slice(key.length)
  }
  return undefined
}

/** The address of a file of the workspace, or one in memory. */
export function resolveSpecifier(specifier: string, importer: string): string {
  const written = absolute(specifier, importer)
  const address = mapped(written, importer) ?? written
  if (!IS_ADDRESS.test(address))
    throw failure(`The module "${specifier}" was not loaded: give it a path in an import map, or start it with ./`)
  if (/^(blob|data):/.test(address)) return address
  const file = fileAddressOf(address)
  if (!file) throw failure(noNetwork(address))
  return file
}
