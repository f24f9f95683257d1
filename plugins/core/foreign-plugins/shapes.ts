// What the kernel accepts from a guest.
import { z } from 'zod'
import { type JsonObject, REASONING_EFFORTS, type StreamChunk } from '#sdk'

export const Name = z.string().min(1).max(200)
export const Text = z.string().max(1_000_000)
export const JsonRecord = z.record(z.string(), z.json()) as z.ZodType<JsonObject>

const TextBlock = z.object({ type: z.literal('text'), text: z.string() })
const ImageBlock = z.object({
  type: z.literal('image'),
  attachment: z.preprocess(
    (given) => {
      // dsh has other names for two of them.
      const { attachmentId, bytes, ...rest } = Object(given) as JsonObject
      return { id: attachmentId, size: bytes, ...rest }
    },
    z.object({ id: Name, mediaType: Name, size: z.number(), name: z.string().optional() }),
  ),
})

export const Blocks = z.array(z.discriminatedUnion('type', [TextBlock, ImageBlock])).max(1000)
/** What a plugin says to the model. */
export const Words = z.union([
  Text,
  z
    .array(TextBlock.extend({ text: Text }))
    .min(1)
    .max(100),
])

export const Route = z.object({
  provider: Name,
  model: Name,
  reasoningEffort: z.enum(REASONING_EFFORTS).optional(),
  temperature: z.number().optional(),
  maxTokens: z.int().positive().optional(),
})

const Block = z.discriminatedUnion('type', [
  TextBlock,
  z.object({ type: z.literal('reasoning'), text: z.string() }),
  z.object({ type: z.literal('tool-call'), id: z.string(), name: Name, arguments: z.string() }),
])
/** A message of a conversation that a plugin passes on to a model. */
export const Content = z.union([
  Text,
  z.array(
    z.union([
      Block,
      ImageBlock,
      z.object({
        type: z.literal('tool-result'),
        toolCallId: z.string(),
        content: Blocks,
        isError: z.boolean().default(false),
      }),
    ]),
  ),
])
const count = z.number().nonnegative()
const index = z.int().min(0).max(10_000)
const Failure = z.object({
  code: Name,
  message: Text,
  status: z.int().optional(),
  providerRetryAfterMs: count.optional(),
})

export const Chunk = z.discriminatedUnion('type', [
  z.object({ type: z.literal('block-start'), index, blockType: z.enum(['text', 'reasoning', 'tool-call']) }),
  z.object({ type: z.enum(['text-delta', 'reasoning-delta']), index, text: z.string() }),
  z.object({
    type: z.literal('tool-call-delta'),
    index,
    id: z.string(),
    name: z.string().optional(),
    argumentsDelta: z.string(),
  }),
  z.object({ type: z.literal('block-end'), index, block: Block }),
  z.object({ type: z.literal('queued') }),
  z.object({
    type: z.literal('usage'),
    usage: z.object({
      inputTokens: count,
      outputTokens: count,
      cacheReadTokens: count.optional(),
      cacheWriteTokens: count.optional(),
      cost: count.optional(),
    }),
  }),
  z.object({
    type: z.literal('finish'),
    reason: z.union([
      z.object({ kind: z.enum(['stop', 'tool-calls', 'max-tokens', 'aborted']) }),
      z.object({ kind: z.literal('error'), failure: Failure }),
    ]),
    replayState: z.json().optional(),
  }),
]) as z.ZodType<StreamChunk>

export const Model = z.object({
  id: Name,
  name: Name.optional(),
  contextWindow: z.int().positive(),
  maxTokens: z.int().positive().optional(),
  input: z.array(z.enum(['text', 'image'])),
  reasoning: z.boolean().optional(),
})
