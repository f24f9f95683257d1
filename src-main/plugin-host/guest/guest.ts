// The script that runs before a sandboxed plugin's own: Cordis, with services that stand in for the kernel's.
import { Context, type Fiber } from '@deepseek-ai/cordis'
import type { GenerateOptions, StreamChunk } from '#sdk'
import {
  configSchemaOf,
  consoleOf,
  logText,
  type PluginScript,
  pluginsOf,
  type ScriptSetup,
  statusOf,
} from '#sdk/plugin-script'
import { fetch } from './fetch.ts'
import { kernel, register } from './kernel.ts'
import { provideServices } from './services.ts'
import { reviveSessions } from './sessions.ts'
import { drain, type Emit, pour, type Pull } from './streams.ts'

/** Events under any other name stay inside the sandbox. */
const KERNEL_EVENT = /^(agent|approval|fs|llm|session|tools)\//

type StreamListener = (options: GenerateOptions, next: () => AsyncIterable<StreamChunk>) => AsyncIterable<StreamChunk>

const root = new Context()
const fibers: Fiber[] = []
const console = consoleOf((level, text) => kernel.notify('log', level, text))

function noNode(name: string): never {
  throw new Error(`It imports ${name}, which takes the "node" permission.`)
}

root.logger.exporter({ export: ({ type, args }) => console[type](logText(args)) })
provideServices(root)
reviveSessions(() => fibers[0]!.ctx)

root.on('internal/listener', function (event, listener) {
  if (typeof event !== 'string' || !KERNEL_EVENT.test(event)) return
  const stream = (request: GenerateOptions, pull: Pull, emit: Emit): Promise<void> =>
    pour(
      (listener as StreamListener)(request, () => drain(pull)),
      emit,
    )
  return register(
    this,
    'listener',
    { event },
    { listener: event === 'llm/stream' ? stream : (listener as () => unknown) },
  )
})

kernel.serve({
  async load(setup: ScriptSetup) {
    const script = Reflect.get(globalThis, 'pluginScript') as PluginScript
    const plugins = await pluginsOf(script, setup, { console, require: Reflect.get(globalThis, 'require') ?? noNode })
    kernel.notify('describe', configSchemaOf(plugins) ?? null)
    fibers.push(...plugins.map((plugin, index) => root.plugin(plugin as never, setup.rows[index]!.config as never)))
    const status = await statusOf(root, fibers)
    const provided = Object.getOwnPropertySymbols(root.reflect.store).map((key) => root.reflect.store[key]!)
    return { status, provides: provided.filter(({ fiber }) => fiber !== root.fiber).map(({ name }) => name) }
  },
  unload: () => Promise.all(fibers.map((fiber) => fiber.dispose())),
})

// Node has a `fetch` of its own, which goes through the sandbox's proxy.
Object.assign(globalThis, { console }, !('fetch' in globalThis) && { fetch })
