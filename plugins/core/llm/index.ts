import {
  type Context,
  type Disposer,
  type FailureCode,
  type GenerateOptions,
  type Llm,
  type LlmAdapter,
  messageOf,
  type ModelInfo,
  Registry,
  rowOf,
  type StreamChunk,
} from '#sdk'
import { PlainService } from '#sdk/shared'

export const name = 'llm'

type ProviderIds = Parameters<Llm['registerAdapter']>[0]

function failure(code: FailureCode, message: string): StreamChunk {
  return { type: 'finish', reason: { kind: 'error', failure: { code, message } } }
}

async function* noAdapter(provider: string): AsyncIterable<StreamChunk> {
  yield failure('NO_ADAPTER', `There is no provider "${provider}". Add it under providers in settings.`)
}

class Router extends PlainService implements Llm {
  private readonly adapters = new Registry<{ ids: ProviderIds; adapter: LlmAdapter }>().listedAs(
    'model adapter',
    ({ ids }) => (Array.isArray(ids) ? ids.join(', ') : undefined),
  )

  registerAdapter(ids: ProviderIds, adapter: LlmAdapter): Disposer {
    for (const id of Array.isArray(ids) ? ids : []) {
      const taken = this.adapters.all().find(({ item }) => Array.isArray(item.ids) && item.ids.includes(id))
      if (taken)
        throw new Error(`Both "${rowOf(taken.owner).id}" and "${rowOf(this.ctx).id}" serve the provider ${id}.`)
    }
    return this.adapters.add(this.ctx, { ids, adapter })
  }

  async *stream(options: GenerateOptions): AsyncIterable<StreamChunk> {
    let last = failure('INCOMPLETE', 'The answer broke off before it was finished.')
    try {
      for await (const chunk of this.ctx.waterfall('llm/stream', options, () => this.open(options))) {
        if (chunk.type === 'finish') last = chunk
        else yield chunk
      }
    } catch (error) {
      last = failure('UNKNOWN', messageOf(error))
    }
    yield options.signal.aborted ? { type: 'finish', reason: { kind: 'aborted' } } : last
  }

  async describe(provider: string, model: string, signal?: AbortSignal): Promise<ModelInfo | undefined> {
    return this.adapterOf(provider)?.describe?.(provider, model, signal)
  }

  private open(options: GenerateOptions): AsyncIterable<StreamChunk> {
    return this.adapterOf(options.provider)?.stream(options) ?? noAdapter(options.provider)
  }

  private adapterOf(provider: string): LlmAdapter | undefined {
    const entries = this.adapters.items()
    const listed = entries.find(({ ids }) => Array.isArray(ids) && ids.includes(provider))
    return (listed ?? entries.find(({ ids }) => !Array.isArray(ids) && ids(provider)))?.adapter
  }
}

export function apply(ctx: Context): void {
  new Router(ctx, 'llm')
}
