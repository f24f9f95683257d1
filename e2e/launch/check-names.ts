// Part of the lint. Imports cannot show that one plugin leans on another through a string, so this reads the names.
import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const DECLARATIONS = /^ {2}interface (?:Events|RpcMethods|RpcFeeds) \{\n([^]*?)^ {2}\}/gm
const DECLARED_NAME = /^ {4}'([\w-]+[./][\w./-]+)'/gm
const DEFINED_EVENT = /^ {2}'([\w-]+\/[\w/-]+)':/gm
const QUOTED_NAME = /['"`]([\w-]+[./][\w./-]+)['"`]/g

const namesIn = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name]) => name!)

/** Each use of a session event, a kernel event or an RPC name that another plugin declares. */
export function borrowedNames(root: string): string[] {
  const sources = globSync('plugins/*/*/**/*.{ts,tsx}', { cwd: root })
    .map((path) => path.replaceAll('\\', '/'))
    .filter((path) => !path.startsWith('plugins/sdk/') && !path.includes('.test.'))
    .map((path) => ({ path, plugin: path.split('/', 3).join('/'), text: readFileSync(join(root, path), 'utf8') }))
  const owners = new Map(
    sources.flatMap(({ path, plugin, text }) =>
      [
        ...namesIn(text, DECLARATIONS).flatMap((body) => namesIn(body, DECLARED_NAME)),
        ...(path === `${plugin}/events.ts` ? namesIn(text, DEFINED_EVENT) : []),
      ].map((name) => [name, plugin] as const),
    ),
  )
  return sources.flatMap(({ path, plugin, text }) =>
    [...new Set(namesIn(text, QUOTED_NAME))]
      .filter((name) => (owners.get(name) ?? plugin) !== plugin)
      .map((name) => `${path} uses ${name}, which ${owners.get(name)} declares. Make it a contract in plugins/sdk.`),
  )
}

if (import.meta.main) {
  const faults = borrowedNames(process.cwd())
  for (const fault of faults) console.error(fault)
  process.exitCode = Math.min(faults.length, 1)
}
