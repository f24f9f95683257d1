import { createHash } from 'node:crypto'
import { type Confinement, type Context, type GrantRule, type ToolExecution } from '#sdk'
import { followLinks, grantsHost, isWithin, packageCachesOf, scratchFolderOf, tempFolderOf } from '#sdk/node'
import { listeningPorts } from '#sdk/node/listening-ports'
import type { Plan } from './plan.ts'

/** What a call's commands run under: the plan, widened by the user's grants and the `lent` folders, and narrowed by the policy and the `kept` paths. */
export async function confinementOf(
  { policy, host }: Pick<Context, 'policy' | 'host'>,
  { agent: { id, workspace }, effects }: Pick<ToolExecution, 'agent' | 'effects'>,
  { reach, shown, guarded, open }: Plan,
  grants: () => GrantRule[],
  { kept, lent }: Record<'kept' | 'lent', string[]>,
): Promise<Confinement | undefined> {
  const { root, bridleHome, sandbox, fs, realPathOf } = workspace
  const scratch = scratchFolderOf(workspace, id)
  const temp = tempFolderOf(workspace, id)

  async function limits(): ReturnType<typeof policy.limitsIn> {
    const own = await policy.limitsIn(workspace)
    return { ...own, readOnly: [...own.readOnly, ...kept] }
  }

  if (reach === 'everything') {
    const limited = kept.length > 0 || policy.limitsProcesses(workspace)
    if (!limited || !(await sandbox?.status())?.available) return undefined
    const { deniesHost, ...paths } = await limits()
    const allowsHost = deniesHost && ((name: string) => !deniesHost(name))
    return { level: 'denials', writable: [root], readable: [], temp, allowsHost, ...paths }
  }

  const { deniesHost, readOnly, hidden } = await limits()
  const permitted = (path: string): boolean => ![...readOnly, ...hidden].some((denied) => isWithin(denied, path))
  const requested = effects.flatMap((effect) => (effect.kind === 'write' ? [effect.path] : [])).filter(permitted)
  // Another machine knows where a path leads only once it has been asked.
  const named = [...effects, ...grants()].flatMap((each) => ('path' in each ? each.path : []))
  if (workspace.origin) await followLinks(workspace, [...named, ...shown])
  // Only the call itself can lift the protection of Git's files. A saved folder may have become a link since.
  const saved = grants()
    .flatMap((rule) => (rule.kind === 'write' ? [rule.path] : []))
    .filter((path) => permitted(path) && !isWithin(root, path) && !/[\\/]\.git[\\/]/i.test(path))
    .filter((path) => realPathOf(path) === path && !(guarded && isWithin(path, bridleHome)))
  for (const path of requested.filter((each) => !isWithin(root, each))) {
    const target = await fs.resolve(path, { cwd: root })
    if (!(await fs.stat(target))) await fs.mkdir(target)
  }

  const reads = [...effects, ...grants()].flatMap((each) => (each.kind === 'read' ? [each.path] : []))
  const opened = [...reads, ...shown].filter(
    (path) => ![bridleHome, ...hidden].some((denied) => isWithin(denied, path)) && realPathOf(path) === path,
  )

  async function allowsHost(name: string, port: number): Promise<boolean> {
    return !deniesHost?.(name) && (open || grantsHost([...effects, ...grants()], name, port, sandbox))
  }

  return {
    level: guarded ? 'writes' : 'strict',
    writable: reach === 'write' ? [root, ...requested, ...saved] : [],
    readable: [root, scratch, ...lent, ...opened],
    readOnly,
    hidden,
    variables: [...effects, ...grants()].flatMap((each) => (each.kind === 'variable' ? [each.name] : [])),
    temp,
    caches: packageCachesOf(workspace),
    allowsHost: reach === 'look' ? undefined : allowsHost,
    ...(open && !workspace.origin && { variables: Object.keys(host.env), ...(await withLocalServers(temp)) }),
  }
}

/** A loopback goes with its `temp` and keeps the ports that it was given, so each set of them gets its own. */
async function withLocalServers(temp: string): Promise<Pick<Confinement, 'temp' | 'loopbackHosts'>> {
  const loopbackHosts = [...(await listeningPorts(process.pid))].map(([port, host]) => ({ host, port }))
  const key = createHash('sha256').update(JSON.stringify(loopbackHosts)).digest('hex')
  return { temp: `${temp}-${key.slice(0, 8)}`, loopbackHosts }
}
