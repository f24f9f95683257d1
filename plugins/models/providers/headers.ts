// A provider's own headers. `${NAME}` in a value stands for a secret. Both halves of the plugin use this.
import { SECRET_STEMS, SECRET_WORDS } from '#sdk/features/secrets'
import type { ProviderEntry } from './entry.ts'

const REFERENCE = /\$\{([A-Za-z_]\w{0,63})\}/g
const SECRET_HEADER = new RegExp(`(^|[-_])(${SECRET_STEMS}|${SECRET_WORDS})$`, 'i')
const OWN_HEADER = /^(host|connection|content-length|transfer-encoding)$/i

export function secretsInHeaders({ headers = {} }: ProviderEntry): string[] {
  return Object.values(headers).flatMap((value) => [...value.matchAll(REFERENCE)].map(([, name]) => name!))
}

export function fillHeaders({ headers = {} }: ProviderEntry, secrets: Map<string, string>): Record<string, string> {
  const fill = (value: string): string => value.replaceAll(REFERENCE, (_, name: string) => secrets.get(name) ?? '')
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, fill(value)]))
}

/** Whether the value is a secret itself, and not the name of one. */
export function isBareSecret(name: string, value: string): boolean {
  return !value.includes('${') && (SECRET_HEADER.test(name) || /^(Bearer |Basic |sk-)/.test(value))
}

/** The value may be a secret, so no fault repeats it. */
export function faultInHeader(name: string, value: string): string | undefined {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name))
    return 'A header’s name has letters, digits and dashes, and no colon or space.'
  if (OWN_HEADER.test(name)) return 'This header belongs to the connection, and cannot be set.'
  if (!/^[ -~]+$/.test(value)) return 'A header’s value is one line of ASCII text, and not empty.'
  if (value.replaceAll(REFERENCE, '').includes('${')) return 'Name a secret as ${MY_TOKEN}: letters, digits and _.'
  if (!isBareSecret(name, value)) return undefined
  return 'Secrets do not go in the settings. Write ${MY_TOKEN} in its place, then run "bridle auth set MY_TOKEN".'
}
