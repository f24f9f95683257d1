import type { PluginCode, ServiceLink } from '#sdk'
import { permissionKeys } from '#sdk/shared'
import { currentOf, type PluginRecord } from './plugin-store.ts'

type Party = { id: string } & Pick<PluginCode, 'permissions' | 'provides'>

function linksBetween(user: Party, provider: Party): ServiceLink[] {
  return (user.permissions.services ?? [])
    .filter((service) => provider.provides?.includes(service))
    .map((service) => ({
      service,
      user: user.id,
      provider: provider.id,
      permissions: permissionKeys(provider.permissions),
    }))
}

/** What is off or revoked counts too, since it can be switched on without a question. */
export function linksOf(plugin: Party, installed: PluginRecord[]): ServiceLink[] {
  const others = installed
    .filter(({ id, trusted }) => id !== plugin.id && trusted === undefined)
    .map((record) => ({ ...currentOf(record), id: record.id }))
  const used = others.flatMap((other) => linksBetween(plugin, other))
  const missing = (plugin.permissions.services ?? []).filter((name) => !used.some(({ service }) => service === name))
  return [
    ...used,
    ...missing.map((service) => ({ service, user: plugin.id, permissions: [] })),
    ...others.flatMap((other) => linksBetween(other, plugin)),
  ]
}

/** Whether `links` let a plugin reach anything that `known` did not. */
export function reachesFurther(links: ServiceLink[], known: ServiceLink[]): boolean {
  const reach = ({ service, user, provider, permissions }: ServiceLink): string[] =>
    provider ? ['', ...permissions].map((key) => JSON.stringify([service, user, provider, key])) : []
  const had = new Set(known.flatMap(reach))
  return links.flatMap(reach).some((each) => !had.has(each))
}
