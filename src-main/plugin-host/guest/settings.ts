// dsh's `settings`, for the plugin's own sections alone: its defaults, then what it has saved, then the user's options.
import type { Context } from '@deepseek-ai/cordis'
import type { JsonObject } from '#sdk'
import { isObject } from '#sdk/messages'
import { configSchemaOf } from '#sdk/shared/plugin-script'
import { kernel } from './kernel.ts'
import type { Method } from './services.ts'

type Schema = (value: JsonObject) => JsonObject
type Watcher = (next: JsonObject, previous: JsonObject) => unknown

interface Section {
  resolve(saved: JsonObject): JsonObject
  value: JsonObject
  revision: number
  watchers: Set<Watcher>
}

const STORE = 'dsh-settings'

function merged(under: JsonObject, over: JsonObject): JsonObject {
  const both = Object.entries(over).map(([key, value]) => {
    const old = under[key]
    return [key, isObject(old) && isObject(value) ? merged(old, value) : value]
  })
  return { ...under, ...Object.fromEntries(both) }
}

/** Without a `Config` of its own, the plugin's options are those of its first section. */
export function createSettings(options: JsonObject, hasConfig: boolean): Record<string, Method> {
  const sections = new Map<string, Section>()
  const savedIn = (name: string): JsonObject => (kernel.ask('storage.get', STORE, name) as JsonObject | undefined) ?? {}

  async function replace(ctx: Context, name: string, saved: JsonObject): Promise<void> {
    const section = sections.get(name)
    if (!section) throw new Error(`A plugin can change only the settings that it has registered, and ${name} is none.`)
    const [previous, next] = [section.value, section.resolve(saved)]
    kernel.ask('storage.set', STORE, name, saved)
    Object.assign(section, { value: next, revision: section.revision + 1 })
    for (const watcher of section.watchers) await watcher(next, previous)
    ctx.emit('settings/updated' as never, ...([name, next, previous, 'update'] as never))
  }

  const update = (ctx: Context, name: string, patch: JsonObject): Promise<void> =>
    replace(ctx, name, merged(savedIn(name), patch))

  function register(
    ctx: Context,
    name: string,
    schema: Schema,
    { base = {}, validate }: { base?: JsonObject; validate?: Schema } = {},
  ): object {
    function resolve(saved: JsonObject): JsonObject {
      const value = schema(merged(merged(base, saved), options))
      validate?.(value)
      return value
    }
    const section: Section = { resolve, value: resolve(savedIn(name)), revision: 0, watchers: new Set() }
    if (!hasConfig && sections.size === 0)
      kernel.notify('describe', configSchemaOf([{ Config: schema as never }]) ?? null)
    ctx.effect(() => (sections.set(name, section), () => void sections.delete(name)))
    return {
      get: () => section.value,
      watch: (watcher: Watcher) => (section.watchers.add(watcher), () => section.watchers.delete(watcher)),
      update: (patch: JsonObject) => update(ctx, name, patch),
      replace: (saved: JsonObject) => replace(ctx, name, saved),
    }
  }

  return {
    register,
    update,
    replace,
    get: (_, name: string) => sections.get(name)?.value,
    describe: () =>
      [...sections].map(([ns, { value, revision }]) => ({ ns, value, revision, user: savedIn(ns), applies: 'live' })),
  }
}
