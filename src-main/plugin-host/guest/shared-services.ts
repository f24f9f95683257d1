// The services that this plugin offers to others, and stand-ins for those that it uses.
import { type Context, Service } from '@deepseek-ai/cordis'
import type { Disposer } from '#sdk'
import { acting } from './acting.ts'
import { kernel } from './kernel.ts'

const withdrawals = new Map<string, Disposer>()

function methodsOf(service: object | null): string[] {
  if (service === null || service === Object.prototype || service === Service.prototype) return []
  const own = Object.entries(Object.getOwnPropertyDescriptors(service))
    .filter(([name, { value }]) => typeof value === 'function' && name !== 'constructor' && name !== 'then')
    .map(([name]) => name)
  return [...own, ...methodsOf(Object.getPrototypeOf(service) as object | null)]
}

export function offerServices(root: Context, names: string[]): void {
  function offer(name: string): void {
    const service = root.get(name) as unknown
    kernel.notify('services.offer', name, service && typeof service === 'object' ? methodsOf(service) : null)
  }
  names.forEach(offer)
  root.on('internal/service', (name) => void (names.includes(name) && queueMicrotask(() => offer(name))))
}

export function callService(root: Context, name: string, method: string, args: unknown[]): unknown {
  return (root.get(name) as Record<string, (...args: unknown[]) => unknown>)[method]!(...args)
}

/** An object's functions stay behind, as in JSON. */
function dataOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(dataOf)
  if (!value || Object.getPrototypeOf(value) !== Object.prototype || 'toJSON' in (value as object)) return value
  const fields = Object.entries(value).filter(([name, field]) => {
    if (typeof field === 'function') console.warn(`The function ${name} was not passed to the other plugin.`)
    return typeof field !== 'function'
  })
  return Object.fromEntries(fields.map(([name, field]) => [name, dataOf(field)]))
}

/** Without `methods`, the service is gone. */
export function setService(root: Context, name: string, methods: string[] | null): void {
  withdrawals.get(name)?.()
  withdrawals.delete(name)
  if (!methods) return
  const relay =
    (method: string) =>
    (...args: unknown[]): Promise<unknown> => {
      // JSON would make null of an argument that is left out, and its default would not apply.
      const given = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1)
      return kernel.call('services.call', acting.current(), name, method, given.map(dataOf))
    }
  withdrawals.set(name, root.provide(name, Object.fromEntries(methods.map((method) => [method, relay(method)]))))
}
