import { randomUUID } from 'node:crypto'
import type * as Pi from '@earendil-works/pi-ai'
import type { ContentBlock, StreamChunk, TokenUsage } from '#sdk'
import { type BlockReplay, parseObject, type ReplayState } from './history.ts'
import { isPriced, type PiModel } from './provider.ts'
import { splitThought, ThoughtStream } from './think-tags.ts'

type Part = Pi.AssistantMessage['content'][number]

interface PlacedBlock {
  index: number
  block: ContentBlock
  replay: BlockReplay
}

/** Turns the events of one answer into chunks. No block ends until the whole answer has, so half a call never runs. */
export class Answer {
  private readonly calls = new Map<number, { id: string; text: string }>()
  private readonly thought = new ThoughtStream()
  /** The place of the first text. If it opens with reasoning in tags, that takes the place, and the rest move up. */
  private firstText?: number
  private readonly shown = new Set<number>()

  constructor(private readonly model: PiModel) {}

  /** The chunks that show an event, if it brings anything new. */
  *progress(event: Pi.AssistantMessageEvent): Generator<StreamChunk> {
    if (!('contentIndex' in event) || ('delta' in event && !event.delta)) return
    const place = event.contentIndex
    const index = this.thought.isTagged && place >= (this.firstText ?? 0) ? place + 1 : place
    switch (event.type) {
      case 'text_start':
        this.firstText ??= place
        // The first text may turn out to be reasoning.
        if (place !== this.firstText) yield { type: 'block-start', index, blockType: 'text' }
        return
      case 'thinking_start':
        return yield { type: 'block-start', index, blockType: 'reasoning' }
      case 'toolcall_start':
        return yield { type: 'block-start', index, blockType: 'tool-call' }
      case 'text_delta':
        if (place === this.firstText) return yield* this.addFirstText(place, event.delta)
        return yield { type: 'text-delta', index, text: event.delta }
      case 'thinking_delta':
        return yield { type: 'reasoning-delta', index, text: event.delta }
      case 'toolcall_delta': {
        const call = this.callAt(place)
        const { name } = event.partial.content[place] as Pi.ToolCall
        call.text += event.delta
        return yield { type: 'tool-call-delta', index, id: call.id, name, argumentsDelta: event.delta }
      }
    }
  }

  *finish(message: Pi.AssistantMessage): Generator<StreamChunk> {
    const isCutOff = message.stopReason === 'length'
    const blocks = this.toBlocks(message.content, isCutOff).filter(
      ({ block }) => !isCutOff || block.type !== 'tool-call',
    )
    for (const { index, block } of blocks) yield { type: 'block-end', index, block }
    yield { type: 'usage', usage: this.toUsage(message.usage) }

    const hasCalls = blocks.some(({ block }) => block.type === 'tool-call')
    const replayState: ReplayState = {
      api: this.model.api,
      blocks: blocks.map(({ replay }) => replay),
      thinkingLevel: message.providerThinkingLevel,
    }
    yield { type: 'finish', reason: { kind: isCutOff ? 'max-tokens' : hasCalls ? 'tool-calls' : 'stop' }, replayState }
  }

  private *addFirstText(place: number, piece: string): Generator<StreamChunk> {
    const { reasoning, text } = this.thought.add(piece)
    if (reasoning) yield* this.show('reasoning', place, reasoning)
    if (text) yield* this.show('text', this.thought.isTagged ? place + 1 : place, text)
  }

  private *show(blockType: 'text' | 'reasoning', index: number, text: string): Generator<StreamChunk> {
    if (!this.shown.has(index)) yield { type: 'block-start', index, blockType }
    this.shown.add(index)
    yield { type: `${blockType}-delta`, index, text }
  }

  private toBlocks(parts: Part[], isCutOff: boolean): PlacedBlock[] {
    const first = parts.find((part) => part.type === 'text')
    const thought = first && splitThought(first.text, isCutOff || parts.some(({ type }) => type === 'toolCall'))
    let shift = 0
    return parts.flatMap((part, place): PlacedBlock[] => {
      const plain = { index: place + shift, block: this.toBlock(part, place), replay: toReplay(part) }
      if (part !== first) return [plain]
      if (thought || this.thought.isTagged) shift = 1
      if (!thought) return [plain]
      const halves: PlacedBlock[] = [
        { index: place, block: { type: 'reasoning', text: thought.reasoning }, replay: { tagged: true } },
        { ...plain, index: place + 1, block: { type: 'text', text: thought.text } },
      ]
      // An empty half is left out, unless it has to replace what was shown in its place.
      return halves.filter(({ index, block }) => ('text' in block && block.text) || this.shown.has(index))
    })
  }

  private callAt(index: number): { id: string; text: string } {
    const call = this.calls.get(index) ?? { id: `call_${randomUUID().replaceAll('-', '').slice(-16)}`, text: '' }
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
