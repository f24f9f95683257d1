import { UsageError } from '#sdk'
import type { Link } from '#sdk/front-end'
import { createNotifier } from '#sdk/shared/notifier'
import { createRpcClient } from '#sdk/shared/rpc-client'
import manifest from '../../package.json'
import { EVENT_DEFINITIONS } from '../kernel/event-definitions.ts'
import { prepareHome, shipped } from '../kernel/places.ts'
import { loadRows } from '../kernel/profile.ts'
import { type Backend, connectTo, findOrBoot } from '../kernel/residence.ts'
import { whenFreeToRejoin } from './rejoin.ts'

/** A front end's row has no part in the kernel, and can be switched off like any other. */
export function requireRow(name: string): void {
  const row = loadRows({ home: prepareHome(process.env), profile: 'headless' }).find((each) => each.name === name)
  if (!row || row.disabled) throw new UsageError(`${name} is switched off${row ? ` at ${row.origin}` : ''}.`)
}

export async function withLink<Result>(work: (link: Link) => Promise<Result>): Promise<Result> {
  const client = createRpcClient()
  const losses = createNotifier()
  const attachments = createNotifier()
  const find = (): Promise<Backend> =>
    findOrBoot({ profile: 'headless', resources: shipped('resources'), env: process.env })
  let backend = await find()
  let finding = Promise.resolve(backend)
  let disconnect = connectTo(backend, client).close
  let calls = 0
  const beganAttached = !backend.ctx
  const done = new AbortController()

  /** Whether the kernel went away, or is one of its own that stood in for a resident one and can now give way. */
  async function whenToMove(): Promise<'lost' | 'rejoin'> {
    const lost = backend.lost.then(() => 'lost' as const)
    if (!backend.ctx || !beganAttached) return lost
    const over = new AbortController()
    const free = whenFreeToRejoin(backend.ctx, () => calls > 0, AbortSignal.any([over.signal, done.signal]))
    return Promise.race([lost, free.then(() => 'rejoin' as const)]).finally(() => over.abort())
  }

  async function stayConnected(): Promise<never> {
    for (;;) {
      const why = await whenToMove()
      if (done.signal.aborted) return new Promise(() => {})
      disconnect()
      client.detach()
      if (why === 'lost') losses.notify()
      backend = await (finding = why === 'lost' ? find() : backend.stop().then(find))
      disconnect = connectTo(backend, client).close
      if (!backend.ctx) attachments.notify()
    }
  }

  const link: Link = {
    call(name, input) {
      calls++
      return client.call(name, input).finally(() => calls--)
    },
    watch: (...feed) => client.watch(...feed),
    version: manifest.version,
    events: EVENT_DEFINITIONS,
    isAttached: () => !backend.ctx,
    read: (name, input) =>
      new Promise((resolve, reject) => {
        const ending =
          <Value>(settle: (value: Value) => void) =>
          (value: Value) => {
            stop()
            settle(value)
          }
        const stop = client.watch(name, input, ending(resolve), ending(reject))
      }),
    onLost: losses.subscribe,
    onAttached: attachments.subscribe,
    broken: stayConnected(),
  }
  link.broken.catch(() => {})

  try {
    if (link.isAttached() && process.env.BRIDLE_SAFE_MODE === '1')
      throw new UsageError('Bridle is already running on this home, so --safe-mode cannot apply. Quit it first.')
    return await work(link)
  } finally {
    done.abort()
    await finding.catch(() => {})
    disconnect()
    await backend.stop()
  }
}
