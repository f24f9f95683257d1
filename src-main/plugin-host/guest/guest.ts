// The script that runs before a sandboxed plugin's own: Cordis, with services that stand in for the kernel's.
import { providedServices } from '#sdk/shared'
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
import { kernel } from './kernel.ts'
import { relayListeners } from './listeners.ts'
import { provideServices } from './services.ts'
import { dialect, reviveSessions } from './sessions.ts'

const root = new Context()
const fibers: Fiber[] = []
const console = consoleOf((level, text) => kernel.notify('log', level, text))

function noNode(name: string): never {
  throw new Error(`It imports ${name}, which takes the "node" permission.`)
}

root.logger.exporter({ levels: EVERY_LEVEL, export: ({ type, args }) => console[type](logText(args)) })
provideServices(root)
reviveSessions(() => fibers[0]!.ctx)
relayListeners(root)

kernel.serve({
  async load(setup: ScriptSetup) {
    dialect.dsh = setup.rows.some((row) => row.dsh)
    const script = Reflect.get(globalThis, 'pluginScript') as PluginScript
    const plugins = await pluginsOf(script, setup, { console, require: Reflect.get(globalThis, 'require') ?? noNode })
    kernel.notify('describe', configSchemaOf(plugins) ?? null)
    fibers.push(...plugins.map((plugin, index) => root.plugin(plugin as never, configOf(setup, index))))
    const status = await statusOf(root, fibers)
    const provided = providedServices(root)
    return { status, provides: provided.filter(({ fiber }) => fiber !== root.fiber).map(({ name }) => name) }
  },
  unload: () => Promise.all(fibers.map((fiber) => fiber.dispose())),
})

Object.assign(globalThis, { console, fetch: 'fetch' in globalThis ? fetchInNode(globalThis.fetch) : fetch })
