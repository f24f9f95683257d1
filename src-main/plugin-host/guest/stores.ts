// The plugin's own storage, as Bridle's `storage` and as dsh's `storageDomain`.
import type { Store } from '#sdk'
import { kernel } from './kernel.ts'

export function openStore(namespace: string): Store<unknown> {
  return {
    get: (key) => kernel.ask('storage.get', namespace, key),
    set: (key, value) => void kernel.ask('storage.set', namespace, key, value),
    delete: (key) => void kernel.ask('storage.delete', namespace, key),
    keys: () => (kernel.ask('storage.entries', namespace) as [string, unknown][]).map(([key]) => key),
    entries: () => kernel.ask('storage.entries', namespace) as [string, unknown][],
  }
}

function tableIn(store: Store<unknown>): object {
  return {
    get: (key: string) => store.get(key),
    entries: () => store.entries().values(),
    keys: () => store.keys().values(),
    get size() {
      return store.entries().length
    },
    put: async (key: string, value: unknown) => store.set(key, value),
    async delete(key: string) {
      const existed = store.get(key) !== undefined
      store.delete(key)
      return existed
    },
    async update(key: string, change: (current: unknown) => unknown) {
      const current = store.get(key)
      if (current === undefined) throw Object.assign(new Error(`There is no record ${key}.`), { code: 'missing-key' })
      const next = change(current)
      store.set(key, next)
      return next
    },
  }
}

export const storageDomain = {
  async open({ name, global }: { name: string; global?: { initial: unknown } }): Promise<object> {
    const single = openStore(`domain:${name}`)
    return {
      name,
      global: {
        get: () => single.get('value') ?? global?.initial,
        set: async (value: unknown) => single.set('value', value),
      },
      table: (table: string) => tableIn(openStore(`domain:${name}:${table}`)),
      async close() {},
    }
  },
}
