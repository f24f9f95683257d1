import { expect, test } from 'vitest'
import { startKernel } from '#test/kernel.ts'

test('messages are found by Chinese words of any length and by prefixes, until their session is deleted', async () => {
  const { client, model, agent, turn } = await startKernel()
  const { call } = client()
  const find = async (query) => (await call('search.sessions', { query })).map(({ snippet }) => snippet)
  const [first, second] = [await agent(), await agent()]
  model.script('折扣在checkout里算错了', 'Nothing about 折 or 扣.')
  await turn(first, '修复购物车')
  expect(await find('购物')).toEqual(['修复购物车'])

  await turn(second, 'Why "NEAR" (this)?')
  expect(await find('折扣')).toEqual(['折扣在checkout里算错了'])
  expect(await find('CHECK 算错')).toEqual(['折扣在checkout里算错了'])
  expect(await find('"near" (this')).toEqual(['Why "NEAR" (this)?'])
  expect(await find('* -')).toEqual([])

  await call('sessions.delete', { sessionId: first.id })
  expect(await find('购物')).toEqual([])
})
