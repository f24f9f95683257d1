import { Context } from '@deepseek-ai/cordis'
import { expect, test } from 'vitest'
import { PlainService } from '#sdk/shared'
import { rememberLookups } from './cordis-lookups.ts'

class Counter extends PlainService {
  count = 0
  add() {
    this.count++
    return this.ctx
  }
}

const counterOf = (ctx: Context) => Reflect.get(ctx, 'counter') as Counter

test('a service knows each caller, is refused without inject, and is never stale', async () => {
  const root = new Context()
  rememberLookups(root)
  const provide = () => root.plugin((ctx) => void new Counter(ctx, 'counter'))
  const provider = await provide()
  const use = async (inject: string[]) => (await root.plugin({ inject, apply() {} })).ctx
  const [first, second, stranger] = [await use(['counter']), await use(['counter']), await use([])]

  expect(counterOf(first).add()).toBe(first)
  expect(counterOf(second).add()).toBe(second)
  expect(stranger.get('counter').count).toBe(2)
  expect(() => counterOf(stranger)).toThrow('without inject')

  await provider.dispose()
  expect(() => counterOf(first)).toThrow('inactive context')
  expect(stranger.get('counter')).toBeUndefined()
  await provide()
  await first.fiber.await()
  expect(counterOf(first).count).toBe(0)
})
