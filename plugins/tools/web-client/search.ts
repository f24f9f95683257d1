import { decodeHTML } from 'entities/decode'
import { z } from 'zod'
import { BridleError, type Context, type WebResult } from '#sdk'
import { parseJson } from '#sdk/shared'
import { BACK_ENDS, type BackEndId, type SearchSettings } from './back-ends.ts'
import { bodyOf, reaching } from './transfer.ts'

const RESULTS = 8
const MAX_SNIPPET_CHARS = 500

interface Protocol {
  request(
    query: string,
    key: string | undefined,
  ): [path: string, init: { headers?: Record<string, string>; json?: object }]
  answer: z.ZodType<WebResult[]>
}

const text = z
  .string()
  .nullish()
  .transform((given) => given ?? '')
const bearer = (key: string | undefined): Record<string, string> => (key ? { Authorization: `Bearer ${key}` } : {})
const withContent = z
  .object({ results: z.array(z.object({ title: text, url: z.string(), content: text })) })
  .transform(({ results }) => results.map(({ title, url, content }) => ({ title, url, snippet: content })))

const PROTOCOLS: Record<BackEndId, Protocol> = {
  deepseek: {
    request: (query, key) => ['search', { headers: bearer(key), json: { query, count: RESULTS, need_content: false } }],
    answer: z
      .object({ results: z.array(z.object({ title: text, url: z.string(), snippet: text, summary: text })) })
      .transform(({ results }) =>
        results.map(({ title, url, snippet, summary }) => ({ title, url, snippet: summary || snippet })),
      ),
  },
  searxng: {
    request: (q, key) => [`search?${new URLSearchParams({ q, format: 'json' })}`, { headers: bearer(key) }],
    answer: withContent,
  },
  tavily: {
    request: (query, key) => ['search', { headers: bearer(key), json: { query, max_results: RESULTS } }],
    answer: withContent,
  },
  brave: {
    request: (q, key = '') => [
      `web/search?${new URLSearchParams({ q, count: String(RESULTS) })}`,
      { headers: { 'X-Subscription-Token': key } },
    ],
    answer: z
      .object({
        web: z.object({ results: z.array(z.object({ title: text, url: z.string(), description: text })) }).optional(),
      })
      // It marks the query's words with tags.
      .transform(({ web }) =>
        (web?.results ?? []).map(({ title, url, description }) => ({
          title,
          url,
          snippet: decodeHTML(description.replaceAll(/<\/?strong>/g, '')),
        })),
      ),
  },
  bocha: {
    request: (query, key) => ['web-search', { headers: bearer(key), json: { query, count: RESULTS } }],
    answer: z
      .object({
        data: z.object({
          webPages: z.object({ value: z.array(z.object({ name: text, url: z.string(), snippet: text })) }).nullish(),
        }),
      })
      .transform(({ data }) =>
        (data.webPages?.value ?? []).map(({ name, url, snippet }) => ({ title: name, url, snippet })),
      ),
  },
}

function remedyFor(status: number, { backend, credential }: SearchSettings): string {
  if (status === 403 && backend === 'searxng') return 'Add json to search.formats in the instance’s settings.yml.'
  if ([401, 403, 422].includes(status) && credential) return `Check the key ${credential}.`
  return status === 429 ? 'It is limiting requests. Try again later.' : 'Check webSearch in the settings.'
}

export async function search(
  { http, credentials }: Pick<Context, 'http' | 'credentials'>,
  settings: SearchSettings & { baseURL: string },
  query: string,
  signal: AbortSignal,
): Promise<WebResult[]> {
  const { backend, baseURL, credential } = settings
  const { name } = BACK_ENDS[backend]
  const key = credential && (await credentials.get(credential))
  if (credential && !key)
    throw new BridleError(
      'NO_KEY',
      `${name} needs a key. The user can enter it under Settings → Web search, or set ${credential}.`,
    )

  const [path, { headers, json }] = PROTOCOLS[backend].request(query, key)
  const url = new URL(path, `${baseURL.replace(/(\/search)?\/*$/, '')}/`)
  const sending = json
    ? { method: 'POST', body: JSON.stringify(json), headers: { ...headers, 'Content-Type': 'application/json' } }
    : { headers }
  // A redirect would carry the key to a host that nobody judged.
  const response = await reaching(url, http.fetch(new Request(url, { ...sending, redirect: 'manual' }), { signal }))
  const body = new TextDecoder().decode(await bodyOf(response, url))
  if (!response.ok)
    throw new BridleError(
      'SEARCH_FAILED',
      `${name} answered ${response.status}. ${remedyFor(response.status, settings)}`,
    )
  const { data: results } = PROTOCOLS[backend].answer.safeParse(parseJson(body))
  if (results)
    return results.slice(0, RESULTS).map((each) => ({ ...each, snippet: each.snippet.slice(0, MAX_SNIPPET_CHARS) }))
  throw new BridleError(
    'SEARCH_FAILED',
    `${url.origin}${url.pathname} did not answer as ${name} does. Check webSearch.baseURL.`,
  )
}
