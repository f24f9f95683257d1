import {
  describeProblem,
  type Disposer,
  type EventDefinitions,
  type InputOf,
  type OutputOf,
  type RpcFeeds,
  type SessionChoices,
  UsageError,
} from '#sdk'
import type { RpcClient } from '#sdk/shared/rpc-client'

/** What a plugin's `cli.ts` default-exports: a command of `bridle` that is a client of the kernel, as the window is. */
export interface FrontEnd<Options = never> {
  command: string
  description: string
  /** Flags and their descriptions. Each front end also takes `--mode`. */
  options: Record<string, string>
  /** `withLink` finds the resident kernel, or boots one. */
  run(options: Options, withLink: WithLink): Promise<void>
}

export type WithLink = (work: (link: Link) => Promise<void>) => Promise<void>

/** A client that outlives its kernel: if the resident one goes away, another is found and every feed reopens. */
export interface Link extends Pick<RpcClient, 'call' | 'watch'> {
  version: string
  events: EventDefinitions
  /** Whether the kernel is in another process, and so goes on without this one. */
  isAttached(): boolean
  /** The present value of a feed. */
  read<Name extends keyof RpcFeeds>(name: Name, input: InputOf<RpcFeeds[Name]>): Promise<OutputOf<RpcFeeds[Name]>>
  onLost(listener: () => void): Disposer
  /** After a loss, a resident kernel has been found again. */
  onAttached(listener: () => void): Disposer
  /** Rejects if no other kernel can be had. */
  broken: Promise<never>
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
