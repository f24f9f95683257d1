// What the folders and hosts of a grant stand for.
import { homedir } from 'node:os'
import { type Agent, type DeclaredEffect } from '#sdk'
import { coversHost, isWithin, realLocationOf } from '#sdk/node'
import { join } from '#sdk/node/paths'
import type { Access } from './access.ts'
import type { LoadedPlugin } from './loaded-plugin.ts'

/** Stands for the folder of each session that the plugin takes part in. A path may follow it. */
export const WORKSPACE_FOLDER = '$workspace'

/** Real paths. `$workspace` stands for each of `workspaces`. */
export function grantedFolders({ grants, ctx }: Access, kind: 'read' | 'write', workspaces: string[]): string[] {
  const folders = [...(grants['fs.write'] ?? []), ...((kind === 'read' && grants['fs.read']) || [])]
  return folders.flatMap((folder) => {
    if (!folder.startsWith(WORKSPACE_FOLDER))
      return realLocationOf(folder.replace(/^~/, () => ctx.host.env.HOME ?? homedir()))
    // A repository can make any of its folders a link.
    return workspaces.flatMap((root) =>
      [realLocationOf(join(root, folder.slice(WORKSPACE_FOLDER.length)))].filter((path) => isWithin(root, path)),
    )
  })
}

/** Where the hosts were only inferred, an address that the user has put in its options counts too. */
export function grantedHosts({ grants, plugin }: Access): string[] {
  const { code, config } = plugin.spec
  if (!code.inferred || !grants.net) return grants.net ?? []
  const typed = [...JSON.stringify(config ?? {}).matchAll(/"https?:\/\/([a-z\d.-]+(?::\d+)?)[/"]/gi)].map(([, host]) =>
    host!.toLowerCase(),
  )
  return [...grants.net, ...typed.filter((host) => !code.permissions.net?.includes(host))]
}

/** Where the keys were only inferred, one that the user has named in its options counts too. */
export function grantedKeys({ grants, plugin }: Access): string[] {
  const { code, config } = plugin.spec
  const options = code.inferred ? JSON.stringify(config ?? {}) : ''
  const typed = [...options.matchAll(/"\w*(?:[kK]ey|[cC]redential|[tT]oken)\w*":"([A-Z][A-Z\d]*_[A-Z\d_]+)"/g)].map(
    ([, name]) => name!,
  )
  return [...(grants.credentials ?? []), ...typed.filter((name) => !code.permissions.credentials?.includes(name))]
}

/** A wildcard covers names on the internet. This machine, an address or a bare name has to be spelled out. */
export function allowsHost(access: Access, hostname: string, port: number): boolean {
  const { policy, workspaces } = access.ctx
  return (
    grantedHosts(access).some((granted) => coversHost(granted, hostname, port)) &&
    !policy.deniesHost(hostname) &&
    !access.invocations.folders().some((folder) => policy.deniesHost(hostname, workspaces.of(folder)))
  )
}

/** The other guests whose code has a service that this one may use. */
export function mayProvideFor({ plugin, grants }: Access): LoadedPlugin[] {
  return [...plugin.peers].filter(({ spec }) => spec.code.provides?.some((name) => grants.services?.includes(name)))
}

/** All that a call of one of its tools could do, by itself or through the services of other plugins. */
export function grantedEffects(access: Access, agent: Agent): DeclaredEffect[] {
  const providers = mayProvideFor(access).flatMap(({ offer }) => offer?.access ?? [])
  return [access, ...providers].flatMap((each) => ownEffects(each, agent))
}

/** What the kernel would refuse it anyway is left out. */
function ownEffects(access: Access, agent: Agent): DeclaredEffect[] {
  const { ctx, grants } = access
  const { workspace } = agent
  const roots = workspace.origin ? [] : [workspace.root]
  const writableRoots = ctx.permissions.rightsOf(agent).mode === 'read-only' ? [] : roots
  const hosts = [...grantedHosts(access), (grants.web && ctx.get('web')?.searchHost()) || []].flat()
  return [
    ...grantedFolders(access, 'read', roots).map((path) => ({ kind: 'read', path }) as const),
    ...grantedFolders(access, 'write', writableRoots).map((path) => ({ kind: 'write', path }) as const),
    ...hosts
      .filter((host) => !ctx.policy.deniesHost(host.replace(/:\d+$/, ''), workspace))
      .map((host) => ({ kind: 'net', host }) as const),
    ...grantedKeys(access).map((name) => ({ kind: 'variable', name }) as const),
  ]
}
