import { basename, dirname } from 'node:path'
import { isWithin } from './path-nesting.ts'
import { resolve } from './paths.ts'

export function valuesIn(config: string, key: string): string[] {
  const lines = config.matchAll(new RegExp(`^[ \\t]*${key}[ \\t]*=[ \\t]*"?([^"\\r\\n]+)`, 'gim'))
  return [...lines].map(([, value = '']) => value.trim())
}

/** A repository's hooks folder, and the files that its config includes. Husky's folder, `_`, runs the scripts around it. */
export function placesNamedIn(config: string, store: string, tree: string): string[] {
  const hooks = valuesIn(config, 'hooksPath')
    .map((path) => resolve(tree, path))
    .map((path) => (basename(path) === '_' ? dirname(path) : path))
  const included = valuesIn(config, 'path').map((path) => resolve(store, path))
  return [...hooks, ...included].filter((path) => !isWithin(path, tree))
}
