// A trusted plugin: the same script, on the kernel's own Cordis.
import { onFiberChange } from '#sdk/shared'
import { mkdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { runInThisContext } from 'node:vm'
import type { Fiber, Plugin } from '@deepseek-ai/cordis'
import { join } from '#sdk/node/paths'
import {
  configOf,
  configSchemaOf,
  consoleOf,
  EVERY_LEVEL,
  logText,
  type PluginScript,
  pluginsOf,
  type ScriptScope,
  statusOf,
} from '#sdk/shared/plugin-script'
import { type LoadedPlugin, whenAborted } from './loaded-plugin.ts'
import { nameRivals } from './seams.ts'
import { describeThrow, SCRIPT_NAME } from './source-places.ts'

/** Timers that end with the plugin, and whose errors stop it alone. */
function timersOf(plugin: LoadedPlugin, signal: AbortSignal): Pick<ScriptScope, 'setTimeout' | 'setInterval'> {
  const timers = new Set<NodeJS.Timeout>()
  signal.addEventListener('abort', () => timers.forEach(clearTimeout))
  const scoped =
    (start: typeof setInterval) =>
    (callback: (...args: unknown[]) => unknown, delayMs?: number, ...args: unknown[]): NodeJS.Timeout => {
      const timer = start(() => {
        if (start !== setInterval) timers.delete(timer)
        void (async () => callback(...args))().catch((error: unknown) =>
          plugin.fail(`It threw: ${describeThrow(error)}`),
        )
      }, delayMs)
      if (signal.aborted) clearTimeout(timer)
      timers.add(timer)
      return timer
    }
  return { setTimeout: scoped(setTimeout) as never, setInterval: scoped(setInterval) as never }
}

/** Cordis unloads a plugin only once its `apply` has ended, so that is cut short when the plugin's time is over. */
function endingWith(over: Promise<undefined>, name: string, plugin: Plugin): Plugin {
  if (typeof plugin === 'function' && /^class\b/.test(String(plugin)))
    return Object.defineProperty(plugin, 'name', { value: name })
  const run = (typeof plugin === 'function' ? plugin : plugin.apply.bind(plugin)) as Plugin.Function
  const { inject, Config } = plugin
  return {
    name,
    inject,
    Config,
    apply: (ctx, config) => {
      const result: unknown = run(ctx, config)
      return result instanceof Promise ? Promise.race([result, over]) : result
    },
  } satisfies Plugin.Object
}

export async function runInKernel(plugin: LoadedPlugin, signal: AbortSignal): Promise<void> {
  const { ctx, spec, setup } = plugin
  const { host } = ctx
  const over = whenAborted(signal)
  const { hookSeconds } = plugin.limits
  mkdirSync(setup.home, { recursive: true })
  const script = runInThisContext(spec.code.script, { filename: SCRIPT_NAME }) as PluginScript
  const console = consoleOf((level, text) => plugin.write(level, text))
  const scope = { console, require: createRequire(join(setup.root, SCRIPT_NAME)), ...timersOf(plugin, signal) }
  const plugins = await Promise.race([pluginsOf(script, setup, scope), over])
  if (!plugins) return
  plugin.configSchema = configSchemaOf(plugins)

  const restore = await host.setAside(spec.code.replaces)
  const stopLogging = ctx.logger.exporter({
    levels: EVERY_LEVEL,
    export: ({ name, type, args }) => name === spec.id && plugin.write(type, logText(args)),
  })
  const fibers: Fiber[] = []
  try {
    for (const [index, each] of plugins.entries()) {
      fibers.push(ctx.plugin(endingWith(over, spec.id, each) as never, configOf(setup, index)))
    }
    const report = async (): Promise<void> => {
      const status = await statusOf(ctx, fibers)
      await host.settled()
      plugin.report(status.state === 'failed' ? { ...status, detail: nameRivals(ctx, spec.id, status.detail) } : status)
    }
    const stopWatching = onFiberChange(ctx, ({ uid }) => void (fibers.some((fiber) => fiber.uid === uid) && report()))
    const slow = setTimeout(() => plugin.fail(`It took more than ${hookSeconds} s over loading.`), hookSeconds * 1000)
    void report().finally(() => clearTimeout(slow))
    await over
    stopWatching()
  } finally {
    for (const fiber of fibers.toReversed()) await fiber.dispose()
    stopLogging()
    await restore()
  }
}
