// Servers that are declared elsewhere than in Bridle's settings: by a project or an installed plugin.
import { type Context, isObject, type JsonObject, messageOf, type SetupItem, type Workspace } from '#sdk'
import { readConfigFile } from '#sdk/node'
import { registriesOf } from './confinement.ts'
import type { Written } from './editing.ts'
import { parseEntry, targetOf } from './entry.ts'
import { projectFilesOf } from './project-files.ts'
import { whyUnfilled } from './references.ts'
import type { Declared } from './server.ts'

const MAX_SERVERS = 50

interface Found {
  item: SetupItem
  /** Absent unless it may start. */
  declared?: Declared
}

type Origin = Pick<SetupItem, 'file' | 'origin'> & Pick<Declared, 'root' | 'collection'>

function foundOf(
  ctx: Context,
  name: string,
  written: unknown,
  own: Written,
  { file, origin, root, collection }: Origin,
): Found {
  const item = { kind: 'mcp-server', name, file, origin } as const
  try {
    if (Object.hasOwn(own, name)) throw new Error('One of your own servers has this name.')
    const { sandbox: _, ...entry } = parseEntry(written)
    if (entry.disabled) throw new Error('It is switched off.')
    const hosts = registriesOf(ctx, { ...entry, env: undefined })
    const access = entry.command === undefined ? undefined : { read: root ? [root] : [], write: [], hosts }
    const declared = { name, root, collection, entry, access }
    const reason = whyUnfilled(declared)
    if (reason) return { item: { ...item, state: 'passed-over', reason } }
    if (!root) return { item: { ...item, state: 'in-force' }, declared }
    const settings = Object.entries({ ...entry.env, ...entry.headers, ...(entry.cwd && { cwd: entry.cwd }) })
    const lines = [targetOf(entry), ...settings.map((pair) => pair.join('=')), ...hosts.map((host) => `→ ${host}`)]
    const trust = { key: `${file}#${name}`, text: lines.join('\n') }
    if (!ctx.setup.isTrusted(trust, root)) return { item: { ...item, state: 'needs-trust', trust } }
    return { item: { ...item, state: 'in-force', trust }, declared }
  } catch (error) {
    return { item: { ...item, state: 'passed-over', reason: messageOf(error) } }
  }
}

/** Of several with one name, the first. */
function distinct(found: Found[]): Found[] {
  const reason = 'Another server has this name.'
  return found.map((each, index) =>
    found.findIndex(({ item }) => item.name === each.item.name) < index
      ? { item: { ...each.item, state: 'passed-over', trust: undefined, reason } }
      : each,
  )
}

const entriesOf = (servers: unknown): [string, unknown][] =>
  Object.entries(isObject(servers) ? servers : {}).slice(0, MAX_SERVERS)

export function ofCollections(ctx: Context, own: Written): Found[] {
  const found = (ctx.get('collections')?.list() ?? []).flatMap(({ id, root, data, variables, mcpServers }) =>
    mcpServers.flatMap(({ file, servers }) =>
      entriesOf(servers).map(([name, written]) =>
        foundOf(ctx, name, written, own, { file, origin: 'plugin', collection: { id, root, data, variables } }),
      ),
    ),
  )
  return distinct(found)
}

export async function ofProject(ctx: Context, workspace: Workspace, own: Written): Promise<Found[]> {
  const files = await Promise.all(
    (await projectFilesOf(ctx, workspace)).map((path) => readConfigFile(workspace.fs, path)),
  )
  const found = files.flatMap((config): Found[] => {
    if (!config) return []
    const { path: file, value, problem } = config
    const reason = problem ?? (workspace.origin && 'A folder over SSH or in WSL cannot have servers of its own.')
    if (reason)
      return [
        { item: { kind: 'mcp-server', name: 'mcpServers', file, origin: 'project', state: 'passed-over', reason } },
      ]
    const servers = (value.mcpServers ?? value) as JsonObject
    return entriesOf(servers).map(([name, written]) =>
      foundOf(ctx, name, written, own, { file, origin: 'project', root: workspace.address }),
    )
  })
  return distinct(found)
}
