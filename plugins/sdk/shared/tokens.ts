// Estimates of size. Providers count in their own ways, so where one has reported a count, that is used instead.
import type { RequestHeader } from '../llm.ts'
import type { ContentBlock, Message } from '../messages.ts'

const ASCII_CHARS_PER_TOKEN = 4
const TOKENS_PER_IMAGE = 1500
const TOKENS_PER_MESSAGE = 4

const known = new WeakMap<Message, number>()

/** A character outside ASCII, such as a Chinese one, counts as a whole token. */
export function estimateText(text: string): number {
  let wide = 0
  for (let index = 0; index < text.length; index++) if (text.charCodeAt(index) > 0x7f) wide++
  return wide + Math.ceil((text.length - wide) / ASCII_CHARS_PER_TOKEN)
}

function estimateBlock(block: ContentBlock): number {
  if (block.type === 'image') return TOKENS_PER_IMAGE
  if (block.type === 'tool-result') return block.content.reduce((sum, part) => sum + estimateBlock(part), 0)
  return estimateText(block.type === 'tool-call' ? block.name + block.arguments : block.text)
}

export function estimateMessage(message: Message): number {
  let size = known.get(message)
  if (size === undefined)
    known.set(message, (size = message.content.reduce((sum, block) => sum + estimateBlock(block), TOKENS_PER_MESSAGE)))
  return size
}

export function estimateMessages(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + estimateMessage(message), 0)
}

/** The part of a request that no compaction can shrink. */
export function estimateHeader({ system, tools }: Pick<RequestHeader, 'system' | 'tools'>): number {
  return estimateText(system) + estimateText(JSON.stringify(tools))
}
