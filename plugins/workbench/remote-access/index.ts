import { z } from 'zod'
import {
  type Context,
  type Disposer,
  type JsonObject,
  type Listening,
  messageOf,
  type NoInput,
  type ServedAddress,
  UsageError,
} from '#sdk'
import { join } from '#sdk/node/paths'
import { createNotifier, orUndefined } from '#sdk/shared'
import { type Device, Devices } from './devices.ts'
import { checkProtected, isSameListening, ListeningFields } from './listening.ts'
import { PairingCodes, Throttle } from './pairing.ts'

export const name = 'remote-access'
export const inject = ['host', 'resident', 'rpc', 'settings']

export type RemoteSetting = Listening & { enabled: boolean }

export interface RemoteStatus {
  setting: RemoteSetting
  /** Why the setting is not in force. */
  problem?: string
  /** By the setting, and by each `bridle serve`. */
  served: ServedAddress[]
  devices: (Device & { connected: boolean })[]
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'remote.configure'(input: RemoteSetting): void
    'remote.revoke'(input: { id: string }): void
  }
  interface RpcFeeds {
    'remote.status'(input: NoInput): RemoteStatus
  }
}

const Setting = ListeningFields.extend({ enabled: z.boolean().default(false) }).strict()

export function apply(ctx: Context): void {
  const { host, rpc, settings } = ctx
  const setting = settings.define({ key: 'remote', schema: Setting.prefault({}) })
  const { notify: changed, subscribe } = createNotifier()
  const devices = new Devices(join(host.home, 'remote/devices.json'), changed)
  const door = { rpc, devices, codes: new PairingCodes(), throttle: new Throttle() }
  const served = new Set<ServedAddress>()
  ctx.on('server/listens', (port) => [...served].some((each) => each.port === port) || undefined)

  /** Servers start and stop in order, so that one can take over the port of another. */
  let queue = Promise.resolve()
  function serve(
    wanted: Listening,
    token: string | undefined,
    report: { push(address: ServedAddress): void; fail(error: unknown): void },
  ): Disposer {
    let stop = (): void => {}
    async function start(): Promise<void> {
      const server = await (await import('./server.ts')).startWindowServer(host, wanted, { ...door, token })
      stop = () => (server.close(), served.delete(server.address), changed())
      served.add(server.address)
      changed()
      report.push(server.address)
    }
    queue = queue.then(start).catch((error: unknown) => report.fail(error))
    return ctx.effect(() => () => (queue = queue.then(() => stop())))
  }

  let inForce: { json: string; stop?: Disposer; problem?: string } = { json: '' }
  // The settings name a broken line themselves. Until it is mended, nobody is let in.
  const read = (): RemoteSetting => orUndefined(() => setting.get()) ?? Setting.parse({})
  /** What each `bridle serve` asks for. One that listens just as the setting would stands in for it. */
  const commands = new Set<Listening>()
  let loaded = true
  ctx.effect(() => () => void (loaded = false))
  function follow(): void {
    const wanted = read()
    const hasStandIn = [...commands].some((each) => isSameListening(each, wanted))
    const json = JSON.stringify([wanted, hasStandIn])
    if (json === inForce.json && !inForce.problem) return
    inForce.stop?.()
    const next: typeof inForce = (inForce = { json })
    const fail = (error: unknown): void => ((next.problem = messageOf(error)), changed())
    if (wanted.enabled && ctx.resident.held && !hasStandIn) next.stop = serve(wanted, undefined, { push() {}, fail })
    changed()
  }
  ctx.on('kernel/ready', follow)
  ctx.on('settings/changed', follow)

  const nothing = z.strictObject({})
  rpc.feed('remote.serve', ListeningFields.extend({ token: z.string().min(32) }), ({ token, ...wanted }, sink) => {
    function fail(error: unknown): void {
      const isTaken = inForce.stop && !inForce.problem && wanted.port !== 0 && wanted.port === read().port
      const hint = 'The setting "remote" listens on this port. To share it, give the same host, TLS and tunnel.'
      sink.fail(isTaken ? new UsageError(`${messageOf(error)} ${hint}`) : error)
    }
    commands.add(wanted)
    follow()
    const stop = serve(wanted, token, { push: sink.push, fail })
    return () => {
      stop()
      commands.delete(wanted)
      if (loaded) follow()
    }
  })
  rpc.feed('remote.pairing', nothing, (_, sink) => {
    if (served.size === 0)
      throw new UsageError('Nothing is listening, so no device could use a code. Let devices in first.')
    const origins = [...served].toReversed().flatMap((address) => address.origins)
    return door.codes.open(origins, (pairing) => sink.push(pairing))
  })
  rpc.state(
    'remote.status',
    nothing,
    () => ({ setting: read(), problem: inForce.problem, served: [...served], devices: devices.list() }),
    subscribe,
  )
  rpc.method('remote.configure', Setting, (wanted) => {
    checkProtected(wanted)
    settings.set(['remote'], wanted as JsonObject & RemoteSetting)
  })
  rpc.method('remote.revoke', z.object({ id: z.string() }), ({ id }) => devices.revoke(id))
}
