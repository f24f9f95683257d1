import { expect, test } from 'vitest'
import { describeProblem } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { failing } from '#test/script.ts'

async function attempts(k, agent) {
  const before = k.model.requests.length
  await k.turn(agent, 'go')
  return k.model.requests.length - before
}

test("options in the settings lie over the row's config, from the start and after a change, but not in mid-turn", async () => {
  const k = await startKernel({
    patch: [{ id: 'retry', config: { baseDelayMs: 0 } }],
    settings: { plugins: { retry: { maxAttempts: 2 } } },
  })
  const agent = await k.agent()
  const down = failing(500, 'Down')
  k.model.otherwise(down)
  k.model.script(() => (k.ctx.settings.set(['plugins', 'retry', 'maxAttempts'], 3), down))

  expect(await attempts(k, agent)).toBe(2)
  const options = k.client().watch('plugins.options', {})
  await expect
    .poll(() => options.at(-1)?.find(({ id }) => id === 'retry'))
    .toMatchObject({
      defaults: { maxAttempts: 5, baseDelayMs: 0 },
      overrides: { maxAttempts: 3 },
      schema: { properties: { maxAttempts: { type: 'integer' } } },
    })
  expect(await attempts(k, agent)).toBe(3)
})

test('a wrong option is named with its line, and the plugin runs as before', async () => {
  const k = await startKernel({ settings: { plugins: { retry: { maxAttempts: 'many' } } } })
  expect(k.ctx.settings.problems().map(describeProblem)).toEqual([
    expect.stringMatching(/settings\.yaml:4: plugins\.retry\.maxAttempts/),
  ])
  expect(k.ctx.host.plugins().filter(({ state }) => state !== 'active')).toEqual([])
})

test('every option has a title', async () => {
  const k = await startKernel({ profile: 'app' })
  const options = k.client().watch('plugins.options', {})
  await expect.poll(() => options).toHaveLength(1)
  const nodes = options[0].flatMap(({ id, schema }) => [[id, schema], ...Object.entries(schema.properties)])
  expect(nodes.length).toBeGreaterThan(10)
  expect(nodes.filter(([, { title }]) => !title).map(([key]) => key)).toEqual([])
})
