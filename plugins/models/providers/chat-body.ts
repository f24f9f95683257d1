// The body of a request in OpenAI's chat protocol. Each message is encoded once, however many steps repeat it.
import type * as Pi from '@earendil-works/pi-ai'
import { decodeThinkingSignature } from '@earendil-works/pi-ai/api/openai-completions-reasoning'
import { type PostBody, wholeText } from '#sdk'
import { type Dialect, thinkingFields } from './dialects.ts'
import type { LateImage } from './history.ts'
import type { PiModel } from './provider.ts'

export type ChatOptions = Pick<Pi.SimpleStreamOptions, 'reasoning' | 'temperature' | 'maxTokens' | 'sessionId'>

type Part = Pi.TextContent | Pi.ImageContent

const encodings = new WeakMap<object, PostBody>()

export function toChatBody(model: PiModel, dialect: Dialect, context: Pi.Context, options: ChatOptions): PostBody {
  const { systemPrompt, tools = [] } = context
  const system = systemPrompt ? [encode({ role: 'system', content: systemPrompt })] : []
  const history = encodeHistory(context.messages, model, dialect)
  const offered = tools.map((tool) => {
    const { name, description, parameters } = tool
    return remembered(tool, () => encode({ type: 'function', function: { name, description, parameters } }))
  })
  if (dialect.cacheControlFormat === 'anthropic') for (const list of [system, history, offered]) markLastForCache(list)

  const limit = options.maxTokens ?? model.maxTokens
  const rest = JSON.stringify({
    stream: true,
    stream_options: { include_usage: true },
    store: dialect.supportsStore ? false : undefined,
    prompt_cache_key: dialect.promptCacheKeyMode === 'enabled' ? options.sessionId : undefined,
    tool_stream: (dialect.zaiToolStream && offered.length > 0) || undefined,
    [dialect.maxTokensField ?? 'max_tokens']: limit || undefined,
    temperature: options.temperature,
    ...thinkingFields(model, dialect, options.reasoning, limit),
  })
  const toolsField = offered.length > 0 ? `"tools":[${offered.map(wholeText).join(',')}],` : ''
  return joined(`{"model":${encode(model.id)},"messages":[`, [...system, ...history], `],${toolsField}${rest.slice(1)}`)
}

/** With commas between the items. Neighbouring strings become one. */
function joined(opening: string, items: PostBody[], ending: string): PostBody {
  if (items.every((item) => typeof item === 'string')) return opening + items.join(',') + ending
  const parts: Exclude<PostBody, string> = []
  let text = opening
  for (const part of items.flatMap((item, index) => (index > 0 ? [',', item].flat() : item))) {
    if (typeof part !== 'string') parts.push(text, part)
    text = typeof part === 'string' ? text + part : ''
  }
  return [...parts, text + ending]
}

/** Anthropic's models cache only up to a mark, which goes on a tool itself and on the last text of a message. */
function markLastForCache(encoded: PostBody[]): void {
  const last = encoded.pop()
  if (!last) return
  const item = JSON.parse(wholeText(last)) as { content?: string | { type: string; text?: string }[] }
  if (typeof item.content === 'string') item.content = [{ type: 'text', text: item.content }]
  const marked = item.content ? item.content.findLast(({ type }) => type === 'text') : item
  if (marked) Object.assign(marked, { cache_control: { type: 'ephemeral' } })
  encoded.push(JSON.stringify(item))
}

/** Servers reject half a character. */
function encode(value: unknown): string {
  return JSON.stringify(value, (_key, each: unknown) => (typeof each === 'string' ? each.toWellFormed() : each))
}

function remembered(source: object, toWire: () => PostBody): PostBody {
  const text = encodings.get(source) ?? toWire()
  encodings.set(source, text)
  return text
}

