import { BridleError, codeOf, type FailureCode, type LlmFailure, type LocalServer, messageOf, widenAdvice } from '#sdk'
import { credentialOf } from './entry.ts'
import type { Exchange } from './exchange.ts'
import { parseObject } from './history.ts'
import type { Provider } from './provider.ts'

const MAX_DETAIL_CHARS = 400

export interface Evidence {
  provider: Provider
  exchange: Exchange
  secrets: Iterable<string>
  /** The client's own account of the failure. */
  reported: string
  /** The provider's word for why the answer stopped. */
  stopReason?: string
  overflowed?: boolean
  sentImages?: boolean
  server?: LocalServer
}

const NO_CREDIT = /insufficient[_ ](quota|balance|credit|funds)|credit balance|usage limit|arrearage|余额不足|欠费/i
const REFUSAL =
  /content[_ -]?(filter|policy|management|exists risk)|refus(al|ed to)|prompt blocked|data_?inspection|moderation|guardrail|stopped with: (safety|sensitive|recitation|blocklist|prohibited|spii)|敏感/i
const BAD_KEY =
  /api[_ -]?key.{0,20}(invalid|not valid|expired)|(invalid|incorrect).{0,10}(api[_ -]?key|token\b)|unauthori[sz]ed|authentication|OAuth refresh failed|could not load .*credentials|令牌|鉴权/i
