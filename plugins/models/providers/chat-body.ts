// The body of a request in OpenAI's chat protocol. Each message is encoded once, however many steps repeat it.
import type * as Pi from '@earendil-works/pi-ai'
import { decodeThinkingSignature } from '@earendil-works/pi-ai/api/openai-completions-reasoning'
import { type PostBody, wholeText } from '#sdk'
import { createGrowingFold } from '#sdk/shared'
import { type Dialect, thinkingFields } from './dialects.ts'
import type { LateImage } from './history.ts'
import { JsonList } from './json-list.ts'
import type { PiModel } from './provider.ts'

export type ChatOptions = Pick<Pi.SimpleStreamOptions, 'reasoning' | 'temperature' | 'maxTokens' | 'sessionId'>

type Part = Pi.TextContent | Pi.ImageContent

interface History {
  list: JsonList
  /** Of the last answer: the calls that have no result yet, and the images in the results. */
  unanswered: string[]
  images: Pi.ImageContent[]
}

const encodedTools = new WeakMap<Pi.Tool, string>()
const foldHistory = createGrowingFold<Pi.Message, History>()
const emptyHistory = (): History => ({ list: new JsonList(), unanswered: [], images: [] })

export function toChatBody(model: PiModel, dialect: Dialect, context: Pi.Context, options: ChatOptions): PostBody {
  const { systemPrompt, tools = [] } = context
  const system = systemPrompt ? [encode({ role: 'system', content: systemPrompt })] : []
  const history = foldHistory(context.messages, emptyHistory, (soFar, message) =>
    addMessage(soFar, message, model, dialect),
  )
  const latest = [...(history.list.last ? [history.list.last] : []), ...endOfResults(history)]
  const offered: PostBody[] = tools.map(encodeTool)
  if (dialect.cacheControlFormat === 'anthropic') for (const list of [system, latest, offered]) markLastForCache(list)
  const messages = latest.map((item, index) => (index === 0 ? [...history.list.earlier(), item].flat() : item))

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
  return joined(
    `{"model":${encode(model.id)},"messages":[`,
    [...system, ...messages],
    `],${toolsField}${rest.slice(1)}`,
  )
}

/** With commas between the items. Neighbouring strings become one. */
function joined(opening: string, items: PostBody[], ending: string): PostBody {
  const parts: Exclude<PostBody, string> = []
  let text = opening
  for (const part of items.flatMap((item, index) => (index > 0 ? [',', item].flat() : item))) {
    if (typeof part !== 'string') parts.push(text, part)
    text = typeof part === 'string' ? text + part : ''
  }
  return parts.length === 0 ? text + ending : [...parts, text + ending]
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

function encodeTool(tool: Pi.Tool): string {
  const { name, description, parameters } = tool
  const text = encodedTools.get(tool) ?? encode({ type: 'function', function: { name, description, parameters } })
  encodedTools.set(tool, text)
  return text
}

/** The protocol wants a result for every call straight after the answer, and takes images only from the user. */
function endOfResults({ unanswered, images }: History): PostBody[] {
  const caption: Part = { type: 'text', text: 'The images in the results above:' }
  return [
    ...unanswered.map((id) => encode(toResult(id, 'The call has no result.'))),
    ...(images.length > 0 ? [encodeInput([caption, ...images])] : []),
  ]
}

function addMessage(history: History, message: Pi.Message, model: PiModel, dialect: Dialect): History {
  const { list, unanswered, images } = history
  if (message.role === 'toolResult') {
    if (!unanswered.includes(message.toolCallId)) return history
    list.add(encode(toResult(message.toolCallId, resultText(message.content))))
    return {
      list,
      unanswered: unanswered.filter((id) => id !== message.toolCallId),
      images: [...images, ...message.content.filter((part) => part.type === 'image')],
    }
  }
  for (const item of endOfResults(history)) list.add(item)
  const isAnswer = message.role === 'assistant'
  list.add(isAnswer ? encode(toAnswer(message, model, dialect)) : encodeInput(message.content))
  const calls = isAnswer ? message.content.filter((part) => part.type === 'toolCall') : []
  return { list, unanswered: calls.map(({ id }) => id), images: [] }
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
