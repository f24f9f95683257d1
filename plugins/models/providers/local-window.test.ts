// The scripted server stands in for each local server, with the fields that its documentation gives.
import { expect, onTestFinished, test, vi } from 'vitest'
import { estimateText } from '#sdk/shared'
import { logged, startKernel } from '#test/kernel.ts'
import { calling, TOO_LONG } from '#test/script.ts'

const ollama = (context_length) => ({ '/api/ps': { models: [{ name: 'm:latest', context_length }] } })
const instances = [{ id: 'm', config: { context_length: 12_000 } }]

async function start({ id = 'local', contextWindow, files } = {}) {
  const k = await startKernel({ files })
  k.ctx.presets.register({ id: 'reader', description: '', tools: ['read'] })
  k.ctx.settings.set(['providers', id], {
    api: 'openai-completions',
    baseURL: k.model.url,
    models: [{ id: 'm', contextWindow }],
  })
  return { k, agent: await k.agent({ model: `${id}/m`, preset: 'reader' }) }
}

test.each([
  ['ollama', ollama(12_000), 'OLLAMA_CONTEXT_LENGTH'],
  [
    'lmstudio',
    { '/api/v1/models': { models: [{ key: 'm', max_context_length: 262_144, loaded_instances: instances }] } },
    'LM Studio',
  ],
  ['llamacpp', { '/props': { default_generation_settings: { n_ctx: 12_000 } } }, '--ctx-size'],
  [
    'vllm',
    {
      '/v1/models': {
        data: [
          { id: 'other', max_model_len: 99 },
          { id: 'm', max_model_len: 12_000 },
        ],
      },
    },
    '--max-model-len',
  ],
])('%s is asked for its window, and the user is told once how to raise it', async (server, pages, advice) => {
  const { k, agent } = await start()
  k.model.pages = pages
  k.model.script('One.', 'Two.')
  await k.turn(agent, 'one')
  await k.turn(agent, 'two')

  expect(logged(agent, 'model/small-window')).toEqual([{ model: 'm', contextWindow: 12_000, server }])
  expect(await k.turn(agent, '长'.repeat(13_000))).toMatchObject({
    code: 'CONTEXT_FULL',
    reason: expect.stringContaining(advice),
  })
  expect(k.model.requests).toHaveLength(2)
})

test('a model that is not loaded is loaded for a request, and not for a look at the session', async () => {
  const { k, agent } = await start()
  k.model.pages = { '/api/ps': { models: [] } }
  expect(await k.ctx.llm.describe('local', 'm')).toMatchObject({ contextWindow: 128_000 })
  expect(k.model.requests).toEqual([])

  k.model.script(() => ((k.model.pages = ollama(4096)), 'H'))
  expect(await k.turn(agent, '长'.repeat(5000))).toMatchObject({ reason: expect.stringContaining('holds 4096') })
  expect(k.model.requests.map(({ body }) => body.max_tokens)).toEqual([1])
})

test('a window that is raised is noticed, and the waiting message goes', async () => {
  const { k, agent } = await start()
  k.model.pages = ollama(4096)
  expect(await k.turn(agent, '长'.repeat(5000))).toMatchObject({ code: 'CONTEXT_FULL' })
  k.model.pages = ollama(64_000)
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 10_000 })
  onTestFinished(() => void vi.useRealTimers())
  k.model.script('OK')
  agent.resume()
  await agent.whenIdle()

  expect(logged(agent, 'turn/end').at(-1).reason).toEqual({ kind: 'completed' })
})

test.each([
  [128_000, 4096],
  [2000, 2000],
])('with %i tokens in the settings and 4096 in Ollama, the window is %i', async (contextWindow, used) => {
  const { k } = await start({ id: 'ollama', contextWindow })
  k.model.pages = ollama(4096)
  expect(await k.ctx.llm.describe('ollama', 'm')).toMatchObject({ contextWindow: used })
})

test('a table of figures is trimmed before a server that would cut it silently sees it', async () => {
  const table = '1234567,7654321,1357913,2468024\n'.repeat(200)
  const { k, agent } = await start({ files: { 'a.csv': table } })
  k.model.pages = ollama(6000)
  k.model.script(calling('read', { file_path: 'a.csv' }), 'Done.')

  expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
  expect(estimateText(table)).toBeLessThan(2000)
  expect(k.model.requests.at(-1).raw.match(/\d/g).length).toBeLessThan(4000)
})

test('a server’s own refusal says how to raise its window', async () => {
  const { k, agent } = await start()
  k.model.pages = { '/props': { default_generation_settings: { n_ctx: 32_000 } } }
  k.model.otherwise(TOO_LONG)
  expect(await k.turn(agent, 'go')).toMatchObject({ error: { message: expect.stringContaining('--ctx-size') } })
})

test('a server that tells nothing is not asked at every step', async () => {
  const { k, agent } = await start()
  k.model.otherwise('OK')
  await k.turn(agent, 'one')
  const asked = k.model.listings.length
  await k.turn(agent, 'two')

  expect(asked).toBeGreaterThan(0)
  expect(k.model.listings).toHaveLength(asked)
  expect(logged(agent, 'model/small-window')).toEqual([])
})
