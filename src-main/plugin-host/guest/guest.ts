// The script that runs before a sandboxed plugin's own: Cordis, with services that stand in for the kernel's.
import type { ForeignStatus } from '#sdk'
import type { Acting } from '#sdk/shared/plugin-guest'
import { onEffectFailure, providedServices } from '#sdk/shared'
import { Context, type Fiber } from '@deepseek-ai/cordis'
import {
  configOf,
  configSchemaOf,
  consoleOf,
  EVERY_LEVEL,
  logText,
  type PluginScript,
  pluginsOf,
  type ScriptSetup,
  statusOf,
} from '#sdk/shared/plugin-script'
import { fetch, fetchInNode } from './fetch.ts'
import { acting } from './acting.ts'
import { nameImages } from './images.ts'
import { callMember, dialect, kernel } from './kernel.ts'
import { relayListeners } from './listeners.ts'
import { provideServices } from './services.ts'
import { reviveSessions } from './sessions.ts'
import { callService, offerServices, setService } from './shared-services.ts'
import { activity, currentStatus } from './status.ts'

export const root = new Context()
const fibers: Fiber[] = []
const console = consoleOf((level, text) => kernel.notify('log', level, text))

/** What Node adds, before the plugin's code runs. */
export const preparations: ((setup: ScriptSetup & { mounted: string[] }) => void)[] = []

function noNode(name: string): never {
  throw new Error(`It imports ${name}, which takes the "node" permission.`)
}

root.logger.exporter({ levels: EVERY_LEVEL, export: ({ type, args }) => console[type](logText(args)) })
onEffectFailure(activity.fail)
reviveSessions(() => fibers[0]!.ctx)
relayListeners(root)

/** It may come to life, or fail, after it has loaded. */
function reportChanges(setup: ScriptSetup, first: ForeignStatus): void {
  let reported = JSON.stringify(first)
  activity.onChange = async () => {
    const status = await currentStatus(root, fibers, setup)
    if (reported !== (reported = JSON.stringify(status))) kernel.notify('status', status)
  }
}

kernel.serve({
  async load(setup: ScriptSetup & { mounted: string[] }) {
    dialect.dsh = setup.rows.some((row) => row.dsh)
    for (const prepare of preparations) prepare(setup)
    const script = Reflect.get(globalThis, 'pluginScript') as PluginScript
    const plugins = await pluginsOf(script, setup, { console, require: Reflect.get(globalThis, 'require') ?? noNode })
    const schema = configSchemaOf(plugins)
    kernel.notify('describe', schema ?? null)
    provideServices(root, setup, schema !== undefined)
    fibers.push(...plugins.map((plugin, index) => root.plugin(plugin as never, configOf(setup, index))))
    await statusOf(root, fibers)
    await Promise.all(activity.settingUp)
    const status = await currentStatus(root, fibers, setup)
    reportChanges(setup, status)
    offerServices(root, setup.provides ?? [])
    const provided = providedServices(root)
    return { status, provides: provided.filter(({ fiber }) => fiber !== root.fiber).map(({ name }) => name) }
  },
  invoke: (key: number, member: string, given: Acting | null, ...args: unknown[]) =>
    acting.run(given, () => callMember(key, member, dialect.dsh ? nameImages(args) : args)),
  // The agent comes along so that its workspace is known here.
  callService: (name: string, method: string, given: Acting | null, _agent: unknown, args: unknown[]) =>
    acting.run(given, () => callService(root, name, method, args)),
  setService(name: string, methods: string[] | null) {
    setService(root, name, methods)
    activity.onChange()
  },
  unload() {
    activity.onChange = () => {}
    return Promise.all(fibers.map((fiber) => fiber.dispose()))
  },
})

Object.assign(globalThis, { console, fetch: 'fetch' in globalThis ? fetchInNode(globalThis.fetch) : fetch })
