// A model server that answers from a script, over real HTTP on loopback. Node runs this file as it is.
import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { anthropic } from './scripted-model/anthropic.ts'
import { gemini } from './scripted-model/gemini.ts'
import { openAiChat } from './scripted-model/openai-chat.ts'
import { openAiResponses } from './scripted-model/openai-responses.ts'
import type { Answer, Frames, ScriptedCall, ScriptedUsage } from './scripted-model/wire.ts'

interface ScriptedRequest {
  /** With its query. */
  path: string
  headers: IncomingHttpHeaders
  /** Parsed when it is first read. Its shape is the protocol's. */
  // oxlint-disable-next-line typescript/no-explicit-any
  readonly body: any
  raw: string
  /** `performance.now()` at its arrival. */
  time: number
}

export interface StreamedReply {
  text?: string
  reasoning?: string
  calls?: ScriptedCall[]
  usage?: ScriptedUsage
  /** The answer ran into the output limit. */
  finish?: 'length'
  chunkDelayMs?: number
  /** Sends keep-alives until this settles, and then the answer. */
  queue?: Promise<unknown>
  /** Streams the text, then waits for this before the calls and the finish. */
  hold?: Promise<unknown>
  /** Ends the response without the events that finish an answer. */
  truncate?: true
}

export interface RawReply {
  status: number
  headers?: Record<string, string>
  /** A string is sent as it is, an async iterable piece by piece, and anything else as JSON. */
  body?: string | AsyncIterable<string> | object
}

type FixedReply = string | StreamedReply | RawReply
type Reply = FixedReply | ((request: ScriptedRequest) => FixedReply | Promise<FixedReply>)

type Protocol = 'openai-completions' | 'openai-responses' | 'anthropic-messages' | 'google-generative-ai'

export interface ScriptedModel {
  /** The base URL for `openai-completions`. */
  url: string
  /** The base URL for each protocol. */
  urls: Record<Protocol, string>
  /** The requests for an answer. */
  requests: ScriptedRequest[]
  /** The requests for the list of models, which take nothing from the script. */
  listings: ScriptedRequest[]
  /** The ids that it lists. */
  models: string[]
  /** JSON to answer a GET with, by its path, as a local server’s own API does. */
  pages: Record<string, object>
  script(...replies: Reply[]): void
  /** Answers whenever the script is empty. */
  otherwise(reply: Reply): void
  close(): Promise<void>
}

const ROUTES: [path: RegExp, encode: (answer: Answer) => Frames][] = [
  [/^\/(\w+\/)*v\d\w*\/chat\/completions$/, openAiChat],
  [/\/responses$/, openAiResponses],
  [/^\/v1\/messages$/, anthropic],
  [/\/models\/[^/]+:streamGenerateContent$/, gemini],
]

function failure(status: number, message: string): RawReply {
  return { status, body: { error: { type: 'invalid_request_error', message } } }
}

