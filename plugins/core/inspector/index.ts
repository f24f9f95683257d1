import { z } from 'zod'
import { type Context, contributionsIn, type InspectedPlugin, rowOf, type SystemSnapshot } from '#sdk'
import { fibersOf, listenersOf, providedServices } from '#sdk/shared'

export const name = 'inspector'
export const inject = ['host', 'rpc']

/** Nothing announces a new listener or registration, so an open view looks again this often. */
const POLL_MS = 1000

export function apply(ctx: Context): void {
  const snapshot = (): SystemSnapshot => ({
    plugins: pluginsOf(ctx),
    services: servicesOf(ctx.root),
    contributions: contributionsIn(ctx),
    events: eventsOf(ctx.root),
  })
  ctx.provide('inspector', { snapshot })

  ctx.rpc.state('inspector.snapshot', z.strictObject({}), snapshot, (refresh) => {
    const timer = setInterval(refresh, POLL_MS).unref()
    return [() => clearInterval(timer), ctx.on('installed-plugins/changed', refresh)]
  })
}

function pluginsOf(ctx: Context): InspectedPlugin[] {
  const installed = (ctx.get('installedPlugins')?.list() ?? []).flatMap(({ id, source, place, status }) =>
    place === 'files'
      ? []
      : {
          id,
          name: source,
          installed: true,
          place,
          ...status,
        },
  )
  const rows = ctx.host.plugins().map((row) => ({ ...row, installed: false, place: 'kernel' as const }))
  return [...rows, ...installed]
}

function byName(a: { name: string }, b: { name: string }): number {
  return a.name.localeCompare(b.name)
}

function servicesOf(root: Context): SystemSnapshot['services'] {
  const fibers = fibersOf(root)
  return providedServices(root)
    .map((service) => {
      const users = fibers.filter((fiber) => service.name in fiber.inject).map((fiber) => rowOf(fiber.ctx).id)
      return { name: service.name, provider: rowOf(service.fiber.ctx).id, users: [...new Set(users)] }
    })
    .sort(byName)
}

function eventsOf(root: Context): SystemSnapshot['events'] {
  return Object.entries(listenersOf(root))
    .filter(([event, hooks = []]) => !event.startsWith('internal/') && hooks.length > 0)
    .map(([event, hooks = []]) => ({ name: event, listeners: hooks.map((hook) => rowOf(hook.ctx).id) }))
    .sort(byName)
}
