// pi-ai words the requests of Anthropic's protocol and reads the answers. This carries them in place of Anthropic's SDK,
// whose headers and web streams are a third of a step's time.
import type * as Pi from '@earendil-works/pi-ai'
import { type AnthropicMessagesSettings, anthropicMessagesStreams } from '@earendil-works/pi-ai/api/anthropic-messages'
import { lazyStream } from '@earendil-works/pi-ai/api/lazy'
import { normalizeContext } from '@earendil-works/pi-ai/utils/transcript'
import { endpointOf, type OwnRequest } from './endpoint.ts'
import type { PiModel } from './provider.ts'

const KEY_HEADERS = ['x-api-key', 'authorization', 'cf-aig-authorization']
const SUBSCRIPTION_TOKEN = 'sk-ant-oat'

type Events = AsyncIterable<Pi.AssistantMessageEvent>

/** Ends with `done` or `error`. Only the SDK can sign in with a subscription's token or a workload's identity. */
export function streamMessages(
  model: PiModel,
  context: Pi.Context,
  request: OwnRequest,
  throughSdk: () => Events,
): Events {
  return lazyStream(model, async () => (await send(model, context, request)) ?? throughSdk())
}

async function send(model: PiModel, context: Pi.Context, request: OwnRequest): Promise<Events | undefined> {
  const { exchange, signal, reasoning, temperature, maxTokens, sessionId } = request
  const { target, apiKey, env, headersWith } = await endpointOf(model, context, request)
  const headers = headersWith({
    'anthropic-version': '2023-06-01',
    ...(apiKey &&
      (model.provider === 'github-copilot' ? { authorization: `Bearer ${apiKey}` } : { 'x-api-key': apiKey })),
    ...(sessionId && affinityHeader(target, sessionId)),
  })
  if (apiKey ? apiKey.includes(SUBSCRIPTION_TOKEN) : !KEY_HEADERS.some((name) => name in headers)) return undefined

  function create({ betas, ...body }: { betas?: string[] }): { asResponse(): object } {
    const pieces = exchange.post(`${target.baseUrl.replace(/\/$/, '')}/v1/messages?beta=true`, {
      body: JSON.stringify(body),
      headers: { ...headers, ...(betas && { 'anthropic-beta': betas.join(',') }) },
      signal,
    })
    return { asResponse: () => ({ body: { getReader: () => readerOf(pieces) } }) }
  }

  // The type leaves out `client`, but any option of pi-ai's `stream` is passed on.
  const settings = { client: { beta: { messages: { create } } } } as AnthropicMessagesSettings
  // With no window, pi-ai does not count the prompt again. The log is the whole conversation, so no server's memory is used.
  return anthropicMessagesStreams(settings).streamSimple({ ...target, contextWindow: 0 }, normalizeContext(context), {
    signal,
    reasoning,
    temperature,
    maxTokens,
    sessionId,
    apiKey,
    env,
    headers,
    maxRetries: 0,
    disableContinuation: true,
  })
}

function readerOf(
  pieces: AsyncGenerator<string>,
): Pick<ReadableStreamDefaultReader<Uint8Array>, 'read' | 'releaseLock'> {
  return {
    async read() {
      const { done, value } = await pieces.next()
      return done ? { done, value: undefined } : { done: false, value: Buffer.from(value) }
    },
    releaseLock: () => void pieces.return(undefined),
  }
}

/** It keeps a session on the machine that has its prompt cached. */
function affinityHeader({ provider, baseUrl, compat }: PiModel, sessionId: string): Record<string, string> {
  const isOpenRouter = provider === 'openrouter' || baseUrl.includes('openrouter.ai')
  const { sendSessionAffinityHeaders: isWanted = isOpenRouter } = (compat ?? {}) as Pi.AnthropicMessagesCompat
  return isWanted ? { [isOpenRouter ? 'x-session-id' : 'x-session-affinity']: sessionId } : {}
}