/** The protocol wants a result for every call straight after the answer, and takes images only from the user. */
function encodeHistory(messages: Pi.Message[], model: PiModel, dialect: Dialect): PostBody[] {
  const encoded: PostBody[] = []
  let unanswered: string[] = []
  let images: Pi.ImageContent[] = []

  function endResults(): void {
    for (const id of unanswered) encoded.push(encode(toResult(id, 'The call has no result.')))
    const [first] = images
    const caption: Part = { type: 'text', text: 'The images in the results above:' }
    if (first) encoded.push(remembered(first, () => encodeInput([caption, ...images])))
    unanswered = []
    images = []
  }

  for (const message of messages) {
    if (message.role === 'toolResult') {
      if (!unanswered.includes(message.toolCallId)) continue
      unanswered = unanswered.filter((id) => id !== message.toolCallId)
      for (const part of message.content) if (part.type === 'image') images.push(part)
      encoded.push(remembered(message, () => encode(toResult(message.toolCallId, resultText(message.content)))))
      continue
    }
    endResults()
    if (message.role === 'assistant') {
      for (const part of message.content) if (part.type === 'toolCall') unanswered.push(part.id)
      encoded.push(remembered(message, () => encode(toAnswer(message, model, dialect))))
    } else encoded.push(remembered(message, () => encodeInput(message.content)))
  }
  endResults()
  return encoded
}

function encodePart(part: Part): PostBody {
  if (part.type === 'text') return encode({ type: 'text', text: part.text })
  const empty = encode({ type: 'image_url', image_url: { url: `data:${part.mimeType};base64,` } })
  return [empty.slice(0, -3), (part as LateImage).base64, empty.slice(-3)]
}

function encodeInput(content: string | Part[]): PostBody {
  if (typeof content === 'string') return encode({ role: 'user', content })
  return joined('{"role":"user","content":[', content.map(encodePart), ']}')
}

function toResult(id: string, content: string): object {
  return { role: 'tool', content, tool_call_id: id }
}

function resultText(parts: Part[]): string {
  const text = parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n')
  if (text.trim()) return text
  return parts.some(({ type }) => type === 'image') ? '(an image, which follows)' : '(no output)'
}

function toAnswer({ content }: Pi.AssistantMessage, model: PiModel, dialect: Dialect): object {
  const texts = content.filter((part) => part.type === 'text')
  const text = texts.map((part) => part.text).join('')
  const calls = content
    .filter((part) => part.type === 'toolCall')
    .map(({ id, name, arguments: args, thoughtSignature }) => ({
      id,
      type: 'function',
      function: { name, arguments: encode(args) },
      extra_content: signedByGemini(thoughtSignature),
    }))
  const thoughts = content.filter((part) => part.type === 'thinking')
  const needsReasoning = model.reasoning && dialect.requiresReasoningContentOnAssistantMessages
  return {
    role: 'assistant',
    // Some gateways reject `null`.
    content: text.trim() ? text : '',
    reasoning_content: needsReasoning ? '' : undefined,
    ...reasoningFields(thoughts, dialect),
    tool_calls: calls.length > 0 ? calls : undefined,
    extra_content: signedByGemini(texts.at(-1)?.textSignature),
  }
}

function signedByGemini(signature: string | undefined): object | undefined {
  return signature ? { google: { thought_signature: signature } } : undefined
}

/** Reasoning goes back in the fields that it came in. Another model's has no signature, and is left out. */
function reasoningFields(thoughts: Pi.ThinkingContent[], { reasoningField }: Dialect): object {
  const signature = decodeThinkingSignature(thoughts[0]?.thinkingSignature)
  if (!signature) return {}
  if (signature.kind === 'details') return { reasoning_details: signature.details }
  const text = thoughts.map(({ thinking }) => thinking).join('\n')
  return {
    ...(signature.field && text.trim() && { [reasoningField ?? signature.field]: text }),
    reasoning_opaque: signature.kind === 'opaque' ? signature.opaque : undefined,
  }
}
