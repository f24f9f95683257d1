// What a guest can send out: requests to granted hosts, and requests to the user's models.
import { isUtf8 } from 'node:buffer'
import { lookup } from 'node:dns/promises'
import { z } from 'zod'
import {
  type BridgeMethods,
  BridleError,
  createPluginMessage,
  type ContentBlock,
  type Message,
  parseModelName,
  type StreamChunk,
} from '#sdk'
import { readAtMost } from '#sdk/node'
import { type Access, checked, notGranted } from './access.ts'
import { allowsHost, grantedHosts } from './granted.ts'
import { Content, JsonRecord, Name, Route, Text } from './shapes.ts'

const MAX_BODY_BYTES = 8 * 1024 * 1024
const MAX_REDIRECTS = 10
const MAX_UNDER_WAY = 16

const Request = z.object({
  url: z.url({ protocol: /^https?$/ }),
  method: Name.default('GET'),
  headers: z.array(z.tuple([z.string(), z.coerce.string()])),
  body: z.union([z.string(), z.instanceof(Uint8Array)]).optional(),
  signal: z.instanceof(AbortSignal).optional(),
})
const Prompt = Route.extend({
  system: Text.default(''),
  tools: z.array(z.object({ name: Name, description: Text, parameters: JsonRecord })).default([]),
  messages: z.array(z.object({ role: z.enum(['user', 'assistant']), content: Content })),
})

async function bodyOf(response: Response): Promise<string | Uint8Array> {
  const message = `${response.url} sent more than the ${MAX_BODY_BYTES / 2 ** 20} MiB that a plugin may fetch.`
  const bytes = await readAtMost(response.body, MAX_BODY_BYTES, () => new BridleError('TOO_LARGE', message))
  return isUtf8(bytes) ? bytes.toString() : bytes
}

function hasImage(content: ContentBlock[]): boolean {
  return content.some((block) => block.type === 'image' || (block.type === 'tool-result' && hasImage(block.content)))
}

export function networkMethods(access: Access): BridgeMethods {
  const { ctx } = access
  const { http, llm } = ctx
  const unloaded = new AbortController()
  const answers = new Map<number, { chunks: AsyncIterator<StreamChunk>; closing: AbortController }>()
  let lastAnswer = 0
  let fetching = 0
  ctx.effect(() => () => unloaded.abort())

  function checkRoom(): void {
    if (fetching + answers.size >= MAX_UNDER_WAY)
      throw new BridleError('TOO_MANY', `A plugin may have ${MAX_UNDER_WAY} requests under way.`)
  }

  /** Each hop of a redirect is judged. */
  async function send(request: z.infer<typeof Request>, hops: number): Promise<object> {
    const url = new URL(request.url)
    const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80))
    if (!/^https?:$/.test(url.protocol) || !allowsHost(access, url.hostname, port))
      throw notGranted(`Reaching ${url.host}`, 'net')
    const { method, body } = request
    const headers = request.headers.filter(([name]) => name.toLowerCase() !== 'host')
    const signal = AbortSignal.any([unloaded.signal, ...(request.signal ? [request.signal] : [])])
    // As a Request, it takes the path that leaves a redirect to the caller.
    const response = await http.fetch(
      new globalThis.Request(url, { method, headers, body: body as BodyInit, redirect: 'manual' }),
      { signal },
    )
    const { status, statusText } = response
    const location = status >= 301 && status <= 308 && response.headers.get('location')
    if (!location)
      return { url: url.href, status, statusText, headers: [...response.headers], body: await bodyOf(response) }

    await response.body?.cancel()
    if (hops === MAX_REDIRECTS) throw new Error(`${request.url} redirects too often.`)
    const next = new URL(location, url)
    const kept =
      next.origin === url.origin ? headers : headers.filter(([name]) => !/^(authorization|cookie)$/i.test(name))
    return send(
      { ...request, url: next.href, headers: kept, ...(status < 307 && { method: 'GET', body: undefined }) },
      hops + 1,
    )
  }

  return {
    // Nothing for a host that it may not reach, since a name can carry data to whoever serves it.
    'net.lookup': checked([z.string(), z.literal([0, 4, 6, 'IPv4', 'IPv6']).nullable()], async (name, family) => {
      const hostname = name.toLowerCase()
      const ports = grantedHosts(access).map((granted) => Number(/:(\d+)$/.exec(granted)?.[1] ?? 443))
      if (!/^[a-z\d_.-]{1,253}$/.test(hostname) || !ports.some((port) => allowsHost(access, hostname, port)))
        return undefined
      checkRoom()
      fetching++
      return lookup(hostname, { all: true, family: family ?? 0 }).finally(() => fetching--)
    }),

    fetch: checked([Request], (request) => {
      checkRoom()
      fetching++
      return send(request, 0).finally(() => fetching--)
    }),

    'llm.open': checked([Prompt], ({ messages, ...header }) => {
      access.need('Calling a model', 'llm')
      checkRoom()
      const closing = new AbortController()
      const said = messages.map(({ role, content }): Message => {
        const message = { ...createPluginMessage(access.id, content), role }
        const [first] = message.content
        return first?.type === 'tool-result'
          ? { ...message, source: { kind: 'tool', callId: first.toolCallId } }
          : message
      })
      if (said.some(({ content }) => hasImage(content))) access.need('Sending an image', 'attachments')
      const stream = llm.stream({
        ...header,
        messages: said,
        purpose: access.id,
        signal: AbortSignal.any([closing.signal, unloaded.signal]),
      })
      answers.set(++lastAnswer, { chunks: stream[Symbol.asyncIterator](), closing })
      return lastAnswer
    }),
    'llm.inUse'() {
      access.need('Listing models', 'llm')
      const { sessionOptions, agents } = ctx
      const options = [sessionOptions.defaults(), ...agents.list().map(({ session }) => sessionOptions.of(session))]
      return [...new Set(options.map(({ model }) => model))].flatMap((model) => parseModelName(model ?? '') ?? [])
    },
    'llm.describe': checked(
      [Name, Name],
      (provider, model) => (access.need('Describing a model', 'llm'), llm.describe(provider, model)),
    ),
    'llm.pull': checked([z.int()], async (id) => (await answers.get(id)?.chunks.next())?.value as unknown),
    'llm.close': checked([z.int()], (id) => {
      answers.get(id)?.closing.abort()
      void answers.get(id)?.chunks.return?.()
      answers.delete(id)
    }),
  }
}
