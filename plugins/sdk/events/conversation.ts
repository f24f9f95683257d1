// The events of the session, the loop and the tool pipeline.
import { z } from 'zod'
import { type ApprovalPrompt, type AskCause, GRANT_SCOPES, PERMISSION_MODES } from '../approvals.ts'
import { REASONING_EFFORTS, type RequestHeader } from '../llm.ts'
import type { CancelCause, InboxEntry, ReplacedSpan, SessionChoices, Todo, TurnEndReason } from '../session-events.ts'
import { MEASURES } from '../features/usage.ts'
import { BOOKKEEPING, event, notice } from './define.ts'
import { amount, effects, failure, fields, flag, json, message, rules, step, text, usage, word } from './fields.ts'
import { t } from './words.ts'

const maybe = text.optional()
const reasoningEffort = z.enum(REASONING_EFFORTS).optional()
const defaults = { model: maybe, reasoningEffort, mode: z.enum(PERMISSION_MODES).optional(), preset: maybe }
const call = { callId: text, name: text, arguments: text }
const result = {
  callId: text,
  message: z.lazy(() =>
    message.refine(
      ({ content }) => content.length === 1 && content[0]?.type === 'tool-result',
      'one result is expected',
    ),
  ),
  meta: fields.optional(),
}

const ending: z.ZodType<TurnEndReason> = z.lazy(() => {
  const limit = z.object({ scope: z.enum(['turn', 'session']), measure: z.enum(MEASURES), limit: amount })
  return z.discriminatedUnion('kind', [
    z.object({ kind: z.enum(['completed', 'max-tokens', 'interrupted']) }),
    z.object({ kind: z.literal('aborted'), reason: z.object({ kind: word<CancelCause['kind']>() }) }),
    z.object({ kind: z.literal('error'), error: z.object({ message: text, code: maybe }) }),
    z
      .object({ kind: z.literal('blocked'), reason: maybe, code: maybe, detail: fields.optional() })
      .refine(
        ({ code, detail }) => code !== 'BUDGET' || limit.safeParse(detail).success,
        'the limit that was reached is missing',
      ),
  ])
})

