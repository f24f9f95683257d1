import { Context, type Fiber, ValidationError } from '@deepseek-ai/cordis'
import type { z } from 'zod'
import {
  BridleError,
  type Desktop,
  type Host,
  type JsonObject,
  messageOf,
  type PluginStatus,
  UsageError,
  withRow,
} from '#sdk'
import manifest from '../../package.json'
import { importBuiltIn } from './built-ins.ts'
import { orderListenersByRow } from './listener-order.ts'
import { logToFile } from './log-file.ts'
import { prepareHome } from './places.ts'
import { loadRows, type ProfileSources, type Row } from './profile.ts'

export interface BootOptions extends Omit<ProfileSources, 'home'> {
  env: Host['env']
  flags?: Host['flags']
  desktop?: Desktop
}

export interface Kernel {
  ctx: Context
  stop(): Promise<void>
}

interface Mounted {
  row: Row
  fiber?: Fiber
  error?: unknown
}

async function noDesktop(): Promise<never> {
  throw new BridleError('NO_DESKTOP', 'Only the desktop app can do this.')
}

const HEADLESS: Desktop = {
  kind: 'headless',
  pickFolder: async () => undefined,
  resolveProxy: async () => undefined,
  locale: async () => new Intl.DateTimeFormat().resolvedOptions().locale,
  setWork() {},
  notify() {},
  trash: noDesktop,
  reveal: noDesktop,
}

export async function boot(options: BootOptions): Promise<Kernel> {
  const { resources, env, flags = {}, desktop = HEADLESS } = options
  const home = prepareHome(env)
  const rows = loadRows({ ...options, home }).filter((row) => !row.disabled)
  const mounted: Mounted[] = rows.map((row) => ({ row }))
  const plugins = (): PluginStatus[] => mounted.map((each) => statusOf(ctx, each))

  const configs: Host['configs'] = () =>
    mounted.flatMap(({ row: { id, config = {} }, fiber }) => {
      const schema = fiber?.runtime?.Config as z.ZodType | undefined
      return schema ? [{ id, schema, config: config as JsonObject }] : []
    })

  async function configure(id: string, overrides: JsonObject): Promise<void> {
    const entry = mounted.find(({ row }) => row.id === id)
    entry?.fiber?.update({ ...entry.row.config, ...overrides })
    await settle(mounted)
  }

  const ctx = new Context()
  orderListenersByRow(ctx)
  logToFile(ctx, home)
  ctx.provide('host', { version: manifest.version, home, resources, env, flags, plugins, configs, configure })
  ctx.provide('desktop', desktop)

  async function stop(): Promise<void> {
    // Running turns end first, while everything that they log through is still there.
    const agents = ctx.get('agents')?.list() ?? []
    for (const agent of agents) agent.cancel({ kind: 'disposed' })
    await Promise.all(agents.map((agent) => agent.whenIdle()))
    for (const { fiber } of mounted.toReversed()) await fiber?.dispose()
  }

  try {
    await mountAll(ctx, mounted)
    checkBoot(ctx, mounted)
    await ctx.serial('kernel/ready')
  } catch (error) {
    await stop()
    throw error
  }
  return { ctx, stop }
}

async function mountAll(ctx: Context, mounted: Mounted[]): Promise<void> {
  const modules = await Promise.allSettled(mounted.map(({ row }) => importBuiltIn(row.name)))
  for (const [index, entry] of mounted.entries()) {
    const { id, name, config = {}, origin } = entry.row
    const module = modules[index]!
    if (module.status === 'rejected') entry.error = module.reason
    else if (!module.value) throw new UsageError(`${origin}: there is no plugin named "${name}".`)
    else {
      const { inject, Config, apply } = module.value
      // Cordis keys a plugin by its function, so each row gets one of its own and with it its own name.
      const plugin = { name: id, inject, Config, apply: (...args: Parameters<typeof apply>) => apply(...args) }
      entry.fiber = withRow(ctx, { id, index }).plugin(plugin, config)
    }
  }
  await settle(mounted)
}

async function settle(mounted: Mounted[]): Promise<void> {
  do {
    for (const entry of mounted) await entry.fiber?.await().catch((error: unknown) => (entry.error = error))
  } while (mounted.some(({ fiber }) => fiber?.inertia))
}

function statusOf(ctx: Context, { row: { id, name }, fiber, error }: Mounted): PluginStatus {
  if (error || !fiber) return { id, name, state: 'failed', detail: messageOf(error) }
  const missing = Object.keys(fiber.inject).filter((service) => !ctx.get(service))
  if (missing.length > 0) return { id, name, state: 'pending', detail: `waits for ${missing.join(', ')}` }
  return { id, name, state: 'active' }
}

/** A mistake in the profile stops the boot. A plugin's own failure does so only if the loop cannot run without it. */
function checkBoot(ctx: Context, mounted: Mounted[]): void {
  for (const { row, error } of mounted) {
    const [, seam, first] = /^service "(.+)" has been registered at <(.+)>$/.exec(messageOf(error)) ?? []
    if (seam) throw new UsageError(`Both "${first}" and "${row.id}" provide ${seam}. Disable one of the two rows.`)
    if (error instanceof ValidationError) throw new UsageError(`${row.origin}: ${row.id}: ${error.message}`)
  }
  if (ctx.get('agents')) return

  const statuses = mounted.map((each) => statusOf(ctx, each))
  const failed = statuses.filter(({ state }) => state === 'failed')
  const causes = failed.length > 0 ? failed : statuses.filter(({ state }) => state === 'pending')
  const message = ['The agent loop cannot start.', ...causes.map(({ id, detail }) => `  ${id}: ${detail}`)].join('\n')
  throw failed.length > 0 ? new BridleError('BOOT_FAILED', message) : new UsageError(message)
}
