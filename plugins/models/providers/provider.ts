import type { Api, Model, Provider as PiProvider, ProviderStreams } from '@earendil-works/pi-ai'
import { lazyApi } from '@earendil-works/pi-ai/api/lazy'
import { createProvider } from '@earendil-works/pi-ai/models'
import { BridleError, type ModelInfo } from '#sdk'
import { normalizeBaseUrl } from './base-url.ts'
import {
  DEFAULT_CONTEXT_WINDOW,
  type ModelEntry,
  type Protocol,
  type ProviderEntry,
  type ProviderRef,
} from './entry.ts'

export type PiModel = Model<Api>

/** An entry of the settings, joined with what the catalog knows. */
export interface Provider extends ProviderRef {
  name: string
  pi: PiProvider
  models(): PiModel[]
  /** Throws NO_ADAPTER for a model that the provider cannot have. */
  model(id: string): PiModel
  /** How a model that nobody has described would be reached. */
  unlisted(id: string): PiModel
}

/** OpenAI's chat protocol is not here: chat-client.ts speaks it for every provider. */
const CLIENTS: Record<Exclude<Protocol, 'openai-completions'>, ProviderStreams> = {
  'openai-responses': lazyApi(() => import('@earendil-works/pi-ai/api/openai-responses')),
  'anthropic-messages': lazyApi(() => import('@earendil-works/pi-ai/api/anthropic-messages')),
  'google-generative-ai': lazyApi(() => import('@earendil-works/pi-ai/api/google-generative-ai')),
}

const UNPRICED = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }

/** By entry, which is the same object until the settings change. */
const loaded = new WeakMap<ProviderEntry, Provider>()

export async function loadProvider(ref: ProviderRef): Promise<Provider> {
  const known = loaded.get(ref.entry)
  const provider = known?.id === ref.id ? known : await buildProvider(ref)
  loaded.set(ref.entry, provider)
  return provider
}

async function buildProvider(ref: ProviderRef): Promise<Provider> {
  const { api } = ref.entry
  if (api)
    return customProvider(
      ref,
      api,
      api === 'anthropic-messages' ? (await import('./claude-relay.ts')).claudeDialect : undefined,
    )
  // DeepSeek is the first way in, so it does not wait for the rest of the catalog.
  const pi =
    ref.id === 'deepseek'
      ? (await import('@earendil-works/pi-ai/providers/deepseek')).deepseekProvider()
      : (await import('./builtins.ts')).builtin(ref.id)
  return catalogProvider(ref, pi)
}

export function describeModel({ id, name, contextWindow, maxTokens, input, reasoning }: PiModel): ModelInfo {
  return { id, name, contextWindow, maxTokens: maxTokens || undefined, input, reasoning }
}

export function isPriced({ cost }: PiModel): boolean {
  return cost.input > 0 || cost.output > 0
}

function adjusted(model: PiModel, declared: ModelEntry | undefined): PiModel {
  if (!declared) return model
  return {
    ...model,
    name: declared.name ?? model.name,
    contextWindow: declared.contextWindow ?? model.contextWindow,
    maxTokens: declared.maxTokens ?? model.maxTokens,
    input: declared.input ?? model.input,
    reasoning: declared.reasoning ?? model.reasoning,
    cost: declared.cost ? { ...UNPRICED, ...declared.cost } : model.cost,
  }
}

/** What is assumed of a model that nobody has described. */
function undescribed(
  id: string,
  api: Api,
): Pick<PiModel, 'id' | 'name' | 'input' | 'cost' | 'contextWindow' | 'maxTokens'> {
  // OpenAI's protocols can leave the output limit to the server, and pi-ai sends none for zero.
  const maxTokens = api === 'openai-completions' || api === 'openai-responses' ? 0 : 16_384
  return { id, name: id, input: ['text'], cost: UNPRICED, contextWindow: DEFAULT_CONTEXT_WINDOW, maxTokens }
}

function customProvider(
  { id, entry }: ProviderRef,
  api: Protocol,
  dialectOf?: (modelId: string) => Partial<PiModel>,
): Provider {
  const { name = id, models: declared = [] } = entry
  const baseUrl = normalizeBaseUrl(entry.baseURL ?? '', api)

  function build(model: ModelEntry): PiModel {
    // DeepSeek's models demand their reasoning back, whichever gateway stands in front of them.
    const isDeepSeek = /deepseek/i.test(`${id} ${baseUrl} ${model.id}`)
    const compat = { isCustom: true, requiresReasoningContentOnAssistantMessages: isDeepSeek }
    const plain = { ...undescribed(model.id, api), provider: id, api, baseUrl, reasoning: isDeepSeek }
    return adjusted(api === 'openai-completions' ? { ...plain, compat } : { ...plain, ...dialectOf?.(model.id) }, model)
  }

  const pi = createProvider({
    id,
    models: [],
    api: CLIENTS,
    auth: {
      apiKey: {
        name,
        // The clients insist on a key, so a server that takes none gets a placeholder and no header.
        resolve: async ({ credential }) => ({
          auth: credential?.key
            ? { apiKey: credential.key }
            : { apiKey: 'none', headers: { authorization: null, 'x-api-key': null } },
        }),
      },
    },
  })

  return {
    id,
    entry,
    name,
    pi,
    models: () => declared.map(build),
    unlisted: (modelId) => build({ id: modelId }),
    model(modelId) {
      const model = declared.find((each) => each.id === modelId)
      if (model || declared.length === 0) return build(model ?? { id: modelId })
      const listed = declared.map((each) => each.id).join(', ')
      throw new BridleError(
        'NO_ADAPTER',
        `The provider "${id}" has no model "${modelId}". Choose one of ${listed}, or add it to providers.${id}.models.`,
      )
    },
  }
}

function catalogProvider({ id, entry }: ProviderRef, pi: PiProvider): Provider {
  const { name = pi.name, models: declared = [], baseURL } = entry
  const known = pi.getModels()

  function atEndpoint(base: PiModel): PiModel {
    // Azure completes the path of its own endpoints.
    return baseURL ? { ...base, baseUrl: normalizeBaseUrl(baseURL, id === 'azure' ? id : base.api) } : base
  }

  /** Ids change faster than the catalog, so a new one is sent the way that its siblings are. */
  function unlisted(modelId: string): PiModel {
    const sibling =
      known.find(({ api }) => api === (id === 'azure' ? 'azure-openai-responses' : 'openai-completions')) ?? known[0]
    if (!sibling) throw new BridleError('NO_ADAPTER', `${name} has no chat models.`)
    return atEndpoint({ ...sibling, ...undescribed(modelId, sibling.api), reasoning: id === 'deepseek' })
  }

  function model(modelId: string): PiModel {
    const listed = known.find((each) => each.id === modelId)
    const changes = declared.find((each) => each.id === modelId)
    return adjusted(listed ? atEndpoint(listed) : unlisted(modelId), changes)
  }

  const ids = (): string[] => [...new Set([...declared, ...known].map((each) => each.id))]
  return { id, entry, name, pi, model, unlisted, models: () => ids().map(model) }
}
