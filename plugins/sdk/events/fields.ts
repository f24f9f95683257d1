// The schemas of the contract types that events carry. Each checks what the readers of the log rely on.
import { z } from 'zod'
import type { GrantRule } from '../approvals.ts'
import type { FailureCode, LlmFailure, TokenUsage } from '../llm.ts'
import type { Json, JsonObject, Message } from '../messages.ts'
import type { Effect } from '../tools.ts'

export const text = z.string()
export const amount = z.number().min(0).max(Number.MAX_SAFE_INTEGER)
export const flag = z.boolean()
/** For a field that is typed as a list of words, to which a later release may add. */
export const word = <Word extends string>(): z.ZodType<Word> => text as z.ZodType as z.ZodType<Word>
export const json = z.custom<Json>((value) => value !== undefined)
export const fields = z.record(text, json) as z.ZodType<JsonObject>
export const step = { turn: z.int(), step: z.int() }

export const failure: z.ZodType<LlmFailure> = z.lazy(() =>
  z.object({ code: word<FailureCode>(), message: text, cause: text.optional() }),
)

export const usage: z.ZodType<TokenUsage> = z.lazy(() =>
  z
    .object({ cacheReadTokens: amount, cacheWriteTokens: amount, cost: amount })
    .partial()
    .extend({ inputTokens: amount, outputTokens: amount }),
)

export const message: z.ZodType<Message> = z.lazy(() => {
  const maybe = text.optional()
  const attachment = z.object({ id: text, mediaType: text, size: amount, name: maybe, note: maybe })
  const stored = z.object({ id: text, size: amount, path: text, files: amount.optional() }).optional()
  const plain = [
    z.object({ type: z.literal('text'), text, fileName: maybe, stored }),
    z.object({ type: z.literal('image'), attachment }),
  ] as const
  const content = z.array(z.discriminatedUnion('type', plain))
  const block = z.discriminatedUnion('type', [
    ...plain,
    z.object({ type: z.literal('tool-result'), toolCallId: text, content, isError: flag }),
    z.object({ type: z.literal('reasoning'), text }),
    z.object({ type: z.literal('tool-call'), id: text, name: text, arguments: text }),
  ])
  // Any adapter may keep what it likes here. The built-in one keeps a record for each block.
  const records = z.array(z.object({ id: maybe, signature: maybe })).optional()
  const replayState = z.preprocess((state) => Object(state).blocks, records).optional()
  const source = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('user') }),
    z.object({ kind: z.literal('plugin'), plugin: text }),
    z.object({ kind: z.literal('model'), provider: text, model: text, replayState }),
    z.object({ kind: z.literal('tool'), callId: text }),
  ])
  return z.object({ id: text, role: z.enum(['user', 'assistant']), content: z.array(block), source })
})

export const effects: z.ZodType<Effect[]> = z.lazy(() =>
  z.array(
    z.discriminatedUnion('kind', [
      z.object({ kind: z.enum(['read', 'write']), path: text, inside: flag, requested: text.optional() }),
      z.object({ kind: z.literal('run'), command: text, cwd: text, inside: flag }),
      z.object({ kind: z.literal('net'), host: text }),
      z.object({ kind: z.literal('variable'), name: text }),
      z.object({ kind: z.literal('unknown') }),
    ]),
  ),
)

export const rules: z.ZodType<GrantRule[]> = z.lazy(() =>
  z.array(
    z.discriminatedUnion('kind', [
      z.object({ kind: z.enum(['read', 'write']), path: text }),
      z.object({ kind: z.literal('run'), words: z.array(text), exact: flag, sandboxed: z.literal(true).optional() }),
      z.object({ kind: z.literal('net'), host: text }),
      z.object({ kind: z.enum(['tool', 'variable']), name: text }),
    ]),
  ),
)
