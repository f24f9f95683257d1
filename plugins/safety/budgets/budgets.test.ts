import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { calling, FOREVER } from '#test/script.ts'
import { suggestLimit } from './limits.ts'

const usage = { inputTokens: 600, cacheReadTokens: 300, outputTokens: 100 }
const read = calling('read', { file_path: 'a.txt' }, { usage })

async function start(budget, { priced = true } = {}) {
  // A thousandth of a dollar a token, so that each answer costs one dollar.
  const models = [priced ? { cost: { input: 1000, output: 1000, cacheRead: 1000 } } : {}]
  const k = await startKernel({ files: { 'a.txt': 'alpha' }, settings: { budget }, models })
  k.model.otherwise(read)
  return { ...k, agent: await k.agent() }
}

test.each([
  ['steps', 3, 3],
  ['toolCalls', 2, 3],
  ['tokens', 2500, 3],
  ['cost', 1.5, 2],
])('a turn pauses at its limit of %s', async (measure, limit, requests) => {
  const k = await start({ turn: { [measure]: limit } })
  expect(await k.turn(k.agent, 'go')).toMatchObject({
    kind: 'blocked',
    code: 'BUDGET',
    detail: { scope: 'turn', measure, limit },
  })
  expect(k.model.requests).toHaveLength(requests)
})

test('calls made side by side cannot slip past the limit, and using the last one stops nothing', async () => {
  const k = await start({ turn: { toolCalls: 2 } })
  k.model.script({ calls: Array(5).fill(read.calls[0]) }, { calls: Array(2).fill(read.calls[0]) }, 'Done')
  expect((await k.turn(k.agent, 'go')).code).toBe('BUDGET')
  expect(logged(k.agent, 'tool/start')).toHaveLength(2)
  expect(await k.turn(k.agent, 'fewer')).toEqual({ kind: 'completed' })
})

test("a session's limit holds across turns and keeps the message, until it is raised", async () => {
  const k = await start({ session: { steps: 2 } })
  k.model.script(read, 'Done', 'Second')
  await k.turn(k.agent, 'one')
  const { detail } = await k.turn(k.agent, 'two')
  expect(k.model.requests).toHaveLength(2)

  await k.client().call('budget.raise', { ...detail, limit: 4 })
  k.agent.resume()
  await k.agent.whenIdle()
  expect(k.model.requests[2].body.messages.at(-1).content).toBe('two')
})

test('time runs out in the middle of a step', async () => {
  const k = await start({ turn: { seconds: 0.3 } })
  k.model.otherwise({ text: 'Thinking', hold: FOREVER })
  expect(await k.turn(k.agent, 'go')).toMatchObject({ code: 'BUDGET', detail: { measure: 'seconds' } })
})

test('the clock stands still while an approval waits', async () => {
  const k = await start({})
  const seconds = []
  const look = () => seconds.push(k.ctx.usage.spent(k.agent.session).turn.seconds)
  k.answer(async () => (look(), await sleep(30), look(), 'rejected'))
  k.model.script(calling('write', { file_path: 'b', content: '' }), 'Done')
  await k.turn(k.agent, 'go')
  expect(seconds).toEqual([seconds[0], seconds[0]])
})

test('what a child spends counts against its parent, and stops them both', async () => {
  const k = await start({ turn: { steps: 4 } })
  const endings = []
  k.ctx.tools.register({
    name: 'delegate',
    description: 'Runs a child',
    parameters: { type: 'object' },
    effects: () => [],
    async execute(_, { agent }) {
      endings.push(await k.turn(await k.ctx.agents.create({ cwd: k.cwd, parent: agent }), 'work'))
    },
  })
  k.model.script(calling('delegate', {}, { usage }))
  endings.push(await k.turn(k.agent, 'go'))

  expect(endings.map(({ detail }) => detail.sessionId)).toEqual([k.agent.id, k.agent.id])
  expect(k.ctx.usage.spent(k.agent.session).session).toMatchObject({ steps: 4, toolCalls: 4, tokens: 4000 })
})

test('a limit on cost that cannot be kept is said so, once', async () => {
  const k = await start({ turn: { cost: 1, steps: 3 } }, { priced: false })
  await k.turn(k.agent, 'go')
  expect(logged(k.agent, 'budget/unpriced')).toEqual([{ model: 'model' }])
})

test('the status gives context use, tokens, cache hits and cost', async () => {
  const k = await start({})
  const statuses = k.client().watch('usage.status', { sessionId: k.agent.id })
  k.model.script(read, { text: 'Done', usage })
  await k.turn(k.agent, 'go')
  await expect
    .poll(() => statuses.at(-1))
    .toMatchObject({
      contextTokens: 1000,
      contextWindow: 128_000,
      inputTokens: 1800,
      cachedTokens: 600,
      spent: { tokens: 2000, cost: expect.closeTo(2) },
    })
})

test('a raise lasts until that limit is changed or removed in the settings', async () => {
  const k = await start({ turn: { steps: 1 } })
  const limitMet = async () => (await k.turn(k.agent, 'go')).detail?.limit
  const raise = (limit) =>
    k.client().call('budget.raise', { sessionId: k.agent.id, scope: 'turn', measure: 'steps', limit })
  const set = (measure, limit) => k.ctx.settings.set(['budget', 'turn', measure], limit)

  await raise(3)
  set('tokens', 1_000_000)
  expect(await limitMet()).toBe(3)
  set('steps', 2)
  expect(await limitMet()).toBe(2)
  set('steps', 1)
  expect(await limitMet()).toBe(1)

  await raise(2)
  set('steps', undefined)
  k.model.script(read, read, 'Done')
  expect(await k.turn(k.agent, 'go')).toEqual({ kind: 'completed' })
})

test('a pause says what was spent, and a raise that is already used up is refused', async () => {
  const k = await start({ session: { tokens: 100 } })
  const { detail } = await k.turn(k.agent, 'go')
  expect(detail).toMatchObject({ limit: 100, spent: 1000 })
  expect(suggestLimit(detail)).toBe(2000)
  await expect(k.client().call('budget.raise', { ...detail, limit: 200 })).rejects.toThrow('already used 1000')
})
