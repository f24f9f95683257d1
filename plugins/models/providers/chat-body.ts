// The body of a request in OpenAI's chat protocol. Each message is encoded once, however many steps repeat it.
import type * as Pi from '@earendil-works/pi-ai'
import { decodeThinkingSignature } from '@earendil-works/pi-ai/api/openai-completions-reasoning'
import { clampMaxTokensToContext } from '@earendil-works/pi-ai/api/simple-options'
import { clampThinkingLevel } from '@earendil-works/pi-ai/models'
import { normalizeContext } from '@earendil-works/pi-ai/utils/transcript'
import type { PiModel } from './provider.ts'

export type ChatOptions = Pick<Pi.SimpleStreamOptions, 'reasoning' | 'temperature' | 'maxTokens'>

type Part = Pi.TextContent | Pi.ImageContent

const encodings = new WeakMap<object, string>()

export function toChatBody(model: PiModel, context: Pi.Context, options: ChatOptions): string {
  const { systemPrompt, tools = [] } = context
  const system = systemPrompt ? [encode({ role: 'system', content: systemPrompt })] : []
  const messages = [...system, ...encodeHistory(context.messages, model)].join(',')
  const offered = tools.map((tool) => {
    const { name, description, parameters } = tool
    return remembered(tool, () => ({ type: 'function', function: { name, description, parameters } }))
  })
  const head = `{"model":${encode(model.id)},"messages":[${messages}]${offered.length > 0 ? `,"tools":[${offered.join(',')}]` : ''}`

  const wanted = options.maxTokens ?? model.maxTokens
  // Tokens are estimated only where the window might be too small for the answer.
  const isRoomy = !wanted || head.length + wanted < model.contextWindow
  const limit = isRoomy ? wanted : clampMaxTokensToContext(model, normalizeContext(context), wanted)
  const rest = {
    stream: true,
    stream_options: { include_usage: true },
    [compatOf(model).maxTokensField ?? 'max_tokens']: limit || undefined,
    temperature: options.temperature,
    ...thinkingFields(model, options),
  }
  return `${head},${JSON.stringify(rest).slice(1)}`
}

function compatOf(model: PiModel): Pi.OpenAICompletionsCompat {
  return (model.compat ?? {}) as Pi.OpenAICompletionsCompat
}

/** Servers reject half a character. */
function encode(value: unknown): string {
  return JSON.stringify(value, (_key, each: unknown) => (typeof each === 'string' ? each.toWellFormed() : each))
}

function remembered(source: object, toWire: () => object): string {
  const text = encodings.get(source) ?? encode(toWire())
  encodings.set(source, text)
  return text
}

function thinkingFields(model: PiModel, { reasoning }: ChatOptions): object {
  if (!model.reasoning) return {}
  const level = reasoning ? clampThinkingLevel(model, reasoning) : 'off'
  const word = model.thinkingLevelMap?.[level]
  const effort = { reasoning_effort: word ?? (level === 'off' ? undefined : level) }
  if (compatOf(model).thinkingFormat !== 'deepseek' || word === null) return effort
  return level === 'off' ? { thinking: { type: 'disabled' } } : { thinking: { type: 'enabled' }, ...effort }
}

/** The protocol wants a result for every call straight after the answer, and takes images only from the user. */
function encodeHistory(messages: Pi.Message[], model: PiModel): string[] {
  const encoded: string[] = []
  let unanswered: string[] = []
  let images: Pi.ImageContent[] = []

  function endResults(): void {
    for (const id of unanswered) encoded.push(encode(toResult(id, 'The call has no result.')))
    const [first] = images
    const caption: Part = { type: 'text', text: 'The images in the results above:' }
    if (first) encoded.push(remembered(first, () => ({ role: 'user', content: [caption, ...images].map(toPart) })))
    unanswered = []
    images = []
  }

  for (const message of messages) {
    if (message.role === 'toolResult') {
      if (!unanswered.includes(message.toolCallId)) continue
      unanswered = unanswered.filter((id) => id !== message.toolCallId)
      for (const part of message.content) if (part.type === 'image') images.push(part)
      encoded.push(remembered(message, () => toResult(message.toolCallId, resultText(message.content))))
      continue
    }
    endResults()
    if (message.role === 'assistant') {
      for (const part of message.content) if (part.type === 'toolCall') unanswered.push(part.id)
      encoded.push(remembered(message, () => toAnswer(message, model)))
    } else encoded.push(remembered(message, () => toInput(message.content)))
  }
  endResults()
  return encoded
}

function toPart(part: Part): object {
  if (part.type === 'text') return { type: 'text', text: part.text }
  return { type: 'image_url', image_url: { url: `data:${part.mimeType};base64,${part.data}` } }
}

function toInput(content: string | Part[]): object {
  return { role: 'user', content: typeof content === 'string' ? content : content.map(toPart) }
}

function toResult(id: string, content: string): object {
  return { role: 'tool', content, tool_call_id: id }
}

function resultText(parts: Part[]): string {
  const text = parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n')
  if (text.trim()) return text
  return parts.some(({ type }) => type === 'image') ? '(an image, which follows)' : '(no output)'
}

function toAnswer({ content }: Pi.AssistantMessage, model: PiModel): object {
  const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('')
  const calls = content
    .filter((part) => part.type === 'toolCall')
    .map(({ id, name, arguments: args }) => ({ id, type: 'function', function: { name, arguments: encode(args) } }))
  const needsReasoning = model.reasoning && compatOf(model).requiresReasoningContentOnAssistantMessages
  return {
    role: 'assistant',
    content: text.trim() ? text : null,
    reasoning_content: needsReasoning ? '' : undefined,
    ...reasoningFields(content.filter((part) => part.type === 'thinking')),
    tool_calls: calls.length > 0 ? calls : undefined,
  }
}

/** Reasoning goes back in the fields that it came in. Another model's has no signature, and is left out. */
function reasoningFields(thoughts: Pi.ThinkingContent[]): object {
  const signature = decodeThinkingSignature(thoughts[0]?.thinkingSignature)
  if (!signature) return {}
  if (signature.kind === 'details') return { reasoning_details: signature.details }
  const text = thoughts.map(({ thinking }) => thinking).join('\n')
  return {
    ...(signature.field && text.trim() && { [signature.field]: text }),
    reasoning_opaque: signature.kind === 'opaque' ? signature.opaque : undefined,
  }
}
