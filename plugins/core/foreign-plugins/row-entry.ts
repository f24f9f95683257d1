// Finds the file that a row names.
import type { OnResolveResult, PluginBuild } from 'esbuild'
import { isWithin } from '#sdk/node'
import type { Manifest } from './manifest.ts'

const unscoped = (name: string): string => name.replace(/^@[^/]+\//, '')

/** The part of a row's name after its own package's, or nothing if it names another package. */
function subpathOf(name: string, module: string): string | undefined {
  if (module.startsWith('./')) return module.slice(2)
  const [own, named] = [`${unscoped(name)}/`, `${unscoped(module)}/`]
  return named.startsWith(own) ? named.slice(own.length, -1) : undefined
}

/** The file for Node among the conditions of `exports`. */
function targetOf(exported: unknown): string | undefined {
  if (typeof exported !== 'object' || exported === null) return typeof exported === 'string' ? exported : undefined
  return ['node', 'import', 'default', 'require'].map((key) => targetOf(Reflect.get(exported, key))).find(Boolean)
}

/** A package that ships only its TypeScript names a built file that is not there. */
function candidatesFor({ main, exports }: Manifest, subpath: string): string[] {
  const exported = targetOf(Reflect.get(Object(exports), subpath ? `./${subpath}` : '.'))
  const named = subpath ? [exported, subpath] : [exported ?? targetOf(exports), main, 'index']
  return named.flatMap((path) => {
    if (!path) return []
    const source = path.replace(/^(\.\/)?((lib|dist|build|out)\/(esm\/|cjs\/)?)?/, '').replace(/\.[cm]?js$/, '')
    return [`./${path}`, `./src/${source}`, `./src/${source}.mts`, `./${source}`]
  })
}

export function isOwnPackage({ name }: Manifest, module: string): boolean {
  return `${module}/`.startsWith(`${name}/`)
}

export async function resolveRow(bundler: PluginBuild, manifest: Manifest, module: string): Promise<OnResolveResult> {
  const { name, root } = manifest
  const subpath = subpathOf(name, module)
  for (const path of subpath === undefined ? [module] : candidatesFor(manifest, subpath)) {
    const found = await bundler.resolve(path, { kind: 'import-statement', resolveDir: root })
    if (found.errors.length === 0 && (found.namespace !== 'file' || isWithin(root, found.path))) return found
  }
  const text =
    subpath === undefined
      ? `A row names ${module}, which is neither this package nor installed in it.`
      : `The entry of ${module} was not found. Name it under "main" in package.json, or call it index.ts.`
  return { errors: [{ text }] }
}
