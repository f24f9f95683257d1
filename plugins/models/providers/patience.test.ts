import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { FOREVER } from '#test/script.ts'
import { PROTOCOLS } from './entry.ts'

async function start(config: object, api = 'openai-completions') {
  const k = await startKernel({
    patch: [
      { id: 'retry', disabled: true },
      { id: 'providers', config },
    ],
  })
  k.ctx.settings.set(['providers', 'p'], {
    api,
    baseURL: k.model.urls[api],
    models: [{ id: 'm', contextWindow: 99_000 }],
  })
  return { k, agent: await k.agent({ model: 'p/m' }) }
}

test.each(PROTOCOLS)('on %s, a queued request is reported once, and its answer is taken', async (api) => {
  const { k, agent } = await start({ noticeSeconds: 0.01 }, api)
  const reported = new Promise((resolve) =>
    agent.ctx.on('session/event', (_, { type }) => type === 'request/queued' && resolve()),
  )
  k.model.script({ text: 'At last.', queue: reported.then(() => sleep(50)) })

  expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
  expect(logged(agent, 'request/queued')).toEqual([{ turn: 1, step: 1 }])
})

test('keep-alives outlast the limit on silence, up to a limit of their own', async () => {
  const { k, agent } = await start({ idleSeconds: 1.5, queueSeconds: 2 })
  k.model.script({ queue: FOREVER })
  expect(await k.turn(agent, 'go')).toMatchObject({
    error: { code: 'TIMEOUT', message: expect.stringContaining('for 2 seconds') },
  })
})

test('silence times out', async () => {
  const { k, agent } = await start({ idleSeconds: 0.2 })
  k.model.script({ hold: FOREVER })
  expect(await k.turn(agent, 'go')).toMatchObject({
    error: { code: 'TIMEOUT', message: expect.stringContaining('for 0.2 seconds') },
  })
})

test('a keep-alive that only precedes a prompt answer is not reported', async () => {
  const { k, agent } = await start({ noticeSeconds: 600 })
  k.model.script({ text: 'Here.', queue: sleep(100) })
  expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
  expect(logged(agent, 'request/queued')).toEqual([])
})

test('Stop ends the wait in a queue', async () => {
  const { k, agent } = await start({ noticeSeconds: 0.01 })
  k.model.script({ queue: FOREVER })
  agent.ctx.on('session/event', (_, { type }) => void (type === 'request/queued' && agent.cancel()))
  expect(await k.turn(agent, 'go')).toMatchObject({ kind: 'aborted' })
})
