import { readFileSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { describeProblem, textOf } from '#sdk'
import { startKernel } from '#test/kernel.ts'
import { failing } from '#test/script.ts'
import { PROTOCOLS } from './entry.ts'

const SECRET = 'gate$&way-0123456789'
const headers = { 'X-Team': 'blue', Authorization: 'Bearer ${BRIDLE_TEST_GATE}' }
const gateway = (k, api = 'openai-completions') => ({
  api,
  baseURL: k.model.urls[api],
  headers,
  models: [{ id: 'm', contextWindow: 99_000 }],
})

test.each(PROTOCOLS)('on %s, headers go with each request, and their secret into no log', async (api) => {
  const k = await startKernel({ env: { BRIDLE_TEST_GATE: SECRET } })
  k.ctx.settings.set(['providers', 'g'], gateway(k, api))
  await k.client().call('models.discover', { id: 'g', entry: gateway(k, api) })
  k.model.script(failing(403, `Who is ${SECRET}?`))
  const agent = await k.agent({ model: 'g/m' })

  expect(await k.turn(agent, 'go')).toMatchObject({ error: { message: expect.stringContaining('Who is [key]?') } })
  const sent = { headers: { 'x-team': 'blue', authorization: `Bearer ${SECRET}` } }
  expect([...k.model.listings, ...k.model.requests]).toMatchObject([sent, sent])
  expect(JSON.stringify(agent.session.events)).not.toContain(SECRET)
})

test('commands do not get a header’s secret, even before it is first used', async () => {
  const k = await startKernel({ env: { BRIDLE_TEST_GATE: SECRET, BRIDLE_TEST_PLAIN: 'plain' } })
  k.ctx.settings.set(['providers', 'g'], gateway(k))
  const { content } = await k.call(await k.agent({ mode: 'full' }), 'bash', {
    command: 'echo "[$BRIDLE_TEST_GATE][$BRIDLE_TEST_PLAIN]"',
  })
  expect(textOf(content)).toContain('[][plain]')
})

test('a secret that is missing is named, and nothing is sent', async () => {
  const k = await startKernel()
  k.ctx.settings.set(['providers', 'g'], gateway(k))
  expect(await k.turn(await k.agent({ model: 'g/m' }), 'go')).toMatchObject({
    error: { code: 'AUTH', message: expect.stringContaining('bridle auth set BRIDLE_TEST_GATE') },
  })
  expect(k.model.requests).toEqual([])
})

test('a secret from the form is tried unsaved, saved by name, and forgotten with its provider', async () => {
  const k = await startKernel()
  const client = k.client()
  const draft = {
    id: '网关',
    entry: { ...gateway(k), headers: undefined },
    secretHeaders: { 'X-Gate': `Bearer ${SECRET}` },
  }
  k.model.otherwise('OK')
  await client.call('models.test', { ...draft, model: 'm' })
  await client.call('models.save', { ...draft, isNew: true, store: 'memory' })
  await k.turn(await k.agent({ model: '网关/m' }), 'go')

  expect(k.model.requests.map((request) => request.headers['x-gate'])).toEqual([`Bearer ${SECRET}`, `Bearer ${SECRET}`])
  const file = readFileSync(k.ctx.settings.file, 'utf8')
  expect(file).not.toContain(SECRET)
  const [, name] = /X-Gate: Bearer \$\{(\w+)\}/.exec(file)
  expect(await k.ctx.credentials.sourceOf(name)).toBe('memory')
  await client.call('models.remove', { id: '网关' })
  expect(await k.ctx.credentials.sourceOf(name)).toBeUndefined()
})

test.each([
  ['{ X-Api-Key: hunter2hunter2 }', /Secrets do not go in the settings/],
  ['{ X-Gate: Bearer hunter2hunter2 }', /Secrets do not go in the settings/],
  ['{ X-Team: "hunter2\\r\\nHost: x" }', /one line of ASCII/],
  ['{ X-Team: "${my hunter2}" }', /Name a secret as/],
  ['{ "X Team": a }', /no colon or space/],
  ['{ Content-Length: "1" }', /cannot be set/],
  ['[a]', /a map of names and values/],
])('the headers %s are explained', async (given, expected) => {
  const { ctx } = await startKernel()
  writeFileSync(ctx.settings.file, `providers:\n  deepseek: { headers: ${given} }\n`)
  const problems = ctx.settings.problems().map(describeProblem).join('\n')
  expect(problems).toMatch(expected)
  expect(problems).not.toContain('hunter2')
})
