import { expect, test } from 'vitest'
import { logged, startKernel } from '#test/kernel.ts'
import { type RawReply, startScriptedModel } from '#test/scripted-model.ts'
import { normalizeBaseUrl } from './base-url.ts'

const KEY = 'k3y-for-tests-0123456789'
const error = (status: number, message: string, code?: string): RawReply => ({
  status,
  body: { error: { message, code } },
})
const page = (status: number): RawReply => ({
  status,
  headers: { 'content-type': 'text/html' },
  body: '<!doctype html><h1>Welcome</h1>',
})
const events = (body: RawReply['body']): RawReply => ({
  status: 200,
  headers: { 'content-type': 'text/event-stream' },
  body,
})

async function start() {
  const k = await startKernel({ env: { TEST_KEY: KEY }, patch: [{ id: 'retry', disabled: true }] })
  k.ctx.settings.set(['providers', 'scripted', 'credential'], 'TEST_KEY')
  async function failure(model?: string) {
    const agent = await k.agent({ model })
    expect(await k.turn(agent, 'go')).toMatchObject({ kind: 'error' })
    return logged(agent, 'request/error')[0].failure
  }
  return { k, failure }
}

test.each<[string, RawReply, string, RegExp]>([
  ['a wrong key', error(401, `Incorrect API key provided: ${KEY}`), 'AUTH', /provided: \[key\].*TEST_KEY/],
  ['a wrong key, as a 400', error(400, 'API key not valid.'), 'AUTH', /TEST_KEY/],
  ['an empty balance', error(402, 'Insufficient Balance'), 'QUOTA', /Top it up/],
  ['an empty balance, as a 429', error(429, 'Check your plan', 'insufficient_quota'), 'QUOTA', /Check your plan/],
  ['refused content', error(400, 'Content Exists Risk'), 'REFUSED', /Reword/],
  ['a filtered answer', events('data: {"choices":[{"finish_reason":"content_filter"}]}\n\n'), 'REFUSED', /refused/],
  [
    'an overlong prompt',
    error(400, "This model's maximum context length is 8192 tokens"),
    'CONTEXT_WINDOW_EXCEEDED',
    /8192/,
  ],
  ['an unknown model', error(404, 'The model `x` does not exist'), 'BAD_REQUEST', /does not exist/],
  ['an overloaded server', error(503, '服务繁忙'), 'SERVER', /HTTP 503: 服务繁忙/],
  ['a gateway’s error page', page(502), 'SERVER', /HTTP 502/],
  ['a web page', page(200), 'BAD_ENDPOINT', /^http:\S+\/v1\/chat\/completions .*web page/],
  ['a wrong path', { status: 404, body: 'Not Found' }, 'BAD_ENDPOINT', /^http:\S+\/v1\/chat\/completions/],
  ['an error with status 200', error(200, 'upstream failed'), 'SERVER', /upstream failed/],
  ['a wrong key with status 200', { status: 200, body: { code: 1001, msg: '令牌已过期' } }, 'AUTH', /令牌已过期/],
  [
    'an error inside the stream',
    events('data: {"error":{"message":"Rate limit hit"}}\n\n'),
    'RATE_LIMIT',
    /Rate limit hit/,
  ],
  ['an empty stream', events(''), 'INCOMPLETE', /broke off/],
])('%s is classified and explained', async (_, reply, code, message) => {
  const { k, failure } = await start()
  k.model.script(reply)
  const found = await failure()
  expect(found).toMatchObject({ code, message: expect.stringMatching(message) })
  expect(found.message).not.toContain(KEY)
})

test('Retry-After may be a date', async () => {
  const { k, failure } = await start()
  k.model.script({ status: 429, headers: { 'retry-after': new Date(Date.now() + 3_600_000).toUTCString() } })
  expect((await failure()).providerRetryAfterMs / 60_000).toBeCloseTo(60, 0)
})

test.each([
  [[{ error: { message: 'Quota exceeded', details: [{ retryDelay: '34s' }] } }], 34_000],
  [{ error: { message: JSON.stringify({ error: { details: [{ retryDelay: '7.5s' }] } }) } }, 7500],
  [{ error: { message: 'Rate limit reached. Please try again in 1m2.5s. Visit our site' } }, 62_500],
  [{ error: { message: 'Please try again in 250ms.' } }, 250],
  [{ error: { message: 'Please retry after 6 seconds.' } }, 6000],
  [{ error: { message: 'Please try again in a moment.' } }, undefined],
])('the wait in the body %j is %s ms', async (body, wait) => {
  const { k, failure } = await start()
  k.model.script({ status: 429, body })
  expect((await failure()).providerRetryAfterMs).toBe(wait)
})

test('a server that is down is named by its URL', async () => {
  const { k, failure } = await start()
  const gone = await startScriptedModel()
  await gone.close()
  k.ctx.settings.set(['providers', 'scripted', 'baseURL'], gone.url)
  const { code, message } = await failure()
  expect(code).toBe('NETWORK')
  expect(message).toContain(`${gone.url}/chat/completions (connect ECONNREFUSED`)
})

test('a server that wants a key is not said to have refused one that was never sent', async () => {
  const { k, failure } = await start()
  k.ctx.settings.set(['providers', 'scripted', 'credential'], undefined)
  k.model.script(error(401, 'Unauthorized'), error(401, 'Unauthorized'))
  expect((await failure()).message).toMatch(/wants a key, and none is set.*Settings.*providers\.scripted\.credential/)
  k.ctx.settings.set(['providers', 'scripted', 'headers'], { 'X-Api-Key': '${TEST_KEY}' })
  expect((await failure()).message).toContain('did not accept the credentials')
})

test('a missing key or model is explained before anything is sent', async () => {
  const { k, failure } = await start()
  expect((await failure('scripted/modle')).message).toContain('no model "modle". Choose one of model')
  k.ctx.settings.set(['providers', 'scripted', 'credential'], 'BRIDLE_TEST_UNSET')
  expect(await failure()).toMatchObject({ code: 'AUTH', message: expect.stringContaining('BRIDLE_TEST_UNSET') })
  expect(k.model.requests).toEqual([])
})

test.each([
  ['openai-completions', 'https://h.test/api/paas/v4', 'https://h.test/api/paas/v4'],
  ['openai-completions', 'https://h.test/v1//', 'https://h.test/v1'],
  ['openai-completions', 'https://h.test/v1/chat/completions/', 'https://h.test/v1'],
  ['openai-completions', 'https://h.test/chat/completions', 'https://h.test'],
  ['openai-completions', 'http://h.test:8000/', 'http://h.test:8000/v1'],
  ['openai-responses', 'https://h.test/v1/responses', 'https://h.test/v1'],
  ['anthropic-messages', 'https://h.test/anthropic/v1/messages', 'https://h.test/anthropic'],
  ['anthropic-messages', 'https://h.test/v1/', 'https://h.test'],
  ['google-generative-ai', 'https://h.test', 'https://h.test/v1beta'],
  ['google-generative-ai', 'https://h.test/v1beta/models/g:generateContent', 'https://h.test/v1beta'],
])('%s takes the base URL %s', (api, typed, used) => {
  expect(normalizeBaseUrl(typed, api)).toBe(used)
})
