import { z } from 'zod'
import { type Context, createUserMessage, messageOf, parseModelName, type Setting } from '#sdk'
import type { ProviderView } from './contract.ts'
import type { Services } from './access.ts'
import type { TestResult } from './contract.ts'
import { type CheckedDraft, checkDraft, removeProvider, saveProvider } from './editing.ts'
import type { ProviderEntry } from './entry.ts'
import type { Providers } from './schema.ts'

/** A local server may have to load its model first. */
const TEST_LIMITS = { idleSeconds: 60, queueSeconds: 60, noticeSeconds: 60 }

const nothing = z.strictObject({})
const store = z.enum(['keychain', 'memory'])
// `checkDraft` looks at the entry, and words its faults for the form.
const draft = z.object({
  id: z.string(),
  entry: z.custom<ProviderEntry>(),
  key: z.string().optional(),
  secretHeaders: z.record(z.string(), z.string()).optional(),
})

export function serveSetup(ctx: Context, services: Services, providers: Setting<Providers>): void {
  const { llm, rpc, sessionOptions, storage } = ctx
  const questions = new Map<string, (answer: string) => void>()

  rpc.method('models.catalog', nothing, async () => (await import('./overview.ts')).listCatalog())
  const listed = async (): Promise<ProviderView[]> =>
    (await import('./overview.ts')).listProviders(services, providers.get(), sessionOptions.defaults().model)
  const changes = ['settings/changed', 'credentials/changed'] as const
  rpc.state('models.providers', nothing, listed, ...changes)
  rpc.state(
    'models.names',
    nothing,
    async () => (await listed()).flatMap(({ id, models }) => models.map((model) => `${id}/${model.id}`)),
    ...changes,
  )
  rpc.state(
    'models.describe',
    z.object({ model: z.string() }),
    async ({ model }) => {
      const route = parseModelName(model)
      return (route && (await llm.describe(route.provider, route.model))) ?? null
    },
    'settings/changed',
  )

  rpc.method('models.test', draft.extend({ model: z.string() }), (input) =>
    test(services, checkDraft(input), input.model),
  )
  rpc.method('models.discover', draft, async (input) =>
    (await import('./discovery.ts')).discoverModels(services, checkDraft(input)),
  )
  rpc.method('models.save', draft.extend({ isNew: z.boolean(), store: store.optional() }), (input) =>
    saveProvider(ctx, providers.get(), input),
  )
  rpc.method('models.remove', z.object({ id: z.string() }), async ({ id }) => {
    // A key that merely lies in the environment is no choice of the user's to send their work there.
    const next = (await listed()).find(
      (other) => other.id !== id && other.isSaved && other.auth !== 'missing' && other.models.length > 0,
    )
    await removeProvider(ctx, providers.get(), id, next && `${next.id}/${next.models[0]!.id}`)
  })

  /** OpenAI's sign-in asks for an id that stays the same for an installation. */
  function deviceId(): string {
    const kept = storage.open<string>('providers')
    const id = kept.get('deviceId') ?? crypto.randomUUID()
    kept.set('deviceId', id)
    return id
  }

  rpc.feed('models.signIn', z.object({ id: z.string(), store }), (input, sink) => {
    import('./sign-in.ts')
      .then(({ signIn }) =>
        signIn(services, {
          ...input,
          deviceId,
          questions,
          signal: sink.signal,
          show: (progress) => sink.push(progress),
        }),
      )
      .catch((error: unknown) => sink.push({ done: false, error: messageOf(error) }))
    return []
  })
  rpc.method('models.answer', z.object({ questionId: z.string(), text: z.string().max(16_384) }), (input) =>
    questions.get(input.questionId)?.(input.text),
  )
}

async function test(services: Services, provider: CheckedDraft, model: string): Promise<TestResult> {
  const { request } = await import('./request.ts')
  const { errorInForm } = await import('./failure.ts')
  const started = performance.now()
  const chunks = request(
    services,
    { ...provider, ...TEST_LIMITS },
    {
      provider: provider.id,
      model,
      system: 'This is a test of the connection.',
      messages: [createUserMessage({ content: 'Reply with OK.' })],
      tools: [],
      reasoningEffort: 'off',
      maxTokens: 32,
      signal: new AbortController().signal,
    },
  )
  for await (const chunk of chunks)
    if (chunk.type === 'finish' && chunk.reason.kind === 'error') throw errorInForm(chunk.reason.failure)
  const milliseconds = Math.round(performance.now() - started)
  const { describe } = await import('./local-window.ts')
  const { contextWindow = 0, server } = (await describe(services, provider, model, { typed: provider })) ?? {}
  return { milliseconds, window: server && { contextWindow, server } }
}
