// Bridle's own client for OpenAI's chat protocol. pi-ai's builds an SDK client and encodes the whole history at every
// step, which was a third of a step's time.
import type * as Pi from '@earendil-works/pi-ai'
import { createParser } from 'eventsource-parser'
import { messageOf } from '#sdk'
import { CATALOG } from './catalog.ts'
import { type ChatOptions, toChatBody } from './chat-body.ts'
import { ChatReply, type Chunk } from './chat-reply.ts'
import type { Exchange } from './exchange.ts'
import { parseObject } from './history.ts'
import type { PiModel } from './provider.ts'

/** Services with a dialect of their own, which pi-ai recognises by their address. */
const DIALECTS =
  /\b(z\.ai|bigmodel\.cn|together\.(ai|xyz)|moonshot\.\w+|openrouter\.ai|cloudflare\.com|nvidia\.com|ant-ling\.com|x\.ai|openai\.com|opencode\.ai|cerebras\.ai)\b/i

interface ChatRequest extends ChatOptions {
  exchange: Exchange
  key?: string
  userAgent: string
  signal: AbortSignal
}

export function speaksPlainChat({ api, provider, baseUrl }: PiModel): boolean {
  return api === 'openai-completions' && (provider === 'deepseek' || !CATALOG.has(provider)) && !DIALECTS.test(baseUrl)
}

/** Ends with `done` or `error`. */
export async function* streamChat(
  model: PiModel,
  context: Pi.Context,
  { exchange, key, userAgent, signal, ...options }: ChatRequest,
): AsyncGenerator<Pi.AssistantMessageEvent> {
  const reply = new ChatReply(model)
  const body = toChatBody(model, context, options)
  const headers = {
    accept: 'application/json',
    'content-type': 'application/json',
    'user-agent': userAgent,
    ...(key && { authorization: `Bearer ${key}` }),
  }
  try {
    for await (const events of eventsIn(
      exchange.post(`${model.baseUrl}/chat/completions`, { body, headers, signal }),
    )) {
      for (const data of events) {
        if (data.startsWith('[DONE]')) return yield reply.end()
        const chunk = (JSON.parse(data) ?? {}) as Chunk
        if (chunk.error) return yield reply.fail(data)
        for (const event of reply.add(chunk)) yield event
      }
    }
    yield reply.end()
  } catch (error) {
    yield reply.fail(messageOf(error))
  }
}

/** The data of the server-sent events that each piece of text completes. */
async function* eventsIn(pieces: AsyncIterable<string>): AsyncGenerator<string[]> {
  const events: string[] = []
  const parser = createParser({
    onEvent({ event, data }) {
      if (event === 'error') events.push(JSON.stringify({ error: parseObject(data) ?? data }))
      else if (data.trim()) events.push(data)
    },
  })
  for await (const piece of pieces) {
    parser.feed(piece)
    yield events.splice(0)
  }
  // Some servers leave out the blank line after their last event. One that was cut short is not an event.
  parser.feed('\n\n')
  yield events.filter(parseObject)
}
