import type * as Pi from '@earendil-works/pi-ai'
import {
  appendOpenAIReasoningDetail,
  encodeThinkingSignature,
  OPENAI_COMPLETIONS_REASONING_FIELDS,
  type OpenAICompletionsReasoningField,
  type OpenAIReasoningDetail,
  parseOpenAIReasoningDetail,
} from '@earendil-works/pi-ai/api/openai-completions-reasoning'
import { calculateCost } from '@earendil-works/pi-ai/models'
import { applyOpenRouterReportedCost, isOpenRouterModel } from '@earendil-works/pi-ai/utils/openrouter-cost'
import { createCallRepair } from './gateway-calls.ts'
import { NO_USAGE, parseObject } from './history.ts'
import type { PiModel } from './provider.ts'

type Usage = Parameters<typeof applyOpenRouterReportedCost>[1] & {
  prompt_tokens?: number
  completion_tokens?: number
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number }
  prompt_cache_hit_tokens?: number
  cached_tokens?: number
}

/** Gemini signs its thinking here, on a call or on the answer, and wants that back. */
interface Signed {
  extra_content?: { google?: { thought_signature?: unknown } | null } | null
}

interface Delta
  extends Signed, Partial<Record<OpenAICompletionsReasoningField | 'reasoning_opaque' | 'content', unknown>> {
  reasoning_details?: unknown
  /** As `createCallRepair` leaves them. */
  tool_calls?: (Signed & { index: number; id: string; function: { name: string; arguments: string } })[] | null
}

export interface Chunk {
  error?: unknown
  usage?: Usage
  choices?: { delta?: Delta; finish_reason?: string | null; native_finish_reason?: unknown; usage?: Usage }[]
}

type Events = Generator<Pi.AssistantMessageEvent>

const ENDINGS = new Map<string | undefined, 'stop' | 'length' | 'toolUse'>([
  ['stop', 'stop'],
  ['end', 'stop'],
  ['length', 'length'],
  ['tool_calls', 'toolUse'],
  ['function_call', 'toolUse'],
])

const isText = (value: unknown): value is string => typeof value === 'string' && value !== ''

function signatureIn({ extra_content: extra }: Signed): string | undefined {
  const signature = extra?.google?.thought_signature
  return isText(signature) ? signature : undefined
}

/** Puts one answer together from the chunks of OpenAI's chat protocol, in the events that pi-ai's clients give. */
export class ChatReply {
  private readonly message: Pi.AssistantMessage
  private readonly repairCalls = createCallRepair()
  private readonly calls: { part: Pi.ToolCall; text: string }[] = []
  private readonly details: OpenAIReasoningDetail[] = []
  private text?: Pi.TextContent
  private thought?: Pi.ThinkingContent
  private field?: OpenAICompletionsReasoningField
  private opaque?: string
  private signature?: string
  /** Why the answer stopped, in the word of the service behind a gateway. */
  private nativeReason?: string

  constructor(private readonly model: PiModel) {
    const { api, provider, id } = model
    const origin = { api, provider, model: id, timestamp: 0 }
    this.message = { role: 'assistant', content: [], usage: NO_USAGE, stopReason: 'pending', ...origin }
  }

  *add(chunk: Chunk): Events {
    this.repairCalls(chunk)
    const choice = chunk.choices?.[0]
    const usage = chunk.usage ?? choice?.usage
    if (usage) this.count(usage)
    if (choice?.finish_reason) this.message.rawStopReason = choice.finish_reason
    if (isText(choice?.native_finish_reason)) this.nativeReason = choice.native_finish_reason
    if (!choice?.delta) return
    this.signature = signatureIn(choice.delta) ?? this.signature
    yield* this.addReasoning(choice.delta)
    yield* this.addText(choice.delta)
    yield* this.addCalls(choice.delta)
  }

