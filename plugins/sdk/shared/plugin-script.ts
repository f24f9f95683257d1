// How the script of a compiled plugin becomes Cordis plugins, in the kernel and in a sandbox alike.
import * as cordis from '@deepseek-ai/cordis'
import type { Context, Fiber, Plugin } from '@deepseek-ai/cordis'
import { codeOf, messageOf } from '../errors.ts'
import type { ForeignStatus, PluginCode, PluginLogLine, PluginPermissions } from '../features/foreign-plugins.ts'
import type { JsonObject } from '../messages.ts'
import { orUndefined } from './or-undefined.ts'

/** What the script is given. The compiler puts each of these in its scope. */
export interface ScriptScope extends Partial<Pick<typeof globalThis, 'setTimeout' | 'setInterval'>> {
  __cordis: typeof cordis
  /** The plugin's folder, and its private home. */
  __root: string
  __home: string
  /** Takes a function for each row, which evaluates its module. */
  __provide(rows: (() => Promise<object>)[]): void
  require(name: string): unknown
  console: Record<'log' | PluginLogLine['level'], (...values: unknown[]) => void>
}

export type PluginScript = (scope: ScriptScope) => Promise<void>

export interface ScriptSetup extends Pick<PluginCode, 'root' | 'rows' | 'unsupported' | 'provides'> {
  id: string
  home: string
  grants: PluginPermissions
  /** What the user has set. The rows have it too. */
  options?: JsonObject
}

/** At the start of a string in a row's config, it stands for the plugin's private home. */
export const HOME_MARK = '$DSH_HOME'

/** An exporter of Cordis's log leaves out warnings unless it is given these. */
export const EVERY_LEVEL = { default: 3 }

export function configOf({ rows, home }: ScriptSetup, index: number): never {
  return JSON.parse(JSON.stringify(rows[index]!.config), (_, value: unknown) =>
    typeof value === 'string' && value.startsWith(HOME_MARK) ? home + value.slice(HOME_MARK.length) : value,
  ) as never
}

function describe(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value)
  if (value instanceof Error)
    return value.stack?.includes(value.message) ? value.stack : `${String(value)}\n${value.stack ?? ''}`
  return orUndefined(() => JSON.stringify(value)) ?? Object.prototype.toString.call(value)
}

export function logText(values: unknown[]): string {
  const [first, ...rest] = values
  if (typeof first !== 'string') return values.map(describe).join(' ')
  const filled = first.replaceAll(/%[sdoO]/g, (mark) => (rest.length > 0 ? describe(rest.shift()) : mark))
  return [filled, ...rest.map(describe)].join(' ')
}

export function consoleOf(write: (level: PluginLogLine['level'], text: string) => void): ScriptScope['console'] {
  const at =
    (level: PluginLogLine['level']) =>
    (...values: unknown[]): void =>
      write(level, logText(values))
  return { log: at('info'), debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') }
}

/** Evaluates the script, and gives the plugin of each row. */
export async function pluginsOf(
  script: PluginScript,
  { root, home }: ScriptSetup,
  scope: Pick<ScriptScope, 'require' | 'console' | 'setTimeout' | 'setInterval'>,
): Promise<Plugin[]> {
  let rows: (() => Promise<object>)[] = []
  await script({
    setTimeout,
    setInterval,
    ...scope,
    __cordis: cordis,
    __root: root,
    __home: home,
    __provide: (given) => (rows = given),
  })
  const plugins: Plugin[] = []
  for (const evaluate of rows) {
    try {
      plugins.push(pluginIn(await evaluate()))
    } catch (error) {
      if (rows.length === 1 || codeOf(error) !== 'NO_DSH_MODULE') throw error
      // A row that is built on a part of dsh waits for it, as for a service, and the others run.
      plugins.push({ inject: [(error as { module: string }).module], apply() {} })
    }
  }
  return plugins
}

function pluginIn(module: { apply?: unknown; default?: unknown }): Plugin {
  const exported = module.default as { apply?: unknown } | undefined
  if (typeof module.apply === 'function') return module as Plugin
  if (typeof exported?.apply !== 'function')
    throw new Error('It is no plugin. Export a function named apply, or a default function, object or class.')
  // `inject` and `Config` may be exported beside a default function.
  const { inject, Config } = { ...module, ...exported } as Plugin.Object
  return Object.assign(exported, inject && { inject }, Config && { Config }) as Plugin
}

/** Once the fibers have settled. */
export async function statusOf(ctx: Context, fibers: Fiber[]): Promise<ForeignStatus> {
  try {
    do await Promise.all(fibers.map((fiber) => fiber.await()))
    while (fibers.some(({ inertia }) => inertia))
  } catch (error) {
    return { state: 'failed', detail: messageOf(error) }
  }
  const missing = new Set(fibers.flatMap(({ inject }) => Object.keys(inject)).filter((service) => !ctx.get(service)))
  return missing.size > 0 ? { state: 'pending', detail: `waits for ${[...missing].join(', ')}` } : { state: 'active' }
}

/** A node of a Schemastery schema. */
interface Schemastery {
  type: string
  value?: JsonObject[string]
  inner?: Schemastery
  list?: Schemastery[]
  dict?: Record<string, Schemastery>
  meta: { description?: string | Record<string, string>; default?: JsonObject[string]; min?: number; max?: number }
}

/** A description is a text, or texts by locale. */
function wordsOf({ description }: Schemastery['meta']): JsonObject {
  if (typeof description !== 'object') return { description }
  const inLanguage = (language: string): string | undefined =>
    Object.entries(description).find(([locale]) => locale.startsWith(language))?.[1]
  return { description: inLanguage('en') ?? inLanguage(''), zh: inLanguage('zh') }
}

function fromSchemastery({ type, inner, list, dict, meta }: Schemastery): JsonObject {
  if (type === 'intersect')
    return fromSchemastery({ type: 'object', meta, dict: Object.assign({}, ...list!.map((each) => each.dict)) })
  const choices =
    type === 'union' && list?.every((each) => each.type === 'const')
      ? list.map(({ value }) => value ?? null)
      : undefined
  return {
    type: choices
      ? typeof choices[0]
      : ['object', 'array', 'string', 'number', 'boolean'].find((each) => each === type),
    enum: choices,
    items: type === 'array' && inner ? fromSchemastery(inner) : undefined,
    properties: dict && Object.fromEntries(Object.entries(dict).map(([key, node]) => [key, fromSchemastery(node)])),
    ...wordsOf(meta),
    default: meta.default,
    minimum: type === 'number' ? meta.min : undefined,
    maximum: type === 'number' ? meta.max : undefined,
  }
}

/** The first `Config` among them as JSON Schema, if its library can say. */
export function configSchemaOf(plugins: Pick<Plugin, 'Config'>[]): JsonObject | undefined {
  const Config = plugins.find((plugin) => plugin.Config)?.Config
  const standard = Config?.['~standard'] as
    | { vendor: string; jsonSchema?: { input(options: object): JsonObject } }
    | undefined
  if (standard?.vendor === 'schemastery') return fromSchemastery(Config as unknown as Schemastery)
  return standard?.jsonSchema?.input({ target: 'draft-2020-12', libraryOptions: { unrepresentable: 'any' } })
}
