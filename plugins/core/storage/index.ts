import type { Context, Storage, Store } from '#sdk'
import { BurstMemory } from '#sdk/node'

export const name = 'storage'
export const inject = ['database']

const MIGRATIONS = [
  'CREATE TABLE storage (namespace TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (namespace, key))',
]

/** Shared, because kernels in one process may have the same database. Any write empties both. */
const values = new BurstMemory<string | undefined>()
const namespaces = new BurstMemory<{ key: string; value: string }[]>()

export function apply(ctx: Context): void {
  ctx.database.migrate('storage', MIGRATIONS)
  const { connection, guarded } = ctx.database
  const select = connection
    .prepare<string[], string>('SELECT value FROM storage WHERE namespace = ? AND key = ?')
    .pluck()
  const selectAll = connection.prepare<string[], { key: string; value: string }>(
    'SELECT key, value FROM storage WHERE namespace = ? ORDER BY key',
  )
  const selectKeys = connection
    .prepare<string[], string>('SELECT key FROM storage WHERE namespace = ? ORDER BY key')
    .pluck()
  const upsert = connection.prepare('INSERT OR REPLACE INTO storage VALUES (?, ?, ?)')
  const remove = connection.prepare('DELETE FROM storage WHERE namespace = ? AND key = ?')

  /** What a transaction reads may yet be rolled back. */
  function recall<Value>(memory: BurstMemory<Value>, path: string[], read: () => Value): Value {
    return connection.inTransaction ? read() : memory.recall([connection.name, ...path].join('\0'), read)
  }

  function write(change: () => unknown): void {
    values.forget()
    namespaces.forget()
    change()
  }

  ctx.provide('storage', {
    open: <Value>(namespace: string): Store<Value> => ({
      get(key) {
        const text = recall(values, [namespace, key], () => select.get(namespace, key))
        return text === undefined ? undefined : JSON.parse(text)
      },
      set: (key, value) => guarded(() => write(() => upsert.run(namespace, key, JSON.stringify(value)))),
      delete: (key) => write(() => remove.run(namespace, key)),
      keys: () => selectKeys.all(namespace),
      entries: () =>
        recall(namespaces, [namespace], () => selectAll.all(namespace)).map(({ key, value }) => [
          key,
          JSON.parse(value),
        ]),
    }),
  } satisfies Storage)
}
