import { connect } from 'node:net'
import { z } from 'zod'
import type { Context, Machine, NoInput, Workspace } from '#sdk'
import { type KnownMachine, type Link, reconcileCutOffCalls, type Remote, Remotes } from '#sdk/node/remote/index'
import { distributionOf, recognise, SCHEME } from './address.ts'
import { type Mounts, mountsOf } from './mounts.ts'
import { guardWindows, sandboxAt } from './sandbox.ts'
import { findWsl, installedDistributions, wslTransport } from './transport.ts'

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** Whether this machine has wsl.exe. It is not started. */
    'wsl.present'(input: NoInput): boolean
    'wsl.distributions'(input: NoInput): string[]
  }
}

export const name = 'wsl'
export const inject = ['host', 'workspaces', 'subprocess', 'storage', 'tools', 'rpc']

export function apply(ctx: Context): void {
  const { host, rpc } = ctx
  const mounts = new WeakMap<Link, Mounts>()
  const remotes = new Remotes(
    ctx,
    ctx.storage.open<KnownMachine>('wsl-machines'),
    (origin) => wslTransport(origin, host.env),
    (link) => ({
      // WSL shows a distribution's servers on Windows' own loopback.
      connect: async (port) => connect(port, 'localhost').on('error', () => undefined),
      sandbox: ctx.get('sandbox')?.across?.(link, async () => (await mountsOf(link)).closed),
    }),
  )

  function remoteAt(origin: string): Remote {
    distributionOf(origin)
    return remotes.at(origin)
  }

  function machineAt(origin: string): Machine {
    const { link, machine } = remoteAt(origin)
    // A workspace inherits from its machine, so `this` has the root.
    function get(this: Partial<Workspace>): Machine['sandbox'] {
      return machine.sandbox && sandboxAt(this.root ?? '/', machine.sandbox, link, mounts)
    }
    return Object.create(machine, { sandbox: { get } }) as Machine
  }

  ctx.effect(() => ctx.workspaces.register({ scheme: name, recognise, machine: machineAt }))
  reconcileCutOffCalls(ctx, name, (origin) => remotes.linkAt(origin))
  guardWindows(ctx, (origin) => remotes.linkAt(origin))

  const Origin = z.object({ origin: z.string().startsWith(SCHEME) })
  rpc.method('wsl.present', z.strictObject({}), () => findWsl(host.env) !== undefined)
  rpc.method('wsl.distributions', z.strictObject({}), () => installedDistributions(host.env))
  rpc.method('wsl.connect', Origin, async ({ origin }) => void (await remoteAt(origin).link.connect()))
  rpc.state('wsl.status', Origin, ({ origin }) => remoteAt(origin).link.status, 'link/changed')
}
