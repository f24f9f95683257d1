import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { Config } from './index.ts'

async function start() {
  const k = await startKernel({ patch: [{ id: 'retry', config: { maxAttempts: 3, baseDelayMs: 8 } }] })
  return { k, agent: await k.agent() }
}

test('a passing failure is tried again, with longer waits, up to the limit', async () => {
  const { k, agent } = await start()
  k.model.otherwise({ status: 503 })

  expect(await k.turn(agent, 'go')).toMatchObject({ kind: 'error', error: { code: 'SERVER' } })
  expect(k.model.requests).toHaveLength(3)
  const [first, second] = logged(agent, 'request/retry')
  expect([first, second]).toMatchObject([{ attempt: 1, maxAttempts: 3 }, { attempt: 2 }])
  expect(second.delayMs).toBeGreaterThan(first.delayMs)
})

test('Retry-After is logged before the wait, which Stop ends', async () => {
  const { k, agent } = await start()
  k.model.script({ status: 429, headers: { 'retry-after': '120' } })
  const turn = k.turn(agent, 'go')
  await expect.poll(() => logged(agent, 'request/retry')).toMatchObject([{ delayMs: 120_000 }])
  agent.cancel()

  expect(await turn).toMatchObject({ kind: 'aborted' })
  expect(k.model.requests).toHaveLength(1)
})

test.each([{ status: 401 }, { status: 402 }, { status: 400 }, { status: 429, headers: { 'retry-after': '3600' } }])(
  '%j is left to the next listener',
  async (reply) => {
    const { k, agent } = await start()
    const seen: unknown[] = []
    k.ctx.on('agent/request-error', ({ failure }) => void seen.push(failure.status))
    k.model.otherwise(reply)

    expect(await k.turn(agent, 'go')).toMatchObject({ kind: 'error' })
    expect(seen).toEqual([reply.status])
    expect(k.model.requests).toHaveLength(1)
  },
)

test.each([{}, { 'retry-after': '0' }])(
  'the waits for a rate limit with the headers %j outlast a minute',
  async (headers) => {
    // A five-hundredth of the default first wait.
    const k = await startKernel({ patch: [{ id: 'retry', config: { baseDelayMs: 1 } }] })
    const agent = await k.agent()
    k.model.otherwise({ status: 429, headers })
    await k.turn(agent, 'go')

    const waited = logged(agent, 'request/retry').reduce((sum, { delayMs }) => sum + delayMs, 0)
    expect(waited * Config.parse({}).baseDelayMs).toBeGreaterThan(65_000)
  },
)
