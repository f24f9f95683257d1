import { readFileSync, writeFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { describeProblem, type Finding } from '#sdk'
import { crashImage } from '#test/crash.ts'
import { startKernel, type TestKernel } from '#test/kernel.ts'
import { PROTOCOLS } from './entry.ts'
import { defaultKeyName, parseTokens } from './form-state.ts'

const KEY = 'sk-proj-Zx81kQ0aPq7LmN3vB5tY'
const gateway = (k: TestKernel) => ({
  id: 'gateway',
  entry: { api: 'openai-completions', baseURL: k.model.url, credential: 'BRIDLE_TEST_GATEWAY', models: [{ id: 'm' }] },
})

describe('the providers setting', () => {
  const custom = 'api: openai-completions, baseURL: "http://h.test/v1"'
  test.each([
    [`g: { ${custom}, credential: ${KEY} }`, /providers.g.credential: .*never the key itself/],
    [`g: { ${custom}, credential: gsk_Zx81kQ0aPq7LmN3vB5tYw2 }`, /never the key itself/],
    [`g: { ${custom}, apiKey: ${KEY} }`, /providers.g.apiKey: Keys do not go in the settings/],
    [`g: { api: openai-completions, baseURL: "http://u:${KEY}@h.test" }`, /password out of the URL/],
    ['g: { api: openai-completions, baseURL: h.test/v1 }', /baseURL: Give a full URL/],
    ['g: { api: openai-completions, baseUrl: "http://h.test" }', /baseUrl: .*The fields are: name, api, baseURL/],
    [`g: { ${custom}, modles: [m], apiKey: ${KEY} }`, /modles: This is not a field/],
    ['g: { api: openai, baseURL: "http://h.test" }', /one of: openai-completions/],
    ['g: { api: openai-completions }', /needs a base URL/],
    ['deepseak: {}', /not a built-in provider/],
    ['a/b: {}', /A provider id is/],
    [`g: { ${custom}, models: [{ id: m, contextWindow: 128k }] }`, /contextWindow: Give a whole number/],
    [`g: { ${custom}, models: [m, m] }`, /listed twice/],
    ['amazon-bedrock: { options: { REGION: x } }', /The options are: AWS_REGION/],
  ])('explains %s', async (line, expected) => {
    const { ctx } = await startKernel()
    writeFileSync(ctx.settings.file, `providers:\n  ${line}\n`)
    const problems = ctx.settings.problems().map(describeProblem).join('\n')
    expect(problems).toMatch(expected)
    expect(problems).toContain('settings.yaml:2:')
    expect(problems).not.toContain('Zx81kQ0a')
  })

  test('takes an empty entry, a Chinese id and bare model ids', async () => {
    const { ctx } = await startKernel()
    const credential = defaultKeyName({ id: '公司的模型网关', entry: { api: 'openai-completions' } })
    writeFileSync(
      ctx.settings.file,
      `providers:\n  deepseek:\n  网关: { ${custom}, credential: ${credential}, models: [m] }\n`,
    )
    expect(ctx.settings.problems()).toEqual([])
    expect(await ctx.llm.describe('网关', 'm')).toMatchObject({ contextWindow: 128_000, input: ['text'] })
    expect(await ctx.llm.describe('deepseek', 'deepseek-flash')).toMatchObject({ input: ['text', 'image'] })
  })

  test('keeps its keys from commands, even while the file is broken', async () => {
    const k = await startKernel({ env: { OWN: 'own-secret', OPENAI_API_KEY: 'other-secret', PLAIN: 'visible' } })
    k.ctx.settings.set(['providers', 'scripted', 'credential'], 'OWN')
    const result = await k.call(await k.agent({ mode: 'full' }), 'bash', {
      command: 'echo "[$OWN$OPENAI_API_KEY$PLAIN]"',
    })
    expect(result.content).toEqual([{ type: 'text', text: '[visible]' }])
    writeFileSync(k.ctx.settings.file, 'providers: [')
    expect(await k.ctx.credentials.secretNames()).toContain('OWN')
  })
})

test('a draft is tested with its key, and nothing is kept', async () => {
  const k = await startKernel()
  const input = { ...gateway(k), key: ` ${KEY}\n`, model: 'm' }
  k.model.script('OK', { status: 401, body: { error: { message: `Bad key ${KEY}` } } })

  await k.client().call('models.test', input)
  expect(k.model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`)
  await expect(k.client().call('models.test', input)).rejects.toThrow(
    /Bad key \[key\]\)\. Check the key, and try again\.$/,
  )
  expect(await k.ctx.credentials.get('BRIDLE_TEST_GATEWAY')).toBeUndefined()
  expect(readFileSync(k.ctx.settings.file, 'utf8')).not.toContain('gateway')
})

test('a saved provider serves the next request, and its key stays out of the file and the window', async () => {
  const k = await startKernel()
  const client = k.client()
  const views = client.watch('models.providers', {})
  await client.call('models.save', { ...gateway(k), key: KEY, store: 'memory', isNew: true })
  k.model.script('OK')

  expect(await k.turn(await k.agent({ model: 'gateway/m' }), 'go')).toEqual({ kind: 'completed' })
  expect(k.model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`)
  await expect.poll(() => views.at(-1)?.find(({ id }) => id === 'gateway')?.auth).toBe('memory')
  expect(JSON.stringify(views) + readFileSync(k.ctx.settings.file, 'utf8')).not.toContain(KEY)
})

test('an id that is taken is refused before its key is touched', async () => {
  const k = await startKernel()
  const save = (key: string) => k.client().call('models.save', { ...gateway(k), key, store: 'memory', isNew: true })
  await save(KEY)
  await expect(save('another')).rejects.toThrow('There is already a provider "gateway"')
  expect(await k.ctx.credentials.get('BRIDLE_TEST_GATEWAY')).toBe(KEY)
})

test('editing a provider keeps the comments in its entry', async () => {
  const k = await startKernel()
  const entry = { api: 'openai-completions', baseURL: 'http://h.test/v1' }
  writeFileSync(
    k.ctx.settings.file,
    `providers:\n  g:\n    api: ${entry.api} # ask Li\n    baseURL: ${entry.baseURL}\n`,
  )
  await k.client().call('models.save', { id: 'g', entry: { ...entry, models: [{ id: 'new' }] }, isNew: false })
  expect(readFileSync(k.ctx.settings.file, 'utf8')).toMatch(/# ask Li[^]*id: new/)
})

test('removing a provider passes the default on, and forgets its key unless another uses it', async () => {
  const k = await startKernel({ settings: null })
  const client = k.client()
  k.ctx.settings.set(['model'], 'gateway/m')
  k.ctx.settings.set(['providers', 'keyless'], { ...gateway(k).entry, credential: 'BRIDLE_TEST_UNSET' })
  for (const id of ['gateway', 'twin'])
    await client.call('models.save', { ...gateway(k), id, key: KEY, store: 'memory', isNew: true })

  await client.call('models.remove', { id: 'gateway' })
  expect(k.ctx.sessionOptions.defaults().model).toBe('twin/m')
  expect(await k.ctx.credentials.get('BRIDLE_TEST_GATEWAY')).toBe(KEY)
  await client.call('models.remove', { id: 'twin' })
  expect(await k.ctx.credentials.get('BRIDLE_TEST_GATEWAY')).toBeUndefined()
  expect(k.ctx.sessionOptions.defaults().model).toBeUndefined()
})

test('a key that was kept only until quitting is asked for after a restart, and nothing is sent', async () => {
  const before = await startKernel({ settings: { model: 'gateway/m' } })
  await before.client().call('models.save', { ...gateway(before), key: KEY, store: 'memory', isNew: true })
  const k = await crashImage(before)()
  const { error } = await k.turn(await k.ctx.agents.create({ cwd: k.cwd }), 'hi')
  expect(error).toMatchObject({ code: 'AUTH', message: expect.stringMatching(/needs a key.*BRIDLE_TEST_GATEWAY/) })
  expect(k.model.requests).toEqual([])
})

test.each(PROTOCOLS)('models are discovered from a %s endpoint', async (api) => {
  const k = await startKernel()
  k.model.models = ['one', 'org/two']
  const entry = { api, baseURL: k.model.urls[api], credential: 'BRIDLE_TEST_GATEWAY' }
  expect(await k.client().call('models.discover', { id: 'g', entry, key: KEY })).toEqual([
    { id: 'one' },
    { id: 'org/two' },
  ])
  expect(JSON.stringify(k.model.listings[0].headers)).toContain(KEY)
})

test('DeepSeek offers its endpoint’s own list, and a model that the catalog lacks works', async () => {
  const k = await startKernel({ env: { DEEPSEEK_API_KEY: KEY } })
  const entry = { baseURL: k.model.url }
  k.ctx.settings.set(['providers', 'deepseek'], entry)
  k.model.models = ['deepseek-next']
  k.model.script('OK')
  expect(await k.client().call('models.discover', { id: 'deepseek', entry })).toEqual([{ id: 'deepseek-next' }])
  expect(await k.turn(await k.agent({ model: 'deepseek/deepseek-next' }), 'go')).toEqual({ kind: 'completed' })
})

test('discovery at a wrong path shows the final URL', async () => {
  const k = await startKernel()
  const entry = { api: 'openai-completions', baseURL: `${k.model.url}/docs` }
  await expect(k.client().call('models.discover', { id: 'g', entry })).rejects.toThrow(`${k.model.url}/docs/models`)
})

test('the doctor says whether the chosen model has a key, without a request', async () => {
  const k = await startKernel()
  async function finding() {
    const findings: Finding[] = []
    await k.ctx.serial('doctor/check', (each) => void findings.push(each))
    return findings.find(({ topic }) => topic === 'Model')
  }
  k.ctx.settings.set(['providers', 'scripted', 'credential'], 'BRIDLE_TEST_GATEWAY')
  expect(await finding()).toMatchObject({ status: 'error', detail: expect.stringContaining('BRIDLE_TEST_GATEWAY') })
  await k.ctx.credentials.set('BRIDLE_TEST_GATEWAY', KEY, 'memory')
  expect(await finding()).toMatchObject({ status: 'ok' })
  expect([...k.model.requests, ...k.model.listings]).toEqual([])
})

test('a context window is read as people type it', () => {
  const typed = ['128000', '128,000', '128 K', '１２８ｋ', '0.128m', '12.8 万']
  expect(typed.map(parseTokens)).toEqual(typed.map(() => 128_000))
  expect(['', 'big', '0', '128.000'].map(parseTokens)).toEqual([undefined, Number.NaN, Number.NaN, Number.NaN])
})

test('a custom provider never borrows the key of a built-in one', () => {
  expect(defaultKeyName({ id: 'gemini', entry: { api: 'openai-completions' } })).toBe('CUSTOM_GEMINI_API_KEY')
})
