import type { Context, Guest, GuestOptions } from '#sdk'
import { join } from '#sdk/node/paths'
import { HostProcess } from './host-process.ts'
import { spawnHost } from './spawn-host.ts'

export const name = 'isolates'
export const inject = ['host', 'desktop']

export function apply(ctx: Context): void {
  const { host, desktop } = ctx
  const entry = join(host.resources, '../out/host/host.cjs')
  const running = new Set<HostProcess>()
  let shared: HostProcess | undefined

  function launch(node: GuestOptions['node']): HostProcess {
    // Looked up here, so that replacing that seam does not restart every guest.
    const started = new HostProcess(
      (events) => (!node && desktop.startPluginHost?.(events)) || spawnHost(ctx.get('subprocess'), entry, node, events),
    )
    running.add(started)
    void started.ended.then(() => running.delete(started))
    return started
  }

  function start(options: GuestOptions): Guest {
    if (!options.node) return (shared = shared?.alive ? shared : launch(undefined)).start(options)
    const own = launch(options.node)
    const guest = own.start(options)
    void guest.stopped.then(() => own.kill())
    return guest
  }

  ctx.provide('isolates', { start })
  ctx.effect(() => async () => void (await Promise.all([...running].map((each) => each.kill()))))
}
