import { z } from 'zod'
import { BridleError, type Context, type NoInput, type Web } from '#sdk'
import { CREDENTIAL_NAME } from '#sdk/credentials'
import { orUndefined } from '#sdk/shared'
import { BACK_END_IDS, BACK_ENDS, type SearchSettings } from './back-ends.ts'

export const name = 'web-client'
export const inject = ['host', 'settings', 'credentials', 'http', 'rpc', 'sessionOptions']

declare module '#sdk/rpc' {
  interface RpcFeeds {
    'web.search'(input: NoInput): SearchSettings | null
  }
}

const Search = z
  .strictObject({
    backend: z.enum(BACK_END_IDS),
    baseURL: z.url({ protocol: /^https?$/ }).optional(),
    credential: z
      .string()
      .regex(CREDENTIAL_NAME, 'Give the name of the key, such as BRAVE_API_KEY, not the key itself.')
      .optional(),
  })
  .refine(({ backend, baseURL }) => baseURL ?? BACK_ENDS[backend].baseURL, 'SearXNG needs the baseURL of an instance.')

export function apply(ctx: Context): void {
  const { host, http, credentials } = ctx
  const setting = ctx.settings.define({ key: 'webSearch', schema: Search.nullish().or(z.literal(false)) })

  /** Whoever works with DeepSeek's models has the key that its search needs. */
  function inForce(): SearchSettings | null {
    const usesDeepSeek = (): boolean | undefined =>
      orUndefined(() => ctx.sessionOptions.defaults().model?.startsWith('deepseek/'))
    return (setting.get() ?? (usesDeepSeek() && { backend: 'deepseek' })) || null
  }

  function backEnd(): (SearchSettings & { baseURL: string }) | undefined {
    const chosen = inForce()
    return chosen ? ({ ...BACK_ENDS[chosen.backend], ...chosen } as SearchSettings & { baseURL: string }) : undefined
  }

  credentials.declare(() => {
    const usual = Object.values(BACK_ENDS).flatMap(({ credential }) => credential ?? [])
    // Broken settings report themselves.
    return usual.concat(orUndefined(backEnd)?.credential ?? [])
  })

  ctx.provide('web', {
    fetch: async (url, request) =>
      (await import('./fetch-page.ts')).fetchPage(
        { http, version: host.version, documents: ctx.get('documents') },
        new URL(url),
        request,
      ),
    searchHost() {
      const chosen = backEnd()
      return chosen && new URL(chosen.baseURL).host
    },
    async search(query, { signal }) {
      const chosen = backEnd()
      if (!chosen)
        throw new BridleError(
          'NO_SEARCH',
          'No search back end is set up. The user can choose one under Settings → Web search.',
        )
      return (await import('./search.ts')).search({ http, credentials }, chosen, query, signal)
    },
  } satisfies Web)

  ctx.rpc.state('web.search', z.strictObject({}), inForce, 'settings/changed')
}
