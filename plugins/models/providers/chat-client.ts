// The client for OpenAI's chat protocol. pi-ai's builds an SDK client and encodes the whole history at every step, which
// is a third of a step's time.
import type * as Pi from '@earendil-works/pi-ai'
import { createParser } from 'eventsource-parser'
import { messageOf } from '#sdk'
import { toChatBody } from './chat-body.ts'
import { ChatReply, type Chunk } from './chat-reply.ts'
import { dialectOf } from './dialects.ts'
import { chatEndpoint, type OwnRequest } from './endpoint.ts'
import { parseObject } from './history.ts'
import type { PiModel } from './provider.ts'

/** Ends with `done` or `error`. */
export async function* streamChat(
  model: PiModel,
  context: Pi.Context,
  request: OwnRequest,
): AsyncGenerator<Pi.AssistantMessageEvent> {
  const { exchange, signal } = request
  const reply = new ChatReply(model)
  try {
    const dialect = dialectOf(model)
    const { url, headers, modelId } = await chatEndpoint(model, dialect, context, request)
    const body = toChatBody({ ...model, id: modelId }, dialect, context, request)
    for await (const events of eventsIn(exchange.post(url, { body, headers, signal }))) {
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
