import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { Camera } from './camera.ts'

test('a new document waits for the picture that is being taken, and the next picture for that document', async () => {
  const order = []
  const first = Promise.withResolvers()
  const camera = new Camera({ send: () => (order.push('picture'), first.promise) })
  const pictures = [camera.take({})]
  const expected = camera.expectDocument().then(() => order.push('document'))
  pictures.push(camera.take({}))
  await nextTurn()
  expect(order).toEqual(['picture'])
  first.resolve({ data: '' })
  await expected
  camera.stopExpecting()
  await Promise.all(pictures)
  expect(order).toEqual(['picture', 'document', 'picture'])
})