export async function startScriptedModel(): Promise<ScriptedModel> {
  const queue: Reply[] = []
  let fallback: Reply = failure(400, 'The scripted model has no reply left: its script ran out.')

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const request = await receive(incoming)
    const [path = ''] = request.path.split('?')
    const page = incoming.method === 'GET' && model.pages[path]
    if (page) return sendRaw(response, { status: 200, body: page })
    if (incoming.method === 'GET' && /\/v\d\w*\/models$/.test(path)) {
      model.listings.push(request)
      return sendRaw(response, { status: 200, body: listing(path, model.models) })
    }
    const encode = ROUTES.find(([pattern]) => pattern.test(path))?.[1]
    if (!encode) return sendRaw(response, failure(404, `The scripted model has nothing at ${path}.`))

    const number = model.requests.push(request)
    const next = queue.shift() ?? fallback
    const fixed = typeof next === 'function' ? await next(request) : next
    const reply = typeof fixed === 'string' ? { text: fixed } : fixed
    if ('status' in reply) return sendRaw(response, reply)
    return sendStream(response, encode(complete(reply, number, request)), reply)
  }

  const server = createServer({ noDelay: true, keepAliveTimeout: 60_000 }, (incoming, response) => {
    serve(incoming, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy()
      else void sendRaw(response, failure(400, `The script failed: ${String(error)}`))
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`

  const model: ScriptedModel = {
    url: `${origin}/v1`,
    urls: {
      'openai-completions': `${origin}/v1`,
      'openai-responses': `${origin}/v1`,
      'anthropic-messages': origin,
      'google-generative-ai': `${origin}/v1beta`,
    },
    requests: [],
    listings: [],
    models: ['model'],
    pages: {},
    script: (...replies) => void queue.push(...replies),
    otherwise: (reply) => void (fallback = reply),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve())
        server.closeAllConnections()
      }),
  }
  return model
}

async function receive(incoming: IncomingMessage): Promise<ScriptedRequest> {
  const time = performance.now()
  const raw = await readText(incoming)
  let body: unknown
  return {
    path: incoming.url ?? '/',
    headers: incoming.headers,
    raw,
    time,
    get body() {
      return (body ??= raw ? JSON.parse(raw) : undefined)
    },
  }
}

function listing(path: string, ids: string[]): object {
  if (!path.startsWith('/v1beta/')) return { object: 'list', data: ids.map((id) => ({ id, object: 'model' })) }
  return { models: ids.map((id) => ({ name: `models/${id}`, supportedGenerationMethods: ['generateContent'] })) }
}

function complete(reply: StreamedReply, number: number, request: ScriptedRequest): Answer {
  const words = (text = ''): string[] => text.match(/\S+\s*|\s+/g) ?? []
  return {
    id: `scripted${number}`,
    model: /"model":"([^"]*)"/.exec(request.raw)?.[1] ?? 'model',
    reasoning: words(reply.reasoning),
    text: words(reply.text),
    calls: (reply.calls ?? []).map(({ id, name, args }, index) => ({
      id: id ?? `call_${number}_${index}`,
      name,
      args: typeof args === 'string' ? args : JSON.stringify(args),
    })),
    usage: { inputTokens: 10, outputTokens: 5, cacheReadTokens: 0, ...reply.usage },
    cutOff: reply.finish === 'length',
  }
}

async function sendStream(response: ServerResponse, frames: Frames, reply: StreamedReply): Promise<void> {
  const { chunkDelayMs, hold, queue, truncate } = reply
  const rest = truncate ? frames.calls : [...frames.calls, ...frames.finish]
  response.setHeader('content-type', 'text/event-stream')
  if (queue) await keepAlive(response, queue)
  if (!chunkDelayMs && !hold) return void response.end([...frames.text, ...rest].join(''))

  async function write(events: string[]): Promise<void> {
    // By the clock, so that the timer's slack does not add up.
    let due = performance.now()
    for (const event of events) {
      if (response.destroyed) return
      response.write(event)
      if (chunkDelayMs) await sleep(Math.max(0, (due += chunkDelayMs) - performance.now()))
    }
  }
  await write(frames.text)
  await hold
  await write(rest)
  response.end()
}

async function keepAlive(response: ServerResponse, until: Promise<unknown>): Promise<void> {
  const timer = setInterval(() => response.write(': keep-alive\n\n'), 20)
  await Promise.race([until, once(response, 'close')]).finally(() => clearInterval(timer))
}

async function sendRaw(response: ServerResponse, { status, headers, body = '' }: RawReply): Promise<void> {
  response.setHeader('content-type', 'application/json')
  response.writeHead(status, headers)
  if (typeof body === 'string') return void response.end(body)
  if (!(Symbol.asyncIterator in body)) return void response.end(JSON.stringify(body))
  for await (const piece of body) {
    if (response.destroyed) return
    response.write(piece)
  }
  response.end()
}
