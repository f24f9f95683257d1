// Turns the session's messages into pi-ai's. A message depends only on those before it, so the prefix stays stable.
import type * as Pi from '@earendil-works/pi-ai'
import {
  type Attachments,
  type ContentBlock,
  isObject,
  type LateText,
  type Message,
  type ResultBlock,
  type ToolCallBlock,
} from '#sdk'
import { createGrowingFold, orUndefined } from '#sdk/shared'
import type { PiModel } from './provider.ts'
import { inTags } from './think-tags.ts'

/** What a provider gave with a block and wants back. */
export type BlockReplay = {
  id?: string
  signature?: string
  redacted?: boolean
  namespace?: string
  /** Reasoning that came in the text. Models that think between calls want it back there. */
  tagged?: boolean
}

/** Kept with an assistant message. `blocks` runs parallel to its content. */
export type ReplayState = { api: string; blocks: BlockReplay[]; thinkingLevel?: string }

type Part = Pi.TextContent | Pi.ImageContent

/** Every image for the `openai-completions` protocol. It has `base64` in place of `data`. */
export type LateImage = Pi.ImageContent & { base64: LateText }

/** A multiple of three. Short strings are collected at once, where long ones pile up outside the heap. */
const SLICE_BYTES = 48 * 1024

export const NO_USAGE: Pi.Usage = {
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  totalTokens: 0,
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
}

interface Conversion {
  history: Pi.Message[]
  add(message: Message): void
}

/** A step only adds to the end, so only the end is converted. */
const foldConversion = createGrowingFold<Message, Conversion>()

export function toHistory(messages: readonly Message[], model: PiModel, attachments: Attachments): Pi.Message[] {
  const target = JSON.stringify([model.provider, model.id, model.api, model.input, model.compat])
  function add(conversion: Conversion, message: Message): Conversion {
    conversion.add(message)
    return conversion
  }
  return [...foldConversion(messages, () => startConversion(model, attachments), add, target).history]
}

function startConversion(model: PiModel, attachments: Attachments): Conversion {
  const history: Pi.Message[] = []
  const sentCalls = new Map<string, Pi.ToolCall>()
  const sentIds = new Set<string>()

  function toPart(block: ResultBlock): Part {
    if (block.type === 'text') return { type: 'text', text: block.text }
    const { id, mediaType, name = 'image' } = block.attachment
    if (!model.input.includes('image'))
      return { type: 'text', text: `[${name}: left out, as this model reads only text]` }
    const bytes = attachments.read(id)
    if (!bytes) return { type: 'text', text: `[${name}: no longer available]` }
    if (model.api === 'openai-completions') return readWhenSent(mediaType, bytes.length, () => attachments.read(id))
    return { type: 'image', mimeType: mediaType, data: Buffer.from(bytes).toString('base64') }
  }

  function toCall(block: ToolCallBlock, { id: given, signature, namespace }: BlockReplay): Pi.ToolCall {
    // A provider may tie its signatures to its own id, so that goes back unless it is malformed or taken.
    const id = given && /^[\w.:|+/=-]+$/.test(given) && !sentIds.has(given) ? given : block.id
    const name = block.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed'
    const call: Pi.ToolCall = {
      type: 'toolCall',
      id,
      name,
      // Providers reject arguments that are not an object. The call's result already tells the model its mistake.
      arguments: parseObject(block.arguments) ?? {},
      thoughtSignature: signature,
      namespace,
    }
    sentIds.add(id)
    sentCalls.set(block.id, call)
    return call
  }

  function toAnswerPart(block: ContentBlock, replay: BlockReplay = {}): Pi.AssistantMessage['content'] {
    const { signature, redacted } = replay
    if (block.type === 'tool-call') return [toCall(block, replay)]
    if (block.type === 'reasoning' && replay.tagged) return [{ type: 'text', text: inTags(block.text) }]
    if (block.type === 'reasoning')
      return [{ type: 'thinking', thinking: block.text.toWellFormed(), thinkingSignature: signature, redacted }]
    return block.type === 'text' ? [{ type: 'text', text: block.text, textSignature: signature }] : []
  }

  function addAnswer(message: Message): void {
    if (!message.content.some((block) => block.type === 'tool-call' || (block.type === 'text' && block.text.trim())))
      return
    const replay = replayFor(message, model)
    history.push({
      role: 'assistant',
      content: message.content.flatMap((block, index) => toAnswerPart(block, replay?.blocks[index])),
      // pi-ai drops the reasoning of a message that it takes for another model's.
      api: replay?.api ?? 'foreign',
      provider: model.provider,
      model: model.id,
      providerThinkingLevel: replay?.thinkingLevel,
      usage: NO_USAGE,
      stopReason: 'stop',
      timestamp: 0,
    })
  }

  function addInput(message: Message): void {
    const parts: Part[] = []
    for (const block of message.content) {
      if (block.type === 'image' || (block.type === 'text' && block.text.trim())) parts.push(toPart(block))
      if (block.type !== 'tool-result') continue
      const call = sentCalls.get(block.toolCallId)
      if (!call) continue
      const content = block.content.map(toPart)
      history.push({
        role: 'toolResult',
        toolCallId: call.id,
        toolName: call.name,
        content,
        isError: block.isError,
        timestamp: 0,
      })
    }
    if (parts.length === 0) return
    // Plain text goes as a string, which even the simplest servers accept.
    const isPlain = parts.every((part) => part.type === 'text')
    history.push({ role: 'user', content: isPlain ? parts.map(({ text }) => text).join('\n\n') : parts, timestamp: 0 })
  }

  function add(message: Message): void {
    if (message.role === 'assistant') addAnswer(message)
    else addInput(message)
  }

  return { history, add }
}

/** Our own client sends images one at a time, so none stays in memory. */
function readWhenSent(mimeType: string, size: number, load: () => Uint8Array | undefined): LateImage {
  function* read(): Generator<string> {
    const bytes = load()
    if (!bytes) throw new Error('An image was deleted while it was being sent.')
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    for (let at = 0; at < size; at += SLICE_BYTES) yield buffer.toString('base64', at, at + SLICE_BYTES)
  }
  return { type: 'image', mimeType, data: '', base64: { bytes: 4 * Math.ceil(size / 3), read } }
}

/** The record of a message, if this very model wrote it and nothing has reshaped it since. */
function replayFor({ source, content }: Message, model: PiModel): ReplayState | undefined {
  if (source.kind !== 'model' || source.provider !== model.provider) return undefined
  const state = source.replayState as Partial<ReplayState> | undefined
  const isIntact = state?.api === model.api && state.blocks?.length === content.length
  if (isIntact && source.model === model.id) return state as ReplayState

  // DeepSeek wants all its reasoning back and signs none, so that of a sibling model or a stopped answer goes too.
  const compat = model.compat as Pi.OpenAICompletionsCompat | undefined
  if (!compat?.requiresReasoningContentOnAssistantMessages) return undefined
  const blocks = content.map(({ type }) => (type === 'reasoning' ? { signature: 'reasoning_content' } : {}))
  return { api: model.api, blocks }
}

export function parseObject(text: string): Pi.JsonObject | undefined {
  const wellFormed = (_key: string, each: unknown): unknown => (typeof each === 'string' ? each.toWellFormed() : each)
  const value: unknown = orUndefined(() => JSON.parse(text, wellFormed))
  return isObject(value) ? (value as Pi.JsonObject) : undefined
}
