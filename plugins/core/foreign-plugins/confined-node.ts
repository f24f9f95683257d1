import { BridleError, type Confinement, type GuestOptions } from '#sdk'
import { isWithin } from '#sdk/node'
import type { Access } from './access.ts'
import { allowsHost, grantedFolders, grantedHosts } from './granted.ts'

/** A process that sees the system, its own code, its private home and the granted folders that have a fixed path. */
export async function confinedNode(access: Access): Promise<GuestOptions['node']> {
  const { ctx, plugin } = access
  const { home } = plugin.setup
  const status = await ctx.get('sandbox')?.status()
  if (!status?.available) {
    const why = status?.reason ?? 'No plugin provides a sandbox.'
    throw new BridleError(
      'NO_SANDBOX',
      `It needs Node, which only the OS sandbox can confine, so it stays off unless you trust it. ${why}`,
    )
  }

  const { LANG = 'C.UTF-8', TZ } = ctx.host.env
  return {
    cwd: home,
    env: { HOME: home, DSH_HOME: home, PATH: '/usr/local/bin:/usr/bin:/bin', LANG, ...(TZ && { TZ }) },
    confinement: { ...(await confinementOf(access, [], [])), sealed: true, onLapsed: () => void ctx.fiber.restart() },
  }
}

/** `$workspace` stands for the folders in `reads` and in `writes`. */
export async function confinementOf(access: Access, reads: string[], writes: string[]): Promise<Confinement> {
  const { ctx, plugin } = access
  const { home, root } = plugin.setup
  const outside = (kind: 'read' | 'write', workspaces: string[]): string[] =>
    grantedFolders(access, kind, workspaces).filter((folder) => !isWithin(ctx.host.home, folder))
  const limits = await Promise.all(
    [...outside('read', []), ...reads].map((folder) => ctx.policy.limitsIn(ctx.workspaces.of(folder))),
  )
  return {
    level: 'strict',
    writable: [home, ...outside('write', writes)],
    readable: [root, ...outside('read', reads)],
    readOnly: limits.flatMap(({ readOnly }) => readOnly),
    hidden: limits.flatMap(({ hidden }) => hidden),
    // Beside its home, where it cannot put a link in its place.
    temp: `${home}.tmp`,
    // Programs go to these without their proxy.
    loopbackHosts: grantedHosts(access).flatMap((granted) => {
      const [, host, port] = /^(localhost|127\.0\.0\.1):(\d+)$/.exec(granted) ?? []
      return host && Number(port) < 2 ** 16 ? { host, port: Number(port) } : []
    }),
    allowsHost: (host, port) => allowsHost(access, host, port),
  }
}
