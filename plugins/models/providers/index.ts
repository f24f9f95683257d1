import { z } from 'zod'
import { type Context, type GenerateOptions } from '#sdk'
import { orUndefined } from '#sdk/shared'
import { CATALOG, CATALOG_SECRETS } from './catalog.ts'
import type { ProviderRef } from './entry.ts'
import { secretsInHeaders } from './headers.ts'
import { type Providers, providersSchema } from './schema.ts'
import { SMALL_WINDOW } from './contract.ts'

const seconds = z.number().positive().max(86_400)

export const name = 'providers'
export const inject = [
  'attachments',
  'credentials',
  'host',
  'http',
  'llm',
  'rpc',
  'sessionOptions',
  'settings',
  'storage',
]
export const Config = z
  .strictObject({
    idleSeconds: seconds.default(240).meta({ title: 'Seconds of silence before a request fails' }),
    queueSeconds: seconds.default(900).meta({ title: 'Seconds to wait while the provider sends only keep-alives' }),
    noticeSeconds: seconds.default(10).meta({ title: 'Seconds of that wait before it is shown' }),
  })
  .meta({ title: 'Model requests' })

export function apply(ctx: Context, limits: z.infer<typeof Config>): void {
  const { attachments, credentials, host, http, llm, sessionOptions, settings } = ctx
  const services = { attachments, credentials, host, http }
  const providers = settings.define({ key: 'providers', schema: providersSchema })
  const refTo = (id: string): ProviderRef => ({ id, entry: providers.get()[id] ?? {} })

  let lastValid: Providers = {}
  /** Nothing while the file is broken. */
  const current = (): Providers | undefined => orUndefined(() => (lastValid = providers.get()))

  credentials.declare(() => [
    ...CATALOG_SECRETS,
    ...Object.values(current() ?? lastValid).flatMap((entry) => secretsInHeaders(entry).concat(entry.credential ?? [])),
  ])

  // While the file is broken any id may be in it, and the request then fails with the file's own error.
  llm.registerAdapter((id) => CATALOG.has(id) || Object.hasOwn(current() ?? { [id]: {} }, id), {
    async *stream(options) {
      const { request } = await import('./request.ts')
      const countPrompt = (): Promise<number> | undefined => countStep(ctx, options)
      yield* request(services, { ...refTo(options.provider), ...limits, countPrompt }, options)
    },
    async describe(id, model, signal) {
      const { describe } = await import('./local-window.ts')
      return describe(services, refTo(id), model, { signal })
    },
  })

  // A window that someone set for chatting is the usual reason why a local model fails as an agent.
  ctx.on('agent/request', async ({ agent: { session }, step }, next) => {
    const route = await next()
    const described = step === 1 ? await llm.describe(route.provider, route.model).catch(() => undefined) : undefined
    const { id: model = '', contextWindow = SMALL_WINDOW, server } = described ?? {}
    if (!server || contextWindow >= SMALL_WINDOW) return route
    const told = session.ofType('model/small-window').at(-1)?.data
    if (told?.model !== model || told.contextWindow !== contextWindow)
      session.append('model/small-window', { model, contextWindow, server })
    return route
  })

  ctx.rpc.onDemand('models', async () => (await import('./setup-rpc.ts')).serveSetup(ctx, services, providers))

  ctx.on('doctor/check', async (report) => {
    // The settings report their own faults.
    if (settings.problems().some(({ severity }) => severity === 'error')) return
    const { checkModel } = await import('./overview.ts')
    report(await checkModel(services, providers.get(), sessionOptions.defaults().model))
  })
}

/** Only a step's request is the session's conversation. */
function countStep(ctx: Context, { sessionId, purpose }: GenerateOptions): Promise<number> | undefined {
  const agent = sessionId && !purpose ? ctx.get('agents')?.get(sessionId) : undefined
  return agent && ctx.get('usage')?.contextTokens(agent)
}
