// A guest's `llm`.
import type { Context } from '@deepseek-ai/cordis'
import type { Disposer, GenerateOptions, LlmAdapter, ModelInfo, ModelRoute, StreamChunk } from '#sdk'
import { textOf } from '#sdk/messages'
import { kernel, register } from './kernel.ts'
import { drain, type Emit, pour } from './streams.ts'

/** dsh's name for DeepSeek's own API. */
const DSH_DEEPSEEK = 'deepseek-official'

function ownName(provider: string): string {
  return provider === DSH_DEEPSEEK ? 'deepseek' : provider
}

/** dsh's way for an adapter to describe a model. */
interface ResolvesModels {
  resolveModel?(
    provider: string,
    model: string,
  ): Promise<{ name?: string; context?: { contextWindow: number }; inputModalities?: string[] }>
}

async function describe(adapter: LlmAdapter & ResolvesModels, provider: string, id: string): Promise<unknown> {
  if (adapter.describe) return adapter.describe(provider, id)
  const { name, context, inputModalities = ['text'] } = (await adapter.resolveModel?.(provider, id)) ?? {}
  const input = inputModalities.filter((kind) => kind === 'text' || kind === 'image')
  return context && { id, name, contextWindow: context.contextWindow, input }
}

function registerAdapter(ctx: Context, ids: string[], adapter: LlmAdapter): Disposer {
  return register(
    ctx,
    'adapter',
    { ids },
    {
      stream: (options: GenerateOptions, emit: Emit) => pour(adapter.stream(options), emit),
      describe: (provider: string, model: string) => describe(adapter, provider, model),
    },
  )
}

async function* stream({ signal, ...request }: GenerateOptions): AsyncIterable<StreamChunk> {
  const instructions = request.messages.filter(({ role }) => (role as string) === 'system')
  const system = [request.system, ...instructions.map(({ content }) => textOf(content))].filter(Boolean).join('\n\n')
  const messages = request.messages.filter((message) => !instructions.includes(message) && message.content.length > 0)
  const id = await kernel.call('llm.open', { ...request, provider: ownName(request.provider), system, messages })
  const close = (): void => kernel.notify('llm.close', id)
  signal?.addEventListener('abort', close)
  try {
    yield* drain(() => kernel.call('llm.pull', id) as Promise<StreamChunk | undefined>)
  } finally {
    signal?.removeEventListener('abort', close)
    close()
  }
}

/** The models of the settings and of the open sessions. */
function inUse(): Pick<ModelRoute, 'provider' | 'model'>[] {
  return kernel.ask('llm.inUse') as never
}

async function resolveModel(provider: string, id: string): Promise<object> {
  const info = (await kernel.call('llm.describe', ownName(provider), id)) as ModelInfo | undefined
  const known = info && {
    inputModalities: info.input,
    context: { contextWindow: info.contextWindow },
    defaultMaxTokens: info.maxTokens,
  }
  return { provider, id, name: info?.name ?? id, ...known }
}

async function listModels(provider: string): Promise<object[]> {
  const routes = inUse().filter((route) => route.provider === ownName(provider))
  return Promise.all(routes.map(({ model }) => resolveModel(provider, model)))
}

/** Stands for a provider of Bridle's, for a plugin that wraps one. */
function adapterOf(provider: string): object {
  return {
    providerInfo: () => ({ id: provider, name: provider }),
    providerRetryPolicy() {},
    listModels: () => listModels(provider),
    resolveModel: (_: string, model: string) => resolveModel(provider, model),
    stream: (options: GenerateOptions) => stream({ ...options, provider }),
  }
}

export const llm = {
  registerAdapter,
  stream: (_: Context, options: GenerateOptions) => stream(options),
  listProviders: () => [...new Set(inUse().map(({ provider }) => provider))].map((id) => ({ id, name: id })),
  listModels: (_: Context, provider: string) => listModels(provider),
  resolveModelInfo: (_: Context, provider: string, model: string) => resolveModel(provider, model),
  resolveCallConfig: async (_: Context, route: ModelRoute) => ({ ...route, provider: ownName(route.provider) }),
  registration: (_: Context, provider: string) => ({ adapter: adapterOf(provider) }),
  // Bridle retries by itself, and has no page on which a plugin's providers are set up.
  providerRetryPolicy() {},
  registerConfigurableProviders: () => Object.assign(() => {}, { replace() {} }),
}
