import {
  describeProblem,
  type Disposer,
  type InputOf,
  type OutputOf,
  type RpcFeeds,
  type SessionChoices,
  UsageError,
} from '#sdk'
import { createRpcClient, type RpcClient } from '#sdk/rpc-client'
import { shipped } from '../../kernel/places.ts'
import { type Backend, connectTo, findOrBoot } from '../../kernel/residence.ts'

/** A client that outlives its kernel: if the resident one goes away, another is found and every feed reopens. */
export interface Link extends Pick<RpcClient, 'call' | 'watch'> {
  /** Whether the kernel is in another process, and so goes on without this one. */
  isAttached(): boolean
  /** The present value of a feed. */
  read<Name extends keyof RpcFeeds>(name: Name, input: InputOf<RpcFeeds[Name]>): Promise<OutputOf<RpcFeeds[Name]>>
  onLost(listener: () => void): Disposer
  /** Rejects if no other kernel can be had. */
  broken: Promise<never>
}

export async function withLink<Result>(work: (link: Link) => Promise<Result>): Promise<Result> {
  const client = createRpcClient()
  const listeners = new Set<() => void>()
  const find = (): Promise<Backend> =>
    findOrBoot({ profile: 'headless', resources: shipped('resources'), env: process.env })
  let backend = await find()
  let finding = Promise.resolve(backend)
  let disconnect = connectTo(backend, client).close
  let wanted = true

  async function stayConnected(): Promise<never> {
    for (;;) {
      await backend.lost
      if (!wanted) return new Promise(() => {})
      disconnect()
      client.detach()
      for (const listener of listeners) listener()
      backend = await (finding = find())
      disconnect = connectTo(backend, client).close
    }
  }

  const link: Link = {
    call: (name, input) => client.call(name, input),
    watch: (...feed) => client.watch(...feed),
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
    onLost(listener) {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
    broken: stayConnected(),
  }
  link.broken.catch(() => {})

  try {
    if (link.isAttached() && process.env.BRIDLE_SAFE_MODE === '1')
      throw new UsageError('Bridle is already running on this home, so --safe-mode cannot apply. Quit it first.')
    return await work(link)
  } finally {
    wanted = false
    await finding.catch(() => {})
    disconnect()
    await backend.stop()
  }
}

/** Refuses wrong settings and choices before a session is made. Returns the warnings. */
export async function checkSetUp(link: Link, cwd: string, { preset, model }: SessionChoices): Promise<string[]> {
  const { problems, trust } = await link.read('settings.status', { cwd })
  const errors = problems.filter(({ severity }) => severity === 'error')
  if (errors.length > 0) throw new UsageError(errors.map(describeProblem).join('\n'))
  const presets = (await link.read('presets.list', {})).map(({ id }) => id)
  if (preset !== undefined && !presets.includes(preset))
    throw new UsageError(`There is no preset "${preset}". Choose from ${presets.join(', ')}.`)
  if (model !== undefined && !(await link.read('models.describe', { model })))
    throw new UsageError(`There is no model "${model}". Write it as PROVIDER/MODEL, with a provider of the settings.`)
  const untrusted = trust.state === 'undecided' ? [`${trust.file} is ignored until you trust it in the app.`] : []
  return [...problems.map(describeProblem), ...untrusted]
}