  /** The last event, once the stream is over. */
  end(): Pi.AssistantMessageEvent {
    const { message, thought, details, field, opaque } = this
    const reason = ENDINGS.get(message.rawStopReason)
    if (!message.rawStopReason) return this.fail('the stream ended without finishing')
    if (!reason)
      return this.fail(
        `the answer stopped with: ${[this.nativeReason, message.rawStopReason].filter(Boolean).join(', ')}`,
      )
    if (this.text) this.text.textSignature = this.signature
    for (const { part, text } of this.calls) part.arguments = parseObject(text) ?? {}
    if (thought) {
      if (details.length > 0) thought.thinkingSignature = encodeThinkingSignature({ kind: 'details', details })
      else thought.thinkingSignature = opaque ? encodeThinkingSignature({ kind: 'opaque', field, opaque }) : field
    }
    return { type: 'done', reason, message: { ...message, stopReason: reason } }
  }

  fail(errorMessage: string): Pi.AssistantMessageEvent {
    return { type: 'error', reason: 'error', error: { ...this.message, stopReason: 'error', errorMessage } }
  }

  /** Where a part is. A new one goes at the end. */
  private place(part: Pi.AssistantMessage['content'][number]): { contentIndex: number; partial: Pi.AssistantMessage } {
    const { content } = this.message
    if (!content.includes(part)) content.push(part)
    return { contentIndex: content.indexOf(part), partial: this.message }
  }

  private *addReasoning(delta: Delta): Events {
    const field = OPENAI_COMPLETIONS_REASONING_FIELDS.find((name) => isText(delta[name]))
    const given: unknown[] = Array.isArray(delta.reasoning_details) ? delta.reasoning_details : []
    for (const detail of given.map(parseOpenAIReasoningDetail))
      if (detail) appendOpenAIReasoningDetail(this.details, detail)
    if (isText(delta.reasoning_opaque)) this.opaque = delta.reasoning_opaque
    if (!field && !this.opaque && this.details.length === 0) return
    if (!this.thought) {
      this.thought = { type: 'thinking', thinking: '' }
      yield { type: 'thinking_start', ...this.place(this.thought) }
    }
    if (!field) return
    this.field = field
    const piece = delta[field] as string
    this.thought.thinking += piece
    yield { type: 'thinking_delta', delta: piece, ...this.place(this.thought) }
  }

  private *addText({ content }: Delta): Events {
    if (!isText(content)) return
    if (!this.text) {
      this.text = { type: 'text', text: '' }
      yield { type: 'text_start', ...this.place(this.text) }
    }
    this.text.text += content
    yield { type: 'text_delta', delta: content, ...this.place(this.text) }
  }

  private *addCalls({ tool_calls: pieces }: Delta): Events {
    for (const { index, id, function: piece, ...signed } of pieces ?? []) {
      const isNew = !this.calls[index]
      const call = (this.calls[index] ??= { part: { type: 'toolCall', id, name: '', arguments: {} }, text: '' })
      call.part.name ||= piece.name
      call.part.thoughtSignature ??= signatureIn(signed)
      call.text += piece.arguments
      if (isNew) yield { type: 'toolcall_start', ...this.place(call.part) }
      yield { type: 'toolcall_delta', delta: piece.arguments, ...this.place(call.part) }
    }
  }

  private count(given: Usage): void {
    const { prompt_tokens_details: cache } = given
    const cacheRead = cache?.cached_tokens ?? given.prompt_cache_hit_tokens ?? given.cached_tokens ?? 0
    const cacheWrite = cache?.cache_write_tokens ?? 0
    const input = Math.max(0, (given.prompt_tokens ?? 0) - cacheRead - cacheWrite)
    const output = given.completion_tokens ?? 0
    const totalTokens = input + output + cacheRead + cacheWrite
    this.message.usage = { input, output, cacheRead, cacheWrite, totalTokens, cost: { ...NO_USAGE.cost } }
    calculateCost(this.model, this.message.usage)
    if (isOpenRouterModel(this.model)) applyOpenRouterReportedCost(this.message.usage, given)
  }
}
