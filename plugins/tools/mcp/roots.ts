// The folders that a server is told to work in.
import { statSync } from 'node:fs'
import { isLoopback } from '#sdk'
import { isWithin } from '#sdk/node'
import { resolve } from '#sdk/node/paths'
import { orUndefined } from '#sdk/shared'
import type { Declared } from './server.ts'

/**
 * Many servers take these in place of the folders on their command line, so those come first. Otherwise they are the
 * workspaces that have used it, as far as it can reach them. A server on another machine learns no path.
 */
export function rootsOf(
  { entry, access, root }: Declared,
  start: { argv: string[]; cwd: string } | undefined,
  workspaces: string[],
): string[] {
  if (!start) return entry.url && orUndefined(() => isLoopback(new URL(entry.url!))) ? workspaces : []
  const named = start.argv
    .slice(1)
    .filter((word) => /^[./]|^[a-z]:[\\/]/i.test(word))
    .map((word) => resolve(start.cwd, word))
    .filter((path) => orUndefined(() => statSync(path).isDirectory()))
  if (named.length > 0) return named
  if (root !== undefined) return [root]
  if (!access) return workspaces
  return workspaces.filter((workspace) =>
    [...access.read, ...access.write].some((folder) => isWithin(folder, workspace)),
  )
}
