import { type Context, type DeclaredEffect, textOf, type ToolExecution, type WebResult } from '#sdk'

export const name = 'web'
export const inject = ['tools', 'web']

const PAGE_CHARS = 30_000
const MAX_ADDRESS_CHARS = 8000
const MAX_HOPS = 6
const FETCH_TIMEOUT_MS = 45_000

interface FetchArgs {
  url: string
  offset?: number
  whole?: boolean
  /** Set on the calls that this tool makes of itself: the private address that is to be judged, and how many came before. */
  address?: string
  hops?: number
}

function addressOf(text: string): URL {
  if (text.length > MAX_ADDRESS_CHARS) throw new Error(`An address can have at most ${MAX_ADDRESS_CHARS} characters.`)
  const trimmed = text.trim()
  const given = /^[a-z][\w+.-]*:(?!\d)/i.test(trimmed) ? trimmed : `https://${trimmed}`
  const url = URL.canParse(given) ? new URL(given) : undefined
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`${text} is not an http or https address.`)
  if (url.username || url.password) throw new Error('An address with a name or password in it is not fetched.')
  return url
}

function effectsOf({ url, address }: FetchArgs): DeclaredEffect[] {
  const { host, port } = addressOf(url)
  const privately = address && [address.includes(':') ? `[${address}]` : address, port].filter(Boolean).join(':')
  return [host, privately || []].flat().map((each) => ({ kind: 'net', host: each }))
}

export function apply({ tools, web }: Context): void {
  /** The next hop is a call of its own, so the policy, the guards and the user all judge it. */
  async function hop(
    { agent, callId, signal, arguments: { offset, whole, hops = 0 } }: ToolExecution<FetchArgs>,
    next: FetchArgs,
    why: string,
  ): Promise<string> {
    if (hops >= MAX_HOPS) throw new Error(`It redirects from host to host more than ${MAX_HOPS} times.`)
    const { isError, content } = await tools.execute({
      agent,
      callId,
      signal,
      name: 'web_fetch',
      arguments: JSON.stringify({ ...next, offset, whole, hops: hops + 1 }),
    })
    if (isError) throw new Error(`${why} ${textOf(content)}`)
    return textOf(content)
  }

  tools.register<FetchArgs, string>({
    name: 'web_fetch',
    description: 'Read a web page or PDF as Markdown: its main content, or the whole.',
    parameters: {
      type: 'object',
      properties: { url: { type: 'string' }, offset: { type: 'integer', minimum: 0 }, whole: { type: 'boolean' } },
      required: ['url'],
    },
    unlistedParameters: { address: { type: 'string' }, hops: { type: 'integer' } },
    isConcurrencySafe: () => true,
    effects: effectsOf,
    async execute({ url, address, whole, offset = 0 }, exec) {
      // The limit is not the tool's own, which would also count a wait for approval of the next hop.
      const signal = AbortSignal.any([exec.signal, AbortSignal.timeout(FETCH_TIMEOUT_MS)])
      const answer = await web.fetch(addressOf(url).href, { signal, address, whole })
      if (answer.kind === 'redirect') return hop(exec, { url: answer.url }, `It redirects to ${answer.url}.`)
      if (answer.kind === 'private')
        return hop(
          exec,
          { url: answer.url, address: answer.address },
          `Its name leads to the private address ${answer.address}.`,
        )

      const { markdown, title } = answer
      const end = offset + PAGE_CHARS
      const more = end < markdown.length && `[More follows. Continue with offset ${end}.]`
      const text =
        markdown.slice(offset, end).trim() ||
        (offset > 0 ? '[The page ends before that offset.]' : '[The page has no text. It may need JavaScript.]')
      return [title ? `# ${title}\n${answer.url}` : answer.url, text, more].filter(Boolean).join('\n\n')
    },
  })

  tools.register<{ queries: string[] }, WebResult[][]>({
    name: 'web_search',
    description: 'Search the web.',
    parameters: {
      type: 'object',
      properties: {
        queries: { type: 'array', minItems: 1, maxItems: 4, items: { type: 'string', minLength: 1, maxLength: 400 } },
      },
      required: ['queries'],
    },
    argumentAliases: { query: (query) => ({ queries: [query] }) },
    timeoutMs: FETCH_TIMEOUT_MS,
    isAvailable: () => web.searchHost() !== undefined,
    isConcurrencySafe: () => true,
    effects: () => [{ kind: 'net', host: web.searchHost() ?? '' }],
    async execute({ queries }, { signal }) {
      const answers: WebResult[][] = []
      // One at a time, as free plans allow no more.
      for (const query of queries) answers.push(await web.search(query, { signal }))
      return answers
    },
    output: {
      render({ queries }, answers) {
        const lines = (results: WebResult[]): string =>
          results
            .map(({ title, url, snippet }) => `- [${title}](${url})\n  ${snippet.replaceAll(/\s+/g, ' ')}`)
            .join('\n')
        return [
          {
            type: 'text',
            text: answers
              .map((results, index) => `## ${queries[index]}\n${lines(results) || 'No results.'}`)
              .join('\n\n'),
          },
        ]
      },
    },
  })
}
