import { homedir } from 'node:os'
import { z } from 'zod'
import { BridleError, type Context, type Machine } from '#sdk'
import { bash } from '#sdk/node/bash/index'
import { join } from '#sdk/node/paths'
import { destinationOf, recognise } from './address.ts'
import { reconcileCutOffCalls } from './cut-off-calls.ts'
import { Link } from './link.ts'
import { RemoteFileSystem } from './remote-file-system.ts'
import { remoteSubprocess } from './remote-subprocess.ts'

export const name = 'ssh'
export const inject = ['host', 'workspaces', 'subprocess', 'storage', 'tools', 'rpc']

/** What must be known of a machine without waiting, so it is kept from one start to the next. */
type Known = Pick<Machine, 'platform' | 'userHome'>

export function apply(ctx: Context): void {
  const { host, rpc } = ctx
  const store = ctx.storage.open<Known>('ssh-machines')
  const remotes = new Map<string, { link: Link; machine: Machine }>()

  function remoteAt(origin: string): { link: Link; machine: Machine } {
    const existing = remotes.get(origin)
    if (existing) return existing
    destinationOf(origin)
    let last = store.get(origin)
    const link = new Link(origin, host.env, (status, found) => {
      if (found) store.set(origin, (last = { platform: found.platform, userHome: found.userHome }))
      ctx.emit('ssh/changed', origin, status)
    })
    function known(): Known {
      if (last) return last
      throw new BridleError('SSH_UNREACHABLE', `Bridle has never reached ${origin}. Open the folder there first.`)
    }
    const remote = { link, machine: machineBehind(ctx, link, known) }
    remotes.set(origin, remote)
    return remote
  }

  ctx.effect(() => ctx.workspaces.register({ scheme: 'ssh', recognise, machine: (origin) => remoteAt(origin).machine }))
  ctx.effect(() => async () => void (await Promise.all([...remotes.values()].map(({ link }) => link.end()))))
  reconcileCutOffCalls(ctx, (origin) => remotes.get(origin)?.link)

  const Origin = z.object({ origin: z.string().startsWith('ssh://') })
  rpc.method('ssh.hosts', z.strictObject({}), async () => {
    const userHome = host.env.HOME ?? homedir()
    const { hostsIn } = await import('./config-hosts.ts')
    return hostsIn(host.env.BRIDLE_SSH_CONFIG || join(userHome, '.ssh/config'), userHome)
  })
  rpc.method('ssh.connect', Origin, async ({ origin }) => void (await remoteAt(origin).link.connect()))
  rpc.state('ssh.status', Origin, ({ origin }) => remoteAt(origin).link.status, 'ssh/changed')
}

function machineBehind(ctx: Context, link: Link, known: () => Known): Machine {
  const fs = new RemoteFileSystem(link)
  const subprocess = remoteSubprocess(ctx, link, fs)
  return {
    origin: link.origin,
    get platform() {
      return known().platform
    },
    get userHome() {
      return known().userHome
    },
    get bridleHome() {
      return join(known().userHome, '.bridle')
    },
    fs,
    subprocess,
    shell: bash(subprocess, async () => ({ HOME: known().userHome })),
    connect: async (port) => (await link.connect()).connection.openTunnel(port),
    realPathOf: (path) => fs.detours.get(path) ?? path,
  }
}
