// dsh's `web`. A plugin's search provider becomes the agent's `web_search`.
import type { Context } from '@deepseek-ai/cordis'
import type { Disposer, WebResult } from '#sdk'
import { kernel } from './kernel.ts'
import { registerTool } from './tools.ts'

interface Found {
  content?: string
  sources: { url: string; title?: string; snippet?: string }[]
  truncated: boolean
}

interface SearchProvider {
  search(request: { query: string; maxResults?: number }, signal?: AbortSignal): Promise<Found>
}

const MAX_RESULTS = 8
const providers: SearchProvider[] = []

async function search(
  _: Context,
  request: Parameters<SearchProvider['search']>[0],
  signal?: AbortSignal,
): Promise<Found> {
  if (providers[0]) return providers[0].search(request, signal)
  const results = (await kernel.call('web.query', request.query)) as WebResult[]
  const sources = results.slice(0, request.maxResults)
  return { sources, truncated: sources.length < results.length }
}

function textOfFound(query: string, { content, sources }: Found): string {
  const lines = sources.map(
    ({ url, title = url, snippet = '' }) => `- [${title}](${url})\n  ${snippet.replaceAll(/\s+/g, ' ')}`,
  )
  return (
    [`## ${query}`, content, ...lines].filter(Boolean).join('\n') + (content || lines.length > 0 ? '' : '\nNo results.')
  )
}

function registerSearchProvider(ctx: Context, provider: SearchProvider): Disposer {
  const removeTool =
    providers.length === 0 &&
    registerTool(ctx, {
      name: 'web_search',
      description: 'Search the web.',
      parameters: {
        type: 'object',
        properties: { queries: { type: 'array', minItems: 1, maxItems: 4, items: { type: 'string', minLength: 1 } } },
        required: ['queries'],
      },
      async execute({ queries }, { signal }) {
        const answers: string[] = []
        for (const query of queries as string[])
          answers.push(textOfFound(query, await provider.search({ query, maxResults: MAX_RESULTS }, signal)))
        return answers.join('\n\n')
      },
    })
  return ctx.effect(() => {
    providers.push(provider)
    return () => {
      providers.splice(providers.indexOf(provider), 1)
      if (removeTool) removeTool()
    }
  })
}

async function fetchPage(_: Context, { url }: { url: string }, signal?: AbortSignal): Promise<object> {
  const response = await fetch(url, { signal })
  const kind = response.headers.get('content-type')?.includes('html') ? 'html' : 'text'
  return {
    url: response.url,
    statusCode: response.status,
    body: { kind, content: await response.text() },
    truncated: false,
  }
}

function registerFetchProvider(ctx: Context): Disposer {
  ctx.logger.warn('Its provider of web pages is not used. Bridle fetches pages itself.')
  return () => {}
}

export const web = { search, fetch: fetchPage, registerSearchProvider, registerFetchProvider }
