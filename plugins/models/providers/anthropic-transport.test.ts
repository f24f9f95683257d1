// Anthropic's SDK, as pi-ai drives it, is the reference for what is sent.
import { builtinProviders } from '@earendil-works/pi-ai/providers/all'
import { expect, test } from 'vitest'
import { openAccess } from './access.ts'
import { streamMessages } from './anthropic-transport.ts'
import { loadProvider } from './provider.ts'

const options = { CLOUDFLARE_ACCOUNT_ID: 'account', CLOUDFLARE_GATEWAY_ID: 'gateway' }
const speaksIt = ({ api }) => api === 'anthropic-messages'
const context = {
  systemPrompt: 'Be brief.',
  tools: [{ name: 'read', description: 'Reads.', parameters: { type: 'object', properties: {} } }],
  messages: [{ role: 'user', content: '你好', timestamp: 0 }],
}

/** What Bridle would send, and what the SDK would. */
async function requestsFor(provider, model, { key, env = {}, reasoning }) {
  const services = { host: { env, version: '1' }, credentials: { get: async () => undefined } }
  const access = await openAccess(services, provider, { key })
  const caught = []
  const keep = (by) => (url, init) => {
    // The SDK describes itself and its runtime.
    const headers = [...new Headers(init.headers)].filter(([name]) => !/^x-stainless|browser-access$/.test(name))
    caught.push({ by, request: { url: String(url), headers, body: JSON.parse(init.body) } })
    throw new Error('Not sent.')
  }
  const common = { reasoning, sessionId: 's', env: options }
  const bySdk = { ...common, headers: access.headers, fetch: keep('sdk'), maxRetries: 0, disableContinuation: true }
  const throughSdk = () => access.client.streamSimple({ ...model, contextWindow: Infinity }, context, bySdk)
  await streamMessages(model, context, { ...common, access, exchange: { post: keep('bridle') } }, throughSdk).result()
  await throughSdk().result()
  return caught
}

test.each(builtinProviders().flatMap((provider) => (provider.getModels().some(speaksIt) ? provider.id : [])))(
  'every model of %s gets the request that the SDK would send',
  async (id) => {
    const provider = await loadProvider({ id, entry: { options } })
    const models = provider.models().filter(speaksIt)
    const kinds = new Map(models.map((each) => [JSON.stringify([each.compat, each.baseUrl, each.headers]), each]))
    for (const model of kinds.values())
      for (const reasoning of [undefined, 'high']) {
        const [ours, theirs] = await requestsFor(provider, model, { key: 'test-key', reasoning })
        expect(ours, `${model.id} at ${reasoning}`).toEqual({ by: 'bridle', request: theirs.request })
      }
  },
)

const relay = { api: 'anthropic-messages', baseURL: 'https://relay.test/v1/' }

test.each([
  ['a relay with a key', 'mine', relay, { key: 'test-key' }, 'bridle'],
  ['a relay with none', 'mine', relay, {}, 'bridle'],
  ['headers of the user’s', 'mine', { ...relay, headers: { 'Anthropic-Beta': 'a, b', 'X-Team': 'x' } }, {}, 'bridle'],
  ['a bearer token', 'anthropic', {}, { env: { ANTHROPIC_AUTH_TOKEN: 'test-token' } }, 'bridle'],
  ['a subscription’s token', 'anthropic', {}, { key: 'sk-ant-oat-test' }, 'sdk'],
])('%s is sent as the SDK would send it', async (_, id, entry, secrets, by) => {
  const provider = await loadProvider({ id, entry })
  const [ours, theirs] = await requestsFor(provider, provider.model('claude-next'), secrets)
  expect(ours).toEqual({ by, request: theirs.request })
})
