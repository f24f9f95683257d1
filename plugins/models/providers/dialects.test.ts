// pi-ai's own client is the reference for the dialects of its catalog. The product does not use it.
import { builtinProviders } from '@earendil-works/pi-ai/providers/all'
import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { openAccess } from './access.ts'
import { streamChat } from './chat-client.ts'
import { NO_USAGE } from './history.ts'
import { loadProvider } from './provider.ts'

const env = {
  CLOUDFLARE_ACCOUNT_ID: 'account',
  CLOUDFLARE_GATEWAY_ID: 'gateway',
  AZURE_OPENAI_BASE_URL: 'https://resource.openai.azure.com',
}
const services = { host: { env: {}, version: '1' }, credentials: {} }
const isChat = ({ api }) => api === 'openai-completions'
const chatProviders = builtinProviders().filter((provider) => provider.getModels().some(isChat))

function conversation({ api, provider, id }) {
  const content = [
    { type: 'thinking', thinking: 'Look.', thinkingSignature: 'reasoning' },
    { type: 'text', text: 'Reading.' },
    { type: 'toolCall', id: 'c', name: 'read', arguments: {} },
  ]
  return {
    systemPrompt: 'Be brief.',
    tools: [{ name: 'read', description: 'Reads.', parameters: { type: 'object', properties: {} } }],
    messages: [
      { role: 'user', content: 'go', timestamp: 0 },
      { role: 'assistant', content, api, provider, model: id, usage: NO_USAGE, stopReason: 'stop', timestamp: 0 },
      { role: 'toolResult', toolCallId: 'c', toolName: 'read', content: [{ type: 'text', text: '42' }], timestamp: 0 },
    ],
  }
}

function comparable(url, headers, body) {
  const own = [...new Headers(headers)].filter(([name]) => !name.startsWith('x-stainless'))
  // `strict: false` is the protocol's default.
  return { url, headers: own, body: JSON.parse(body.replaceAll(',"strict":false', '')) }
}

/** The request of each client, caught before it is sent. */
async function requestsFor(access, model, reasoning) {
  const options = { reasoning, sessionId: 's', env: { ...env, AZURE_OPENAI_DEPLOYMENT_NAME_MAP: `${model.id}=mine` } }
  const caught = []
  const keep = (url, { headers, body }) => {
    caught.push(comparable(String(url), headers, body))
    throw new Error('Not sent.')
  }
  await streamChat(model, conversation(model), { ...options, access, exchange: { post: keep } }).next()
  await access.client.streamSimple(model, conversation(model), { ...options, fetch: keep, maxRetries: 0 }).result()
  return caught
}

test.each(chatProviders.map(({ id }) => id))('every model of %s is asked as pi-ai asks it', async (id) => {
  const provider = await loadProvider({ id, entry: { options: env } })
  const access = await openAccess(services, provider, { key: 'test-key' })
  const models = provider.models().filter(isChat)
  const kinds = new Map(
    models.map((model) => [
      JSON.stringify([model.compat, model.thinkingLevelMap, model.reasoning, model.headers]),
      model,
    ]),
  )
  for (const model of kinds.values())
    for (const reasoning of [undefined, 'low', 'medium', 'high', 'max']) {
      const [ours, theirs] = await requestsFor(access, { ...model, contextWindow: Infinity }, reasoning)
      expect(theirs.body.messages).toHaveLength(4)
      expect(ours, `${model.id} at ${reasoning}`).toEqual(theirs)
    }
})

test.each([
  ['https://openrouter.ai/api/v1', { reasoning: { effort: 'high' } }],
  ['https://open.bigmodel.cn/api/paas/v4', { thinking: { type: 'enabled', clear_thinking: false } }],
  ['https://api.deepseek.com', { thinking: { type: 'enabled' }, reasoning_effort: 'high' }],
  ['https://api.openai.com/v1', { max_completion_tokens: 100, prompt_cache_key: 's' }],
  ['https://gateway.test/v1', { max_tokens: 100, reasoning_effort: 'high' }],
])('a custom provider at %s has the dialect of that address', async (baseURL, fields) => {
  const models = [{ id: 'm', reasoning: true, maxTokens: 100 }]
  const provider = await loadProvider({ id: 'mine', entry: { api: 'openai-completions', baseURL, models } })
  const [ours] = await requestsFor(
    await openAccess(services, provider, { key: 'test-key' }),
    provider.model('m'),
    'high',
  )
  expect(ours.body).toMatchObject(fields)
})

test('a custom provider with the id of a built-in one keeps its own address and the plain dialect', async () => {
  const entry = { api: 'openai-completions', baseURL: 'https://gateway.test/v1', models: [{ id: 'm', maxTokens: 100 }] }
  const provider = await loadProvider({ id: 'azure', entry })
  const [ours] = await requestsFor(await openAccess(services, provider, { key: 'test-key' }), provider.model('m'))
  expect(ours).toMatchObject({ url: 'https://gateway.test/v1/chat/completions', body: { model: 'm', max_tokens: 100 } })
})

test('a Claude that is newer than OpenRouter’s catalog has its prompt cached too', async () => {
  const provider = await loadProvider({ id: 'openrouter', entry: {} })
  const access = await openAccess(services, provider, { key: 'test-key' })
  const [ours, theirs] = await requestsFor(access, provider.model('anthropic/claude-next'))
  expect(ours.body.messages).toEqual(theirs.body.messages)
  expect(ours.body.messages[0].content).toMatchObject([{ cache_control: { type: 'ephemeral' } }])
})

test('OpenRouter’s own figure is the cost', async () => {
  const k = await startKernel({ env: { OPENROUTER_API_KEY: 'test-key' } })
  k.ctx.settings.set(['providers', 'openrouter'], { baseURL: k.model.url })
  const usage = { prompt_tokens: 5, completion_tokens: 1, cost: 0.25, is_byok: false }
  const chunk = { choices: [{ delta: { content: 'OK' }, finish_reason: 'stop' }], usage }
  k.model.script({ status: 200, body: `data: ${JSON.stringify(chunk)}\n\n` })
  const agent = await k.agent({ model: 'openrouter/some/model' })
  await k.turn(agent, 'go')

  expect(logged(agent, 'assistant/message')[0].usage.cost).toBe(0.25)
})
