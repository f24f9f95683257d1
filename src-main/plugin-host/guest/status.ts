// Whether the plugin is at work. One that has loaded, and that nothing will ever call, is not.
import type { Context, Fiber } from '@deepseek-ai/cordis'
import type { ForeignStatus } from '#sdk'
import { messageOf } from '#sdk/errors'
import { fibersOf } from '#sdk/shared'
import { APPROVALS } from '#sdk/shared/plugin-guest'
import { type ScriptSetup, statusOf } from '#sdk/shared/plugin-script'

/** A listener of these changes nothing by itself. */
const FACTS = /^(session\/event|agent\/(status|disposed)|tools\/result|fs\/observed|approval\/request)$/

export const activity = {
  /** The kind of each registration, or its event. */
  registered: new Map<number, string>(),
  /** The events that it listens to and that never come. */
  unheard: new Set<string>(),
  /** Of work that was to set it up. */
  failure: undefined as string | undefined,
  /** That work, while it lasts. */
  settingUp: new Set<Promise<unknown>>(),
  onChange(): void {},
  fail(this: void, error: unknown): void {
    console.error(error)
    activity.failure ??= messageOf(error)
    activity.onChange()
  },
}

export async function currentStatus(
  root: Context,
  fibers: Fiber[],
  { grants, unsupported }: ScriptSetup,
): Promise<ForeignStatus> {
  const status = await statusOf(root, fibers)
  if (status.state !== 'active') return status
  if (unsupported?.needs.includes(APPROVALS))
    return { state: 'pending', detail: 'It is made to answer approvals, which no plugin can.' }
  const browser = unsupported?.browser
  const registered = [...activity.registered.values()]
  const actsOnFacts = grants.net || grants.subprocess || grants['fs.write'] || grants['agent.drive']
  if (registered.some((kind) => actsOnFacts || !FACTS.test(kind))) return status

  const injected = fibersOf(root).flatMap(({ inject }) => Object.keys(inject))
  const missing = [...new Set(injected)].filter((service) => !root.get(service))
  if (registered.length === 0 && activity.failure) return { state: 'failed', detail: activity.failure }
  if (missing.length > 0 && (registered.length === 0 || browser))
    return { state: 'pending', detail: `waits for ${missing.join(', ')}` }
  if (browser) return { state: 'pending', detail: 'Its work is in dsh’s web page, which Bridle does not have.' }
  if (registered.length > 0 || activity.unheard.size === 0) return status
  return {
    state: 'pending',
    detail: `It listens only to ${[...activity.unheard].join(', ')}, which Bridle never sends.`,
  }
}
