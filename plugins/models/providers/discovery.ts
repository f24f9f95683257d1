import { z } from 'zod'
import { BridleError, messageOf } from '#sdk'
import { mergeHeaders, openAccess, type Services } from './access.ts'
import type { CheckedDraft } from './editing.ts'
import type { ModelEntry } from './entry.ts'
import { Exchange } from './exchange.ts'
import { errorInForm, explainFailure } from './failure.ts'
import { loadProvider, type Provider } from './provider.ts'

const TIMEOUT_MS = 20_000

interface ListRoute {
  path: string
  headers(key: string): Record<string, string>
}

const OPENAI: ListRoute = { path: '/models', headers: (key) => ({ authorization: `Bearer ${key}` }) }
const ROUTES: Record<string, ListRoute | undefined> = {
  'openai-completions': OPENAI,
  'openai-responses': OPENAI,
  'mistral-conversations': { ...OPENAI, path: '/v1/models' },
  'anthropic-messages': {
    path: '/v1/models?limit=1000',
    headers: (key) => ({ 'x-api-key': key, 'anthropic-version': '2023-06-01' }),
  },
  'google-generative-ai': { path: '/models?pageSize=1000', headers: (key) => ({ 'x-goog-api-key': key }) },
}

const size = z.int().positive().optional().catch(undefined)
const words = z.array(z.string()).optional().catch(undefined)

/** The fields that servers use for a model's id, window and inputs. */
const listed = z.object({
  id: z.string().optional(),
  name: z.string().nullish(),
  context_length: size,
  context_window: size,
  max_model_len: size,
  max_input_tokens: size,
  inputTokenLimit: size,
  architecture: z.object({ input_modalities: words }).optional().catch(undefined),
  supportedGenerationMethods: words,
})

const listing = z.union([
  z.array(listed),
  z.object({ data: z.array(listed).nullable() }).transform(({ data }) => data ?? []),
  z.object({ models: z.array(listed) }).transform(({ models }) => models),
])

function toEntries(model: z.infer<typeof listed>): ModelEntry[] {
  const id = model.id ?? model.name?.replace(/^models\//, '')
  if (!id || model.supportedGenerationMethods?.includes('generateContent') === false) return []
  const contextWindow =
    model.context_length ??
    model.context_window ??
    model.max_model_len ??
    model.max_input_tokens ??
    model.inputTokenLimit
  const input = model.architecture?.input_modalities?.includes('image') ? (['text', 'image'] as const) : undefined
  return [{ id, contextWindow, input: input && [...input] }]
}

export function hasModelList(provider: Provider): boolean {
  return provider.unlisted('').api in ROUTES
}

/** Asks the endpoint for its own list of models. */
export async function discoverModels(services: Services, draft: CheckedDraft): Promise<ModelEntry[]> {
  const provider = await loadProvider(draft)
  const model = provider.unlisted('')
  const route = ROUTES[model.api]
  if (!route)
    throw new BridleError('NO_LIST', `${provider.name} has no list of models to ask for. Add a model by its id.`)

  const { client, headers, secrets } = await openAccess(services, provider, draft)
  const exchange = new Exchange(services.http)
  try {
    const { auth = {} } = (await client.getAuth(model)) ?? {}
    const response = await exchange.fetch((auth.baseUrl ?? model.baseUrl) + route.path, {
      headers: mergeHeaders(route.headers(auth.apiKey ?? ''), auth.headers, headers),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })
    const parsed = listing.safeParse(await response.json().catch(() => undefined))
    if (!response.ok || !parsed.success) throw new Error('no list of models came back')
    return [...new Map(parsed.data.flatMap(toEntries).map((entry) => [entry.id, entry])).values()]
  } catch (error) {
    throw errorInForm(await explainFailure({ provider, exchange, secrets, reported: messageOf(error) }))
  }
}
