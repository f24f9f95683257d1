import type { Context, Storage, Store } from '#sdk'

export const name = 'storage'
export const inject = ['database']

const MIGRATIONS = [
  'CREATE TABLE storage (namespace TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (namespace, key))',
]

export function apply(ctx: Context): void {
  ctx.database.migrate('storage', MIGRATIONS)
  const { connection, guarded } = ctx.database
  const select = connection
    .prepare<string[], string>('SELECT value FROM storage WHERE namespace = ? AND key = ?')
    .pluck()
  const selectAll = connection.prepare<string[], { key: string; value: string }>(
    'SELECT key, value FROM storage WHERE namespace = ? ORDER BY key',
  )
  const upsert = connection.prepare('INSERT OR REPLACE INTO storage VALUES (?, ?, ?)')
  const remove = connection.prepare('DELETE FROM storage WHERE namespace = ? AND key = ?')

  ctx.provide('storage', {
    open: <Value>(namespace: string): Store<Value> => ({
      get(key) {
        const text = select.get(namespace, key)
        return text === undefined ? undefined : JSON.parse(text)
      },
      set: (key, value) => void guarded(() => upsert.run(namespace, key, JSON.stringify(value))),
      delete: (key) => void remove.run(namespace, key),
      entries: () => selectAll.all(namespace).map(({ key, value }) => [key, JSON.parse(value)]),
    }),
  } satisfies Storage)
}
