import { join } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'

test('a read has every write before it: our own, and that of another process', async () => {
  const { ctx, home } = await startKernel()
  const store = ctx.storage.open('notes')
  const read = () => [store.get('a'), store.entries()]
  expect(read()).toEqual([undefined, []])
  store.set('a', 1)
  expect(read()).toEqual([1, [['a', 1]]])

  const failing = ctx.database.connection.transaction(() => {
    store.set('a', 2)
    throw new Error(`Read ${store.get('a')}.`)
  })
  expect(failing).toThrow('Read 2.')
  expect(read()).toEqual([1, [['a', 1]]])

  new Sqlite(join(home, 'bridle.db')).exec("UPDATE storage SET value = '3' WHERE namespace = 'notes'").close()
  await nextTurn()
  expect(read()).toEqual([3, [['a', 3]]])
  store.delete('a')
  expect(read()).toEqual([undefined, []])
})
