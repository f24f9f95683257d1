import { readFile } from 'node:fs/promises'
import gt from 'semver/functions/gt.js'
import { z } from 'zod'
import { type Context, messageOf, type NoInput, type Setting } from '#sdk'
import { join } from '#sdk/node/paths'
import { createNotifier, orUndefined } from '#sdk/shared'
import { Address, readFeed, type Release } from './feed.ts'

export const name = 'updates'
export const inject = ['host', 'http', 'rpc', 'settings', 'storage']

export type Check =
  | { state: 'off' | 'checking' | 'current' }
  | { state: 'newer'; release: Release }
  | { state: 'failed'; reason: string }

export interface UpdateStatus {
  version: string
  feed?: string
  check: Check
  /** The version of which the user wants to hear no more. */
  dismissed?: string
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'updates.check'(input: NoInput): void
    'updates.dismiss'(input: { version: string }): void
    /** The text of the third-party licences. */
    'updates.licences'(input: NoInput): string
  }
  interface RpcFeeds {
    'updates.status'(input: NoInput): UpdateStatus
  }
}

const DAY_MS = 24 * 60 * 60 * 1000
const Updates = z.strictObject({ feed: Address.nullish() }).default({})

/** The settings report their own mistakes, and nothing is asked until they are mended. */
function feedIn(setting: Setting<z.infer<typeof Updates>>): string | undefined {
  return orUndefined(() => setting.get().feed) ?? undefined
}

export function apply(ctx: Context): void {
  const { host, http, rpc } = ctx
  const setting = ctx.settings.define({ key: 'updates', schema: Updates })
  const store = ctx.storage.open<string>(name)
  const changes = createNotifier()
  let feed: string | undefined
  let check: Check = { state: 'off' }
  let asking = new AbortController()
  let tomorrow: NodeJS.Timeout | undefined

  function show(next: Check): void {
    check = next
    changes.notify()
  }

  function stop(): void {
    asking.abort()
    clearTimeout(tomorrow)
  }

  async function ask(): Promise<void> {
    stop()
    feed = feedIn(setting)
    if (!feed) return show({ state: 'off' })
    const { signal } = (asking = new AbortController())
    tomorrow = setTimeout(() => void ask(), DAY_MS).unref()
    show({ state: 'checking' })
    const outcome = await readFeed(http, feed, signal).then(
      (release): Check => (gt(release.version, host.version) ? { state: 'newer', release } : { state: 'current' }),
      (error: unknown): Check => ({ state: 'failed', reason: messageOf(error) }),
    )
    if (!signal.aborted) show(outcome)
  }

  function followSetting(): void {
    if (feedIn(setting) !== feed) void ask()
  }

  ctx.effect(() => stop)

  const Nothing = z.strictObject({})
  rpc.state(
    'updates.status',
    Nothing,
    () => ({ version: host.version, feed, check, dismissed: store.get('dismissed') }),
    (refresh) => {
      // Only a window starts the asking, so that a short command such as `bridle doctor` makes no request.
      followSetting()
      return [ctx.on('settings/changed', followSetting), changes.subscribe(refresh)]
    },
  )
  rpc.method('updates.check', Nothing, ask)
  rpc.method('updates.dismiss', z.object({ version: z.string().max(256) }), ({ version }) => {
    store.set('dismissed', version)
    changes.notify()
  })
  rpc.method('updates.licences', Nothing, () => readFile(join(host.resources, '../out/licences.txt'), 'utf8'))
}
