import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { PROTOCOLS } from './entry.ts'

const read = (file_path: string) => ({ name: 'read', args: { file_path } })
const limitOf = ({ body }) => body.max_tokens ?? body.max_output_tokens ?? body.generationConfig.maxOutputTokens

test('after two Chinese files, the limit of a model that may fill its window leaves room for them', async () => {
  const text = `${'订单已经取消，请重新提交'.repeat(10)}\n`.repeat(100)
  const k = await startKernel({ files: { 'a.txt': text, 'b.txt': text }, env: { MOONSHOT_API_KEY: 'test-key' } })
  k.ctx.settings.set(['providers', 'moonshotai'], { baseURL: k.model.url })
  k.model.script({ calls: [read('a.txt'), read('b.txt')], usage: { inputTokens: 3000 } }, 'Done.')
  await k.turn(await k.agent({ model: 'moonshotai/kimi-k2.6' }), 'go')

  const { contextWindow } = await k.ctx.llm.describe('moonshotai', 'kimi-k2.6')
  const request = k.model.requests[1]
  // No tokenizer makes more tokens than there are bytes.
  expect(limitOf(request) + Buffer.byteLength(request.raw)).toBeLessThan(contextWindow)
  expect(limitOf(request)).toBeGreaterThan(100_000)
})

test.each(PROTOCOLS)('on %s, the limit follows the provider’s own count, also in a small window', async (api) => {
  const k = await startKernel({ files: { 'a.txt': 'a' }, patch: [{ id: 'compaction', disabled: true }] })
  const models = [{ id: 'm', contextWindow: 16_000, maxTokens: 16_000 }]
  k.ctx.settings.set(['providers', 'small'], { api, baseURL: k.model.urls[api], models })
  k.model.script({ calls: [read('a.txt')], usage: { inputTokens: 13_000 } }, 'Done.')
  await k.turn(await k.agent({ model: 'small/m' }), 'go')

  const [first, second] = k.model.requests.map(limitOf)
  expect(first).toBeGreaterThan(8000)
  expect(second).toBeGreaterThan(2000)
  expect(second).toBeLessThan(3000)
})
