import type { ContentBlock, FinishReason, StreamChunk, TokenUsage } from '#sdk'

export { createUserMessage } from '#sdk/messages'

export function contentHasImage(content: ContentBlock[]): boolean {
  return content.some(
    (block) => block.type === 'image' || (block.type === 'tool-result' && contentHasImage(block.content)),
  )
}

/** Adapters extend it. All that Bridle needs of one is its own `stream`. */
// oxlint-disable-next-line no-extraneous-class
export class LlmAdapter {}

/** Collects a streamed answer. */
export class BlockAssembler {
  finish: FinishReason = { kind: 'stop' }
  usage?: TokenUsage
  private readonly ended: ContentBlock[] = []

  push(chunk: StreamChunk): void {
    if (chunk.type === 'block-end') this.ended[chunk.index] = chunk.block
    else if (chunk.type === 'usage') this.usage = chunk.usage
    else if (chunk.type === 'finish') this.finish = chunk.reason
  }

  blocks(): ContentBlock[] {
    return this.ended.filter(Boolean)
  }
}