const THROTTLED = /rate[_ ]?limit|too many requests|throttl/i
const ABOUT_IMAGES = /image|\bvision\b|multi-?modal|media[_ ]type|mime[_ ]?type|图片|图像/i
const UNREACHABLE = /ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|fetch failed/
const UNFINISHED = /stream ended|ended (before|without)|terminated|other side closed|incomplete JSON|unfinished/i
const KEY_SHAPED = /\bsk-[\w*.-]{8,}\w|\beyJ[\w.-]{20,}|(?<=_token":\s?")[^"]+/g
const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/
const BAD_CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|ERR_SSL|ERR_TLS/

/** Works out what kind of failure this was, and words it with its remedy. */
export async function explainFailure(evidence: Evidence): Promise<LlmFailure> {
  const { exchange, secrets, reported } = evidence
  const body = await exchange.body()
  const isPage = exchange.contentType.includes('text/html') || /^\s*<(!doctype|html)/i.test(body)
  const json = parseObject(body)
  const said = exchange.error
    ? messageOf(rootCause(exchange.error))
    : (messageIn(json ?? parseObject(reported)) ?? reported)
  const words = isPage ? '' : `${said} ${json ? body.slice(0, 4000) : ''} ${evidence.stopReason ?? ''}`
  const code = classify(evidence, words, { isPage, json })
  const detail = isPage ? 'a web page came back, not a model’s answer' : scrub(said, secrets).replace(/\s+/g, ' ')
  const status = exchange.status && exchange.status >= 300 ? `HTTP ${exchange.status}: ` : ''
  const [what, remedy] = wording(code, evidence, status + detail.slice(0, MAX_DETAIL_CHARS).trim())
  return {
    code,
    message: scrub(`${what} ${remedy}`, secrets),
    cause: scrub(what, secrets),
    status: exchange.status,
    providerRetryAfterMs: retryAfter(exchange.headers) ?? waitNamedIn(`${body} ${reported}`),
  }
}

/** For the provider's form, which is where the usual remedy for a refused key sends the user. */
export function errorInForm({ code, message, cause }: LlmFailure): BridleError {
  return new BridleError(code, code === 'AUTH' && cause ? `${cause} Check the key, and try again.` : message)
}

function classify(
  { exchange, overflowed, sentImages }: Evidence,
  words: string,
  body: { isPage: boolean; json?: object },
): FailureCode {
  const { error, status } = exchange
  if (error) {
    const cause = codeOf(rootCause(error)) ?? ''
    return cause === 'BAD_PROXY' || BAD_CERTIFICATE.test(cause) ? 'BAD_ENDPOINT' : 'NETWORK'
  }
  if (status === 402 || NO_CREDIT.test(words)) return 'QUOTA'
  if (status === 401) return 'AUTH'
  if (status === 429) return 'RATE_LIMIT'
  // Local servers answer 500 to an image. A busy one may only have "vision" in its model's name.
  const blamesImages = !overflowed && (status ?? 0) <= 500 && ABOUT_IMAGES.test(words) && !THROTTLED.test(words)
  if (sentImages && (status === 413 || blamesImages)) return 'IMAGE_REJECTED'
  if (overflowed || status === 413) return 'CONTEXT_WINDOW_EXCEEDED'
  if (REFUSAL.test(words)) return 'REFUSED'
  if (status === 408 || status === 504) return 'TIMEOUT'
  if (status && status >= 500) return 'SERVER'
  if (body.isPage) return 'BAD_ENDPOINT'
  if (!status && UNREACHABLE.test(words)) return 'NETWORK'
  if (status === 403 || BAD_KEY.test(words)) return 'AUTH'
  if (THROTTLED.test(words)) return 'RATE_LIMIT'
  if (status === 404 && /\bmodel\b|model_not_found|模型/i.test(words)) return 'BAD_REQUEST'
  if (status === 404 || status === 405) return 'BAD_ENDPOINT'
  if (!status) return 'UNKNOWN'
  if (status >= 300) return 'BAD_REQUEST'
  // The status was a success, so the fault is in the body.
  if (body.json && !messageIn(body.json)) return 'BAD_ENDPOINT'
  return UNFINISHED.test(words) ? 'INCOMPLETE' : 'SERVER'
}

function wording(
  code: FailureCode,
  { provider, exchange, secrets, server }: Evidence,
  said: string,
): [what: string, remedy: string] {
  const { name } = provider
  const url = exchange.url?.split('?')[0] ?? 'its endpoint'
  const key = credentialOf(provider)
  switch (code) {
    case 'AUTH':
      if (sendsNoKey(provider, secrets))
        return [
          `${name} wants a key, and none is set (${said}).`,
          `Add one in Settings under Models, or name its variable in providers.${provider.id}.credential.`,
        ]
      return [
        `${name} did not accept the credentials (${said}).`,
        key
          ? `Check the key, whose name is ${key}, in Settings under Models. Make sure that it may use this model.`
          : 'Add a key or sign in again, in Settings under Models.',
      ]
    case 'QUOTA':
      return [`The ${name} account is out of balance or quota (${said}).`, 'Top it up, or choose another model.']
    case 'RATE_LIMIT':
      return [`${name} is limiting requests (${said}).`, 'That usually passes within a minute.']
    case 'CONTEXT_WINDOW_EXCEEDED':
      return [`The request is too long for this model (${said}).`, widenAdvice(server)]
    case 'IMAGE_REJECTED':
      return [`${name} did not accept an image (${said}).`, 'Send a smaller one, or choose a model that reads images.']
    case 'REFUSED':
      return [`${name} refused the content (${said}).`, 'Reword the request, or start a new session without it.']
    case 'TIMEOUT':
      return [`${name} took too long (${said}).`, 'Try again.']
    case 'SERVER':
      return [`${name} failed to answer (${said}).`, 'Try again in a moment.']
    case 'INCOMPLETE':
      return [`The answer from ${name} broke off (${said}).`, 'Nothing in it was run. Try again.']
    case 'NETWORK':
      return [
        `${name} could not be reached at ${url} (${said}).`,
        'Check that the server is up, and your network and proxy.',
      ]
    case 'BAD_ENDPOINT':
      if (UNTRUSTED.test(codeOf(rootCause(exchange.error)) ?? ''))
        return [
          `The certificate of ${url} is not trusted (${said}).`,
          'Add the authority that signed it to the system’s certificate store, then start Bridle again.',
        ]
      return [
        `${url} does not answer as a model API (${said}).`,
        `Check the base URL and protocol of "${provider.id}", and any proxy.`,
      ]
    case 'BAD_REQUEST':
      return [`${name} rejected the request to ${url} (${said}).`, 'Check the model’s id and settings.']
    default:
      return [`The request to ${name} failed (${said}).`, `Check the settings of "${provider.id}".`]
  }
}

/** A catalog provider is not asked without credentials, and some of those, such as a cloud's, are no secret of ours. */
function sendsNoKey({ entry }: Provider, secrets: Iterable<string>): boolean {
  const hasKeyHeader = Object.keys(entry.headers ?? {}).some((name) => /auth|key|token/i.test(name))
  return Boolean(entry.api) && [...secrets].length === 0 && !hasKeyHeader
}

function rootCause(error: unknown): unknown {
  const cause = error instanceof AggregateError ? error.errors[0] : (error as Error | undefined)?.cause
  return cause ? rootCause(cause) : error
}

/** The sentence in an error body, wherever the provider nests it. */
function messageIn(value: unknown): string | undefined {
  if (typeof value === 'string') return value || undefined
  if (!value || typeof value !== 'object') return undefined
  const { error, message, msg, detail } = value as Record<string, unknown>
  return messageIn(error) ?? messageIn(message) ?? messageIn(msg) ?? messageIn(detail)
}

function retryAfter(headers: Exchange['headers']): number | undefined {
  const header = headers['retry-after'] ?? ''
  const delays = [
    Number.parseFloat(headers['retry-after-ms'] ?? ''),
    /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now(),
  ]
  const delay = delays.find(Number.isFinite)
  return delay === undefined ? undefined : Math.max(0, Math.ceil(delay))
}

const UNIT_MS = { h: 3_600_000, m: 60_000, s: 1000 }

/** Google's `"retryDelay": "34s"`, or a sentence such as "Please try again in 1m2.5s". */
function waitNamedIn(text: string): number | undefined {
  const [, span] =
    /retry_?delay\W+([\d.]+s)/i.exec(text) ??
    /(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|h|m|s)[a-z]* ?)+)/i.exec(text) ??
    []
  if (!span) return undefined
  const parts = [...span.toLowerCase().matchAll(/([\d.]+) ?(ms|milli|h|m|s)/g)].map(
    ([, count, unit]) => Number(count) * (UNIT_MS[unit as keyof typeof UNIT_MS] ?? 1),
  )
  return Math.ceil(parts.reduce((sum, part) => sum + part, 0)) || undefined
}

/** Servers like to quote the key that they reject. */
export function scrub(text: string, secrets: Iterable<string>): string {
  // A placeholder such as "x" is no secret, and hiding it would garble the message.
  const real = [...secrets].filter((secret) => secret.length >= 6)
  return real.reduce((rest, secret) => rest.replaceAll(secret, '[key]'), text).replace(KEY_SHAPED, '[key]')
}
