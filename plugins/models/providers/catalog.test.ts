import { once } from 'node:events'
import { createServer } from 'node:http'
import { createServer as createHttp2Server } from 'node:http2'
import { text } from 'node:stream/consumers'
import { builtinProviders } from '@earendil-works/pi-ai/providers/all'
import { expect, onTestFinished, test, vi } from 'vitest'
import { startKernel } from '#test/kernel.ts'
import { CATALOG, CATALOG_SECRETS } from './catalog.ts'

const KEY = 'test-key-0123456789'

async function listen(server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return `http://127.0.0.1:${server.address().port}`
}

test('the table names every chat provider of pi-ai, and every secret that each reads', async () => {
  const providers = builtinProviders().filter((provider) => provider.getModels().length > 0)
  expect([...CATALOG.keys()].toSorted()).toEqual(providers.map(({ id }) => id).toSorted())

  for (const { id, auth } of providers) {
    const asked: string[] = []
    const ctx = { env: async (name: string) => void asked.push(name), fileExists: async () => false }
    await auth.apiKey?.resolve({ ctx, signal: new AbortController().signal })
    const secrets = asked.filter((name) => /_KEY|_TOKEN(?!_FILE)/.test(name))
    expect(CATALOG_SECRETS, `the secrets of ${id}`).toEqual(expect.arrayContaining(secrets))
    expect(secrets.length > 0 ? secrets : [undefined], `the key of ${id}`).toContain(CATALOG.get(id).credential)
  }
})

test.each([
  ['anthropic', 'anthropic-messages', 'x-api-key'],
  ['openai', 'openai-responses', 'authorization'],
  ['google', 'google-generative-ai', 'x-goog-api-key'],
  ['azure', 'openai-responses', 'api-key'],
  ['groq', 'openai-completions', 'authorization'],
])('%s needs only its key, and knows its prices', async (id, api, header) => {
  const k = await startKernel({ env: { [CATALOG.get(id).credential]: KEY } })
  k.ctx.settings.set(['providers', id], { baseURL: k.model.urls[api] })
  const model = builtinProviders()
    .find((provider) => provider.id === id)
    .getModels()
    .find((each) => each.api.endsWith(api) && each.cost.input > 0)
  const agent = await k.agent({ model: `${id}/${model.id}` })
  k.model.script('OK')

  expect(await k.turn(agent, 'go')).toEqual({ kind: 'completed' })
  expect(k.model.requests[0].headers[header]).toContain(KEY)
  expect(agent.session.events.find(({ type }) => type === 'assistant/message').data.usage.cost).toBeGreaterThan(0)
})

test('Bedrock signs its request with the AWS credentials of the environment', async () => {
  const env = { AWS_ACCESS_KEY_ID: 'AKIATEST', AWS_SECRET_ACCESS_KEY: KEY, AWS_EC2_METADATA_DISABLED: 'true' }
  for (const [name, value] of Object.entries({ ...env, AWS_PROFILE: undefined, AWS_BEARER_TOKEN_BEDROCK: undefined }))
    vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
  const signatures: string[] = []
  const baseURL = await listen(
    createHttp2Server((request, response) => {
      signatures.push(request.headers.authorization)
      response.writeHead(403, { 'x-amzn-errortype': 'AccessDeniedException' }).end('{"message":"No access"}')
    }),
  )
  const providers = { 'amazon-bedrock': { baseURL, options: { AWS_REGION: 'eu-west-3' } } }
  const k = await startKernel({ env, settings: { model: 'amazon-bedrock/some-model', providers } })

  expect(await k.turn(await k.agent(), 'go')).toMatchObject({ error: { code: 'AUTH' } })
  expect(signatures).toEqual([expect.stringMatching(/Credential=AKIATEST\/\d+\/eu-west-3\/bedrock/)])
})

test('Codex signs in by OAuth, refreshes its token once, and shows the window none of it', async () => {
  const claims = btoa(JSON.stringify({ 'https://api.openai.com/auth': { chatgpt_account_id: 'account' } }))
  const grants: string[] = []
  const authServer = await listen(
    createServer(async (request, response) => {
      const grant = new URLSearchParams(await text(request)).get('grant_type')
      const count = grant ? grants.push(grant) : 0
      const tokens = {
        access_token: `h.${claims}.token${count}`,
        refresh_token: 'refresh',
        expires_in: count > 1 ? 3600 : 1,
      }
      const device = {
        device_auth_id: 'd',
        user_code: 'ABCD-1234',
        interval: 0,
        authorization_code: 'c',
        code_verifier: 'v',
      }
      response.end(JSON.stringify(grant ? tokens : device))
    }),
  )
  const k = await startKernel()
  k.ctx.settings.set(['providers', 'openai-codex'], { baseURL: k.model.url })
  // The flow's addresses are fixed, so whatever it asks for goes to the local stand-in.
  const { fetch } = k.ctx.http
  vi.stubGlobal('fetch', (url, init) => fetch(authServer + new URL(url).pathname, init))
  onTestFinished(() => void vi.unstubAllGlobals())

  const client = k.client()
  const steps = client.watch('models.signIn', { id: 'openai-codex', store: 'memory' })
  await expect.poll(() => steps.at(-1)?.question?.choices).toHaveLength(2)
  await client.call('models.answer', { questionId: steps.at(-1).question.id, text: 'device_code' })
  await expect.poll(() => steps.at(-1)).toEqual({ done: true })
  expect(steps).toContainEqual(expect.objectContaining({ code: 'ABCD-1234' }))
  expect(JSON.stringify(steps)).not.toContain(claims)

  k.model.otherwise('OK')
  const turn = async () => k.turn(await k.agent({ model: 'openai-codex/some-model' }), 'go')
  expect(await Promise.all([turn(), turn()])).toEqual([{ kind: 'completed' }, { kind: 'completed' }])
  expect(grants).toEqual(['authorization_code', 'refresh_token'])
  expect(k.model.requests.map(({ headers }) => headers.authorization.slice(-6))).toEqual(['token2', 'token2'])
})
