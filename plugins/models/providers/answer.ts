import { randomBytes } from 'node:crypto'
import type * as Pi from '@earendil-works/pi-ai'
import type { ContentBlock, StreamChunk, TokenUsage } from '#sdk'
import { type BlockReplay, parseObject, type ReplayState } from './history.ts'
import { isPriced, type PiModel } from './provider.ts'

type Part = Pi.AssistantMessage['content'][number]

/** Turns the events of one answer into chunks. No block ends until the whole answer has, so half a call never runs. */
export class Answer {
  private readonly calls = new Map<number, { id: string; text: string }>()

  constructor(private readonly model: PiModel) {}

  /** The chunk that shows an event, if it brings anything new. */
  progress(event: Pi.AssistantMessageEvent): StreamChunk | undefined {
    if (!('contentIndex' in event) || ('delta' in event && !event.delta)) return undefined
    const index = event.contentIndex
    switch (event.type) {
      case 'text_start':
        return { type: 'block-start', index, blockType: 'text' }
      case 'thinking_start':
        return { type: 'block-start', index, blockType: 'reasoning' }
      case 'toolcall_start':
        return { type: 'block-start', index, blockType: 'tool-call' }
      case 'text_delta':
        return { type: 'text-delta', index, text: event.delta }
      case 'thinking_delta':
        return { type: 'reasoning-delta', index, text: event.delta }
      case 'toolcall_delta': {
        const call = this.callAt(index)
        const { name } = event.partial.content[index] as Pi.ToolCall
        call.text += event.delta
        return { type: 'tool-call-delta', index, id: call.id, name, argumentsDelta: event.delta }
      }
      default:
        return undefined
    }
  }

  *finish(message: Pi.AssistantMessage): Generator<StreamChunk> {
    const isCutOff = message.stopReason === 'length'
    const parts = [...message.content.entries()].filter(([, part]) => !isCutOff || part.type !== 'toolCall')
    for (const [index, part] of parts) yield { type: 'block-end', index, block: this.toBlock(part, index) }
    yield { type: 'usage', usage: this.toUsage(message.usage) }

    const hasCalls = parts.some(([, part]) => part.type === 'toolCall')
    const replayState: ReplayState = {
      api: this.model.api,
      blocks: parts.map(([, part]) => toReplay(part)),
      thinkingLevel: message.providerThinkingLevel,
    }
    yield { type: 'finish', reason: { kind: isCutOff ? 'max-tokens' : hasCalls ? 'tool-calls' : 'stop' }, replayState }
  }

  private callAt(index: number): { id: string; text: string } {
    const call = this.calls.get(index) ?? { id: `call_${randomBytes(8).toString('hex')}`, text: '' }
    this.calls.set(index, call)
    return call
  }

  private toBlock(part: Part, index: number): ContentBlock {
    if (part.type === 'text') return { type: 'text', text: part.text }
    if (part.type === 'thinking') return { type: 'reasoning', text: part.thinking }
    const { id, text } = this.callAt(index)
    // pi-ai guesses at broken JSON. A wrong guess would run, so the text goes on as it was written.
    const isBroken = text.trim() !== '' && !parseObject(text)
    return { type: 'tool-call', id, name: part.name, arguments: isBroken ? text : JSON.stringify(part.arguments) }
  }

  private toUsage({ input, output, cacheRead, cacheWrite, cost }: Pi.Usage): TokenUsage {
    const usage = { inputTokens: input, outputTokens: output, cacheReadTokens: cacheRead, cacheWriteTokens: cacheWrite }
    return isPriced(this.model) || cost.totalFromProvider ? { ...usage, cost: cost.total } : usage
  }
}

function toReplay(part: Part): BlockReplay {
  if (part.type === 'text') return { signature: part.textSignature }
  if (part.type === 'thinking') return { signature: part.thinkingSignature, redacted: part.redacted }
  return { id: part.id, signature: part.thoughtSignature, namespace: part.namespace }
}
