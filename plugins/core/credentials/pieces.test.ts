import { expect, test } from 'vitest'
import { Keychain } from './keychain.ts'
import { inPieces } from './pieces.ts'

test.skipIf(!process.env.BRIDLE_TEST_KEYCHAIN)('a long secret is kept in pieces, and none is left behind', async () => {
  const keychain = new Keychain({ probeSeconds: 20, unlockSeconds: 20 })
  const written: string[] = []
  let room = Infinity
  const store = inPieces(
    {
      get: (name) => keychain.get(name),
      remove: (name) => keychain.remove(name),
      async set(name, secret) {
        if (Buffer.byteLength(secret) > 2560 || room-- <= 0) throw new Error('The store refuses it.')
        written.push(name)
        await keychain.set(name, secret)
      },
    },
    2560,
  )
  const stored = async () =>
    (await Promise.all([...new Set(written)].map((name) => keychain.get(name)))).filter(Boolean)
  const long = JSON.stringify({ user: '李雷', token: 'abcdefg'.repeat(700) })

  await store.set('PIECES_TEST', `${long}old`)
  await store.set('PIECES_TEST', long)
  room = 1
  await expect(store.set('PIECES_TEST', `${long}new`)).rejects.toThrow('refuses')
  expect([await store.get('PIECES_TEST'), (await stored()).length]).toEqual([long, 4])

  room = Infinity
  await store.set('PIECES_TEST', 'short')
  expect(await stored()).toEqual(['short'])
  await store.set('PIECES_TEST', long)
  await store.remove('PIECES_TEST')
  expect(await stored()).toEqual([])
})
