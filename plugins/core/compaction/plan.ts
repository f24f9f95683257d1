// What to cut from a conversation. Nothing here does it.
import { createResultMessage, type Message, type ReplacedSpan, textOf } from '#sdk'
import { estimateMessage, estimateMessages, estimateText } from '#sdk/shared'

/** Where the end that is kept word for word begins: at most `tokens` long, and never between a call and its result. */
export function tailStart(messages: readonly Message[], tokens: number): number {
  let start = messages.length
  for (let index = start - 1, size = 0; index >= 0; index--) {
    size += estimateMessage(messages[index]!)
    if (size > tokens && start < messages.length) break
    if (messages[index]!.source.kind !== 'tool') start = index
  }
  return start
}

/** A digit or a mark can be a token by itself, so a table of figures is up to four times the usual estimate. */
export function estimateWarily(messages: readonly Message[]): number {
  const marks = messages.reduce((sum, { content }) => sum + textOf(content).replaceAll(/[^!-@[-`{-~]+/g, '').length, 0)
  return estimateMessages(messages) + Math.ceil(marks * 0.75)
}

/** Live context that is still current comes back at the next step, so summarising it frees nothing. */
export function withoutLiveContext(head: readonly Message[], all: readonly Message[]): Message[] {
  const latest = new Map(all.map((message) => [/^context:.*:/.exec(message.id)?.[0], message]))
  latest.delete(undefined)
  const current = new Set(latest.values())
  return head.filter((message) => !current.has(message))
}

/** The two ends of a text, in about so many tokens. */
export function clip(text: string, tokens: number, note = 'cut'): string {
  const size = estimateText(text)
  if (size <= tokens) return text
  const half = Math.floor((text.length * tokens) / size / 2)
  return `${text.slice(0, half)}\n[… ${note} …]\n${text.slice(text.length - half)}`.toWellFormed()
}

/** Clips each tool result that is well over `tokens`, and drops its images. */
export function trimResults(messages: readonly Message[], tokens: number): ReplacedSpan[] {
  return messages.flatMap((message) => {
    const [result] = message.content
    if (result?.type !== 'tool-result' || estimateMessage(message) < 1.5 * tokens + 30) return []
    const text = clip(textOf(result.content), tokens, 'trimmed to save room; call the tool again if you need it')
    const images = result.content.some(({ type }) => type === 'image') ? '\n[An image was removed to save room.]' : ''
    const trimmed = createResultMessage(
      result.toolCallId,
      [{ type: 'text', text: (text + images).trim() }],
      result.isError,
    )
    return [{ first: message.id, last: message.id, message: trimmed }]
  })
}

function speakerOf({ source }: Message): string {
  return { user: 'User', model: 'Assistant', tool: 'Tool result', plugin: 'Bridle' }[source.kind]
}

/** A message as the summariser reads it. */
export function toTranscriptEntry(message: Message): string {
  const parts = message.content.flatMap((block) => {
    if (block.type === 'tool-call') return [`(calls ${block.name} with ${block.arguments})`]
    if (block.type === 'image') return [`(image ${block.attachment.name ?? ''})`]
    return block.type === 'reasoning' ? [] : [textOf([block])]
  })
  return `[${speakerOf(message)}]\n${parts.join('\n')}`
}

/** As many entries from the front as fit, and at least one, clipped if need be. */
export function takePart(entries: string[], tokens: number): string[] {
  const part: string[] = []
  let size = 0
  for (const entry of entries) {
    const clipped = clip(entry, tokens)
    size += estimateText(clipped)
    if (size > tokens && part.length > 0) break
    part.push(clipped)
  }
  return part
}
