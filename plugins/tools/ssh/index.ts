import { homedir } from 'node:os'
import { z } from 'zod'
import type { Context, NoInput } from '#sdk'
import { join } from '#sdk/node/paths'
import { type KnownMachine, reconcileCutOffCalls, type Remote, Remotes } from '#sdk/node/remote/index'
import { destinationOf, recognise } from './address.ts'
import { openTunnel, sshTransport } from './transport.ts'

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** The aliases in the user's configuration. */
    'ssh.hosts'(input: NoInput): string[]
  }
}

export const name = 'ssh'
export const inject = ['host', 'workspaces', 'subprocess', 'storage', 'tools', 'rpc']

export function apply(ctx: Context): void {
  const { host, rpc } = ctx
  const remotes = new Remotes(
    ctx,
    ctx.storage.open<KnownMachine>('ssh-machines'),
    (origin) => sshTransport(origin, host.env),
    (link) => ({ connect: async (port) => openTunnel((await link.connect()).connection, port) }),
  )

  function remoteAt(origin: string): Remote {
    destinationOf(origin)
    return remotes.at(origin)
  }

  ctx.effect(() => ctx.workspaces.register({ scheme: 'ssh', recognise, machine: (origin) => remoteAt(origin).machine }))
  reconcileCutOffCalls(
    ctx,
    name,
    (origin) => remotes.linkAt(origin),
    ({ agent, callId }) => agent.session.append('ssh/outcome-unknown', { callId }),
  )

  const Origin = z.object({ origin: z.string().startsWith('ssh://') })
  rpc.method('ssh.hosts', z.strictObject({}), async () => {
    const userHome = host.env.HOME ?? homedir()
    const { hostsIn } = await import('./config-hosts.ts')
    return hostsIn(host.env.BRIDLE_SSH_CONFIG || join(userHome, '.ssh/config'), userHome)
  })
  rpc.method('ssh.connect', Origin, async ({ origin }) => void (await remoteAt(origin).link.connect()))
  rpc.state('ssh.status', Origin, ({ origin }) => remoteAt(origin).link.status, 'link/changed')
}
