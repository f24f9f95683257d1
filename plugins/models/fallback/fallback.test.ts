import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { calling, failing } from '#test/script.ts'

const start = () =>
  startKernel({
    models: [{}, { id: 'spare' }],
    settings: { fallbackModel: 'scripted/spare' },
    patch: [{ id: 'retry', config: { maxAttempts: 2, baseDelayMs: 0 } }],
  })
const asked = (k) => k.model.requests.map(({ body }) => body.model).join()
const down = failing(503, 'Overloaded')

test('the fallback takes over once the retries are used up, on the record, for that turn alone', async () => {
  const k = await start()
  k.model.script(down, down, down, calling('glob', { pattern: '*' }), 'Done', 'Back')
  const agent = await k.agent()
  expect(await k.turn(agent, 'one')).toEqual({ kind: 'completed' })
  await k.turn(agent, 'two')

  expect(asked(k)).toBe('model,model,spare,spare,spare,model')
  expect(logged(agent, 'model/fallback')).toMatchObject([
    { from: 'scripted/model', to: 'scripted/spare', failure: { code: 'SERVER' } },
  ])
})

test.each([
  [down, 'model,model,spare,spare'],
  [failing(401, 'Wrong key'), 'model'],
])('when nothing helps, the turn stops and waits for the user (%#)', async (reply, models) => {
  const k = await start()
  k.model.otherwise(reply)
  expect((await k.turn(await k.agent(), 'go')).kind).toBe('error')
  expect(asked(k)).toBe(models)
})
