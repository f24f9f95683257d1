import type { JsonObject } from '#sdk'
import type { Access } from '#sdk/shared/access'

const LIST = { type: 'array', items: { type: 'string', minLength: 1 }, maxItems: 20 }

export const ACCESS_SCHEMA: JsonObject = {
  type: 'object',
  description:
    'Ask the user for more than the sandbox gives: hosts, paths to read or write, secret variables by name, or no sandbox',
  properties: { hosts: LIST, read: LIST, write: LIST, env: LIST, unconfined: { type: 'boolean' } },
}

export function widen(access: Access = {}, more: Access): Access {
  if (more.unconfined) return { unconfined: true }
  const both = (key: 'hosts' | 'read' | 'write' | 'env'): string[] | undefined =>
    access[key] || more[key] ? [...new Set([...(access[key] ?? []), ...(more[key] ?? [])])] : undefined
  return { hosts: both('hosts'), read: both('read'), write: both('write'), env: both('env') }
}