export const conversationEvents = {
  'session/title': event(() => ({ title: text, by: z.enum(['user', 'auto']) }), BOOKKEEPING),
  'session/archive': event(() => ({ archived: flag }), {
    tell: ({ archived }) => t(archived ? 'archived' : 'unarchived'),
  }),
  'session/choices': event(
    (): z.ZodType<SessionChoices> =>
      z.object({ ...defaults, plan: flag.optional(), readOnly: z.array(text).optional() }),
    {
      tell: (chosen) =>
        t('chosen', {
          choices: Object.entries(chosen)
            .map((pair) => pair.join(': '))
            .join(' · '),
        }),
    },
  ),
  /** What the settings gave the session at its first turn. It keeps that, whatever they say later. */
  'session/defaults': event(() => defaults, BOOKKEEPING),
  /** The session works in another folder from here on. In a copied log it moves nothing. */
  'session/moved': event(() => ({ from: text, to: text }), { tell: (data) => t('moved', data) }),
  /** The events before this one were copied from another session of this home. */
  'session/forked': event(() => ({ from: text, seq: amount }), { tell: () => t('forked') }),
  /** The events before this one came from a file. They grant nothing, and none of their calls is ever taken up. */
  'session/imported': event(() => ({ from: text }), { tell: (data) => t('imported', data) }),
  /** In a child's log, and in its parent's. */
  'session/parent': event(() => ({ sessionId: text }), BOOKKEEPING),
  'session/child': event(() => ({ sessionId: text })),

  /** An entry leaves the inbox by `inbox/remove`, or as the `user/message` with its id. */
  'inbox/add': event(
    (): z.ZodType<InboxEntry> => z.object({ message, target: z.enum(['next-turn', 'next-step']), wakes: flag }),
    BOOKKEEPING,
  ),
  'inbox/remove': event(() => ({ id: text }), BOOKKEEPING),

  /** `messageId` is the message that the turn opens with. Without one, it goes on with the work of the turn before. */
  'turn/start': event(() => ({ turn: z.int(), messageId: maybe })),
  'turn/end': event(() => ({ turn: z.int(), reason: ending })),
  /** The user asked for no step after the current one, or that wish is over. */
  'turn/pause': event(() => ({ requested: flag }), { tell: ({ requested }) => t(requested ? 'pause' : 'noPause') }),
  'turn/wrap-up': event(() => ({}), { tell: () => t('wrapUp') }),
  'step/start': event(() => step, BOOKKEEPING),
  'step/end': event(() => step, BOOKKEEPING),
  'user/message': event(() => ({ message })),

  /** Logged only when it differs from the one before. */
  'request/header': event((): z.ZodType<RequestHeader> =>
    z.object({
      provider: text,
      model: text,
      reasoningEffort,
      temperature: z.number().optional(),
      maxTokens: amount.optional(),
      system: text,
      tools: z.array(z.object({ name: text, description: text, parameters: fields })),
    }),
  ),
  /** After each header: the parts of its `system`, which blank lines join, and the plugin that gave each. */
  'request/sections': event(
    () => ({ preset: text, sections: z.array(z.object({ name: text, plugin: text, length: amount })) }),
    BOOKKEEPING,
  ),
  /** After each header: the plugin that gave each of its tools. */
  'request/tools': event(() => ({ owners: z.record(text, text) }), BOOKKEEPING),
  /** One call of the model. Chunks of an earlier attempt at the step are void from here on. */
  'request/start': event(() => step),
  /** The provider has the request, and keeps it waiting. */
  'request/queued': event(
    () => step,
    notice(() => t('queued')),
  ),
  'request/error': event(() => ({ ...step, failure })),
  'request/retry': event(
    () => ({ ...step, attempt: amount, maxAttempts: amount, delayMs: amount, failure }),
    notice((data) =>
      t('retrying', {
        reason: data.failure.cause ?? data.failure.message,
        seconds: Math.ceil(data.delayMs / 1000),
      }),
    ),
  ),
  /** A call of the model that is no step of the conversation, such as a summary, and what it answered. */
  'request/aside': event(() => ({ purpose: text, text, usage: usage.optional() }), {
    tell: (data) => t('aside', { text: data.text }),
  }),
  /** Streamed text so far, in batches. The step's `assistant/message` holds all of it and supersedes them. */
  'assistant/chunk': event(
    () => ({ ...step, chunk: z.object({ type: z.enum(['text-delta', 'reasoning-delta']), index: amount, text }) }),
    BOOKKEEPING,
  ),
  /** `cutOff` is present if the answer ran into the output limit. */
  'assistant/message': event(() => ({
    ...step,
    message,
    usage: usage.optional(),
    cutOff: z.object({ call: maybe }).optional(),
  })),
  /** `report` is for the chat: how many messages were trimmed or summarised, and the tokens before and after. */
  'context/replace': event(
    () => ({
      spans: z.array<z.ZodType<ReplacedSpan>>(z.object({ first: text, last: text, message })),
      report: z.object({ kind: z.enum(['trim', 'summary']), count: amount, before: amount, after: amount }).optional(),
    }),
    notice(({ report }) => report && t('compacted', report)),
  ),

  /** The call entered the pipeline. */
  'tool/call': event(() => ({ ...step, ...call })),
  /** The call was allowed and its body is about to run. `arguments` is present if a plugin rewrote them. */
  'tool/start': event(() => ({
    callId: text,
    effects,
    arguments: fields.optional(),
    evidence: json.optional(),
    program: z.literal(true).optional(),
  })),
  /** Live output of a running call. Its `tool/result` supersedes it. */
  'tool/output': event(() => ({ callId: text, text }), BOOKKEEPING),
  /** `meta` is for the tool's view and never reaches the model. */
  'tool/result': event(() => ({ ...step, ...result })),
  /** `tool/call` and `tool/result` for a call that a program made. The model sees neither. */
  'tool/code-dispatch': event(() => ({ parentCallId: text, ...call })),
  'tool/code-result': event(() => result),

  'approval/asked': event((): z.ZodType<ApprovalPrompt> =>
    z.object({
      callId: text,
      toolName: text,
      toolLabel: maybe,
      arguments: fields,
      effects,
      cause: word<AskCause>(),
      reason: text,
      rules,
      preview: z.object({ kind: z.literal('diff'), path: text, patch: text }).optional(),
      registries: z.array(text).optional(),
    }),
  ),
  'approval/decided': event(() => ({
    callId: text,
    outcome: z.enum(['allowed-once', 'rejected', 'cancelled', 'unavailable']),
    scope: z.enum(GRANT_SCOPES).optional(),
    feedback: maybe,
  })),

  /** A listener or guard changed or vetoed what would have happened without it. */
  'plugin/decision': event(() => ({ plugin: text, event: text, summary: text, callId: maybe })),

  /** The model saw this version of a file or, without one, saw that the file is gone. */
  'file/seen': event(() => ({ path: text, version: maybe }), BOOKKEEPING),
  'todo/write': event(
    () => ({
      todos: z.array<z.ZodType<Todo>>(
        z.object({ content: text, status: z.enum(['pending', 'in_progress', 'completed']) }),
      ),
    }),
    BOOKKEEPING,
  ),
}
