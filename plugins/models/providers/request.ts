import type { AssistantMessage, AssistantMessageEvent, SimpleStreamOptions } from '@earendil-works/pi-ai'
import { isContextOverflow } from '@earendil-works/pi-ai/utils/overflow'
import { BridleError, type GenerateOptions, type LlmFailure, type StreamChunk } from '#sdk'
import { openAccess, type Services, type TypedSecrets } from './access.ts'
import { withAllowance } from './allowance.ts'
import { Answer } from './answer.ts'
import { streamChat } from './chat-client.ts'
import type { ProviderRef } from './entry.ts'
import { Exchange } from './exchange.ts'
import { explainFailure } from './failure.ts'
import { forGrammar } from './grammar-schema.ts'
import { toHistory } from './history.ts'
import { localWindow } from './local-window.ts'
import { Patience, type WaitLimits } from './patience.ts'
import { loadProvider, type PiModel, type Provider } from './provider.ts'

export interface Destination extends ProviderRef, TypedSecrets, WaitLimits {
  /** The size of the prompt, by what the provider counted of it before. */
  countPrompt?: () => Promise<number> | undefined
}

/** One request to a model. */
export async function* request(
  services: Services,
  destination: Destination,
  options: GenerateOptions,
): AsyncGenerator<StreamChunk> {
  try {
    yield* send(services, destination, options)
  } catch (error) {
    if (!(error instanceof BridleError)) throw error
    const code = error.code === 'AUTH' || error.code === 'NO_ADAPTER' ? error.code : 'BAD_REQUEST'
    yield failed({ code, message: error.message })
  }
}

async function* send(
  services: Services,
  destination: Destination,
  options: GenerateOptions,
): AsyncGenerator<StreamChunk> {
  const provider = await loadProvider(destination)
  const { model: described, reasoning } = withEffort(provider, options)
  const access = await openAccess(services, provider, destination)
  const { client, headers, secrets } = access
  const local = await localWindow(services, provider, described, { typed: destination, signal: options.signal })
  const contextWindow = local?.contextWindow ?? described.contextWindow
  const { model, maxTokens } = await withAllowance({ ...described, contextWindow }, options, destination.countPrompt)
  const exchange = new Exchange(services.http)
  const transport = await transportFor(services, provider, model, exchange)
  const context = {
    systemPrompt: options.system,
    tools: provider.entry.api === 'openai-completions' ? options.tools?.map(forGrammar) : options.tools,
    messages: toHistory(options.messages, model, services.attachments),
  }

  const stop = new AbortController()
  const abort = (): void => stop.abort()
  const patience = new Patience(destination, abort)
  exchange.onKeepAlive = patience.keptAlive
  options.signal.addEventListener('abort', abort)
  if (options.signal.aborted) abort()

  async function explain(message: AssistantMessage): Promise<StreamChunk> {
    if (options.signal.aborted) return { type: 'finish', reason: { kind: 'aborted' } }
    if (patience.exceeded) {
      const silence = `${provider.name} sent nothing of an answer for ${destination[patience.exceeded]} seconds.`
      return failed({ code: 'TIMEOUT', message: `${silence} Try again, or choose another model.`, cause: silence })
    }
    const { errorMessage: reported = '', rawStopReason: stopReason } = message
    const overflowed = isContextOverflow(message)
    const sentImages = context.messages.some(
      ({ content }) => typeof content !== 'string' && content.some(({ type }) => type === 'image'),
    )
    return failed(
      await explainFailure({
        provider,
        exchange,
        secrets,
        reported,
        stopReason,
        overflowed,
        sentImages,
        server: local?.server,
      }),
    )
  }

  let isOpen = true
  try {
    const answer = new Answer(model)
    const { temperature, sessionId } = options
    const common = { ...transport, signal: stop.signal, reasoning, temperature, maxTokens, sessionId }
    const own = { ...common, exchange, access }
    // The log is the whole conversation. Nothing may depend on what a server remembers.
    const throughSdk = (): AsyncIterable<AssistantMessageEvent> =>
      client.streamSimple(model, context, { ...common, headers, maxRetries: 0, disableContinuation: true })
    let events: AsyncIterable<AssistantMessageEvent>
    if (model.api === 'openai-completions') events = streamChat(model, context, own)
    else if (model.api !== 'anthropic-messages') events = throughSdk()
    else events = (await import('./anthropic-transport.ts')).streamMessages(model, context, own, throughSdk)
    for await (const event of patience.watch(events)) {
      if (event === 'queued') yield { type: 'queued' }
      else if (event.type === 'error') return yield await explain(event.error)
      else if (event.type === 'done') {
        isOpen = false
        return yield* answer.finish(event.message)
      } else {
        if (event.type !== 'start' && !('delta' in event && !event.delta)) patience.progressed()
        yield* answer.progress(event)
      }
    }
  } finally {
    patience.end()
    options.signal.removeEventListener('abort', abort)
    if (isOpen) abort()
  }
}

function failed(failure: LlmFailure): StreamChunk {
  return { type: 'finish', reason: { kind: 'error', failure } }
}

/** With no effort chosen, a catalog model thinks moderately, and a custom server is left to its own default. */
function withEffort(
  provider: Provider,
  route: GenerateOptions,
): { model: PiModel } & Pick<SimpleStreamOptions, 'reasoning'> {
  const model = provider.model(route.model)
  const effort = route.reasoningEffort ?? (provider.entry.api ? undefined : 'medium')
  if (!effort) return { model: { ...model, thinkingLevelMap: { off: null } } }
  return { model, reasoning: model.reasoning && effort !== 'off' ? effort : undefined }
}

async function transportFor(
  { http }: Services,
  { entry }: Provider,
  model: PiModel,
  exchange: Exchange,
): Promise<SimpleStreamOptions> {
  // A WebSocket would go around the proxy.
  if (model.api !== 'bedrock-converse-stream') return { fetch: exchange.fetch, transport: 'sse', env: entry.options }
  // The AWS SDK makes its own connections.
  const proxy = await http.proxyFor(model.baseUrl)
  return {
    env: { ...entry.options, ...(proxy ? { https_proxy: proxy, http_proxy: proxy } : { no_proxy: '*' }) },
    onResponse: ({ status, headers }) => exchange.saw(status, headers),
  }
}
