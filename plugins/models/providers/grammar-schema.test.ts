import { expect, test } from 'vitest'
import { textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'

test('a custom server gets in words what llama.cpp cannot compile, and the arguments are still held to it', async () => {
  const k = await startKernel({ settings: { mode: 'full' } })
  const untouched = { type: 'object', maxItems: 1999, additionalProperties: true, default: { pattern: 'x' } }
  const properties = {
    pattern: { type: 'string', description: 'A year', pattern: '^\\d{4}$' },
    notes: { type: 'array', maxItems: 5000, items: { anyOf: [{ type: 'string', maxLength: 2000 }] } },
    anything: true,
    untouched,
  }
  const parameters = { type: 'object', properties }
  k.ctx.tools.register({ name: 'file', description: 'Files it.', parameters, execute: () => 'Filed' })
  const agent = await k.agent()
  k.model.script('Done')
  await k.turn(agent, 'go')

  const sent = k.model.requests[0].body.tools.find((tool) => tool.function.name === 'file')
  expect(sent.function.parameters.properties).toEqual({
    pattern: { type: 'string', description: 'A year (pattern: ^\\d{4}$)' },
    notes: {
      type: 'array',
      description: '(maxItems: 5000)',
      items: { anyOf: [{ type: 'string', description: '(maxLength: 2000)' }] },
    },
    anything: {},
    untouched,
  })
  expect((await k.call(agent, 'file', { pattern: 'soon' })).isError).toBe(true)
  expect(textOf((await k.call(agent, 'file', { pattern: '2026' })).content)).toBe('Filed')
})
