import { z } from 'zod'
import { type BridgeMethods, BridleError, type Json, type Store } from '#sdk'
import { type Access, checked } from './access.ts'
import { storeOf } from './loaded-plugin.ts'
import { Name } from './shapes.ts'

const MAX_STORED_CHARS = 10_000_000

const Key = z.string().max(1000)

/** Every namespace that a guest opens lies inside its own. */
export function storageMethods(
  access: Access,
  store: Store<Json> = storeOf(access.ctx.storage, access.id),
): BridgeMethods {
  const keyOf = (namespace: string, key: string): string => `${encodeURIComponent(namespace)}/${key}`
  const sizeOf = (key: string, value: Json | undefined): number =>
    value === undefined ? 0 : key.length + JSON.stringify(value).length
  let stored: number | undefined

  function write(key: string, value: Json | undefined): void {
    stored ??= store.entries().reduce((sum, entry) => sum + sizeOf(...entry), 0)
    const total = stored - sizeOf(key, store.get(key)) + sizeOf(key, value)
    if (total > MAX_STORED_CHARS)
      throw new BridleError('TOO_LARGE', `A plugin may store ${MAX_STORED_CHARS} characters. Nothing was changed.`)
    if (value === undefined) store.delete(key)
    else store.set(key, value)
    stored = total
  }

  return {
    'storage.get': checked([Name, Key], (namespace, key) => store.get(keyOf(namespace, key))),
    'storage.set': checked([Name, Key, z.json()], (namespace, key, value) => write(keyOf(namespace, key), value)),
    'storage.delete': checked([Name, Key], (namespace, key) => write(keyOf(namespace, key), undefined)),
    'storage.entries': checked([Name], (namespace) => {
      const prefix = keyOf(namespace, '')
      return store
        .entries()
        .flatMap(([key, value]) => (key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : []))
    }),
  }
}
