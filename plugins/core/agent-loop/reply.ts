import type { ContentBlock, FinishReason, Json, SessionEventMap, StepContext, StreamChunk, TokenUsage } from '#sdk'
import { atBestEffort, createBatch } from '#sdk/shared'

const CHUNK_INTERVAL_MS = 60

type Delta = SessionEventMap['assistant/chunk']['chunk']

export interface Reply {
  reason: FinishReason
  blocks: ContentBlock[]
  usage?: TokenUsage
  replayState?: Json
  /** The tool of the latest call that the model began. */
  latestCall?: string
}

/** Gathers a streamed answer, logging its text in batches on the way. A quick answer logs no chunk at all. */
export async function readReply(
  stream: AsyncIterable<StreamChunk>,
  { agent, turn, step }: StepContext,
): Promise<Reply> {
  const reply: Omit<Reply, 'blocks'> = { reason: { kind: 'aborted' } }
  const blocks = new Map<number, ContentBlock>()
  const deltas = createBatch<Delta>(CHUNK_INTERVAL_MS, (batch) => {
    for (const chunk of joinDeltas(batch))
      atBestEffort(() => agent.session.append('assistant/chunk', { turn, step, chunk }))
  })

  for await (const chunk of stream) {
    if (chunk.type === 'text-delta' || chunk.type === 'reasoning-delta') {
      const soFar = blocks.get(chunk.index)
      const text = (soFar && 'text' in soFar ? soFar.text : '') + chunk.text
      blocks.set(chunk.index, { type: chunk.type === 'text-delta' ? 'text' : 'reasoning', text })
      deltas.push(chunk)
    } else if (chunk.type === 'block-end') blocks.set(chunk.index, chunk.block)
    else if (chunk.type === 'tool-call-delta') reply.latestCall = chunk.name || reply.latestCall
    else if (chunk.type === 'queued') agent.session.append('request/queued', { turn, step })
    else if (chunk.type === 'usage') reply.usage = chunk.usage
    else if (chunk.type === 'finish') Object.assign(reply, { reason: chunk.reason, replayState: chunk.replayState })
  }
  deltas.drop()
  return { ...reply, blocks: [...blocks].sort(([a], [b]) => a - b).map(([, block]) => block) }
}

function joinDeltas(deltas: Delta[]): Delta[] {
  const joined = new Map<number, Delta>()
  for (const { type, index, text } of deltas)
    joined.set(index, { type, index, text: (joined.get(index)?.text ?? '') + text })
  return [...joined.values()]
}
