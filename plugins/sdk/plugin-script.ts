// How the script of a compiled plugin becomes Cordis plugins, in the kernel and in a sandbox alike.
import * as cordis from '@deepseek-ai/cordis'
import type { Context, Fiber, Plugin } from '@deepseek-ai/cordis'
import { messageOf } from './errors.ts'
import type { ForeignStatus, PluginCode, PluginLogLine } from './foreign-plugins.ts'
import type { JsonObject } from './messages.ts'

/** What the script is given. The compiler puts each of these in its scope. */
export interface ScriptScope extends Partial<Pick<typeof globalThis, 'setTimeout' | 'setInterval'>> {
  __cordis: typeof cordis
  /** The plugin's folder, and its private home. */
  __root: string
  __home: string
  __provide(modules: object[]): void
  require(name: string): unknown
  console: Record<'log' | PluginLogLine['level'], (...values: unknown[]) => void>
}

export type PluginScript = (scope: ScriptScope) => Promise<void>

export interface ScriptSetup extends Pick<PluginCode, 'root' | 'rows'> {
  id: string
  home: string
}

function describe(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value)
  if (value instanceof Error)
    return value.stack?.includes(value.message) ? value.stack : `${String(value)}\n${value.stack ?? ''}`
  try {
    return JSON.stringify(value)
  } catch {
    return Object.prototype.toString.call(value)
  }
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
  let modules: object[] = []
  await script({
    setTimeout,
    setInterval,
    ...scope,
    __cordis: cordis,
    __root: root,
    __home: home,
    __provide: (given) => (modules = given),
  })
  return modules.map(pluginIn)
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
  meta: { description?: unknown; default?: JsonObject[string]; min?: number; max?: number }
}

function fromSchemastery({ type, inner, list, dict, meta }: Schemastery): JsonObject {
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
    description: typeof meta.description === 'string' ? meta.description : undefined,
    default: meta.default,
    minimum: type === 'number' ? meta.min : undefined,
    maximum: type === 'number' ? meta.max : undefined,
  }
}

/** The first `Config` among them as JSON Schema, if its library can say. */
export function configSchemaOf(plugins: Plugin[]): JsonObject | undefined {
  const Config = plugins.find((plugin) => plugin.Config)?.Config
  const standard = Config?.['~standard'] as
    | { vendor: string; jsonSchema?: { input(options: object): JsonObject } }
    | undefined
  if (standard?.vendor === 'schemastery') return fromSchemastery(Config as unknown as Schemastery)
  return standard?.jsonSchema?.input({ target: 'draft-2020-12', libraryOptions: { unrepresentable: 'any' } })
}
