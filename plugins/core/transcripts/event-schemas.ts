// What the readers of each event rely on. An event of any other type is kept unchecked, as nothing reads it.
import { array, discriminatedUnion as tagged, literal, object, enum as oneOf, z } from 'zod'
import { HOW_TO_RAISE, MEASURES, PERMISSION_MODES, RELEASE_REASONS } from '#sdk'

const text = z.string()
const maybeText = text.optional()
const amount = z.number().min(0).max(Number.MAX_SAFE_INTEGER)
const flag = z.boolean()
const fields = z.record(text, z.unknown())
const step = { turn: z.int(), step: z.int() }

const TextBlock = object({ type: literal('text'), text, fileName: maybeText })
const ImageBlock = object({
  type: literal('image'),
  attachment: object({ id: text, mediaType: text, size: amount, name: maybeText, note: maybeText }),
})
const ResultBlock = object({
  type: literal('tool-result'),
  toolCallId: text,
  content: array(tagged('type', [TextBlock, ImageBlock])),
  isError: flag,
})
/** Any adapter may keep what it likes here. The built-in one keeps a record for each block. */
const replayState = z
  .preprocess((state) => Object(state).blocks, array(object({ id: maybeText, signature: maybeText })).optional())
  .optional()
const Message = object({
  id: text,
  role: oneOf(['user', 'assistant']),
  content: array(
    tagged('type', [
      TextBlock,
      ImageBlock,
      ResultBlock,
      object({ type: literal('reasoning'), text }),
      object({ type: literal('tool-call'), id: text, name: text, arguments: text }),
    ]),
  ),
  source: tagged('kind', [
    object({ kind: literal('user') }),
    object({ kind: literal('plugin'), plugin: text }),
    object({ kind: literal('model'), provider: text, model: text, replayState }),
    object({ kind: literal('tool'), callId: text }),
  ]),
})

const result = { callId: text, message: Message.extend({ content: z.tuple([ResultBlock]) }), meta: fields.optional() }
const usage = object({
  inputTokens: amount,
  outputTokens: amount,
  cacheReadTokens: amount.optional(),
  cacheWriteTokens: amount.optional(),
  cost: amount.optional(),
}).optional()
const failure = object({ code: text, message: text })
const effects = array(
  tagged('kind', [
    object({ kind: oneOf(['read', 'write']), path: text, requested: maybeText }),
    object({ kind: literal('run'), command: text, cwd: text }),
    object({ kind: literal('net'), host: text }),
    object({ kind: literal('variable'), name: text }),
    object({ kind: literal('unknown') }),
  ]),
)
const rules = array(
  tagged('kind', [
    object({ kind: oneOf(['read', 'write']), path: text }),
    object({ kind: literal('run'), words: array(text), exact: flag }),
    object({ kind: literal('net'), host: text }),
    object({ kind: oneOf(['tool', 'variable']), name: text }),
  ]),
)
const limit = { scope: oneOf(['turn', 'session']), measure: oneOf(MEASURES), limit: amount }
const fileState = tagged('kind', [
  object({ kind: oneOf(['file', 'link']), blob: text, mode: amount }),
  object({ kind: literal('folder') }),
]).optional()
const Ending = tagged('kind', [
  object({ kind: oneOf(['completed', 'max-tokens', 'interrupted']) }),
  object({ kind: literal('aborted'), reason: object({ kind: text }) }),
  object({ kind: literal('error'), error: object({ message: text, code: maybeText }) }),
  object({ kind: literal('blocked'), reason: maybeText, code: maybeText, detail: fields.optional() }).refine(
    ({ code, detail }) => code !== 'BUDGET' || object(limit).safeParse(detail).success,
    'the limit that was reached is missing',
  ),
])

const SHAPES: Record<string, z.ZodRawShape> = {
  'session/title': { title: text },
  'session/archive': { archived: flag },
  'session/choices': {
    model: maybeText,
    mode: oneOf(PERMISSION_MODES).optional(),
    preset: maybeText,
    plan: flag.optional(),
    readOnly: array(text).optional(),
  },
  'session/defaults': { model: maybeText, mode: oneOf(PERMISSION_MODES).optional(), preset: maybeText },
  'session/moved': { from: text, to: text },
  'session/forked': { from: text, seq: amount },
  'session/imported': { from: text },
  'session/parent': { sessionId: text },
  'session/child': { sessionId: text },
  'inbox/add': { message: Message, target: oneOf(['next-turn', 'next-step']), wakes: flag },
  'inbox/remove': { id: text },
  'turn/start': { turn: z.int(), messageId: maybeText },
  'turn/end': { turn: z.int(), reason: Ending },
  'turn/pause': { requested: flag },
  'step/start': step,
  'step/end': step,
  'user/message': { message: Message },
  'request/header': {
    provider: text,
    model: text,
    reasoningEffort: maybeText,
    temperature: z.number().optional(),
    maxTokens: amount.optional(),
    system: text,
    tools: array(object({ name: text, description: text, parameters: fields })),
  },
  'request/sections': { preset: text, sections: array(object({ name: text, plugin: text, length: amount })) },
  'request/tools': { owners: z.record(text, text) },
  'request/start': step,
  'request/queued': step,
  'request/error': { ...step, failure },
  'request/retry': { ...step, attempt: amount, maxAttempts: amount, delayMs: amount, failure },
  'request/aside': { purpose: text, text, usage },
  'assistant/chunk': {
    ...step,
    chunk: object({ type: oneOf(['text-delta', 'reasoning-delta']), index: amount, text }),
  },
  'assistant/message': { ...step, message: Message, usage, cutOff: object({ call: maybeText }).optional() },
  'context/replace': {
    spans: array(object({ first: text, last: text, message: Message })),
    report: object({ kind: oneOf(['trim', 'summary']), count: amount, before: amount, after: amount }).optional(),
  },
  'tool/call': { ...step, callId: text, name: text, arguments: text },
  'tool/start': { callId: text, effects, arguments: fields.optional() },
  'tool/output': { callId: text, text },
  'tool/result': { ...step, ...result },
  'tool/code-dispatch': { parentCallId: text, callId: text, name: text, arguments: text },
  'tool/code-result': result,
  'approval/asked': {
    callId: text,
    toolName: text,
    arguments: fields,
    effects,
    cause: text,
    reason: text,
    rules,
    registries: array(text).optional(),
  },
  'approval/decided': {
    callId: text,
    outcome: oneOf(['allowed-once', 'rejected', 'cancelled', 'unavailable']),
    scope: maybeText,
    feedback: maybeText,
  },
  'plugin/decision': { plugin: text, event: text, summary: text, callId: maybeText },
  'plugin/stopped': { plugin: text, reason: text },
  'file/seen': { path: text, version: maybeText },
  'file/changed': { paths: array(text) },
  'todo/write': { todos: array(object({ content: text, status: oneOf(['pending', 'in_progress', 'completed']) })) },
  'permission/grant': { rules },
  'permission/revoke': { key: text },
  'command/start': { name: text, input: text, id: maybeText },
  'command/end': { name: text, kind: oneOf(['success', 'error']), text },
  'recovery/report': {
    calls: array(
      object({
        name: text,
        subject: maybeText,
        outcome: oneOf(['done', 'not-done', 'unknown', 'asking', 'not-started', 'under-way']),
      }),
    ),
  },
  'sandbox/blocked': {
    callId: text,
    blocked: object({
      hosts: array(text).optional(),
      read: array(text).optional(),
      env: array(text).optional(),
      write: array(text).optional(),
      unconfined: flag.optional(),
    }),
    rerun: fields,
  },
  'file/encoding': { path: text, encoding: maybeText },
  'sandbox/rerunning': { callId: text },
  'sandbox/rerun': { callId: text, command: text, output: text, isError: flag },
  'mcp/unavailable': { server: text, reason: text },
  'mcp/found': { tools: array(text) },
  'mcp/app-call': { callId: text, server: text, tool: text, output: text, isError: flag },
  'model/fallback': { from: text, to: text, failure },
  'model/images-rejected': { names: array(text), failure },
  'model/small-window': { model: text, contextWindow: amount, server: oneOf(Object.keys(HOW_TO_RAISE)) },
  'budget/raised': limit,
  'budget/unpriced': { model: text },
  'usage/child': { sessionId: text, spend: z.partialRecord(oneOf(MEASURES), amount) },
  'subagent/started': { callId: text, sessionId: text, description: text, background: flag },
  'subagent/collected': { callId: text },
  'subagent/task': { parentId: text, description: text, prompt: text },
  'subagent/stopped': {},
  'checkpoint/changes': {
    turn: z.int(),
    callId: text,
    changes: array(object({ path: text, before: fileState, after: fileState, repository: maybeText })),
    gaps: array(object({ reason: text, path: maybeText, message: maybeText })),
  },
  'checkpoint/turn': { turn: z.int(), count: amount, paths: array(text), complete: flag },
  'checkpoint/revert': {
    direction: oneOf(['undo', 'redo']),
    turn: z.int().optional(),
    since: amount.optional(),
    kept: array(text).optional(),
    files: array(object({ path: text, displaced: object({ state: fileState }).optional() })),
  },
  'card/create': { id: text, title: text, html: maybeText, kind: maybeText },
  'card/update': { id: text, title: maybeText, html: maybeText },
  'card/state': { id: text, state: z.json() },
  'card/error': { id: text, message: text },
  'card/told': { id: text },
  'card/chosen': { id: text, how: oneOf(['restored', 'inserted']), title: text },
  'card/action': { id: text, title: text, text },
  'changes/hunk-reverted': { path: text, line: amount, before: text, after: text },
  'changes/hunk-restored': { seq: amount },
  'changes/kept': { marks: array(text) },
  'selection/locked': { id: text, path: text, kind: text, wish: text },
  'selection/released': { reason: oneOf(RELEASE_REASONS) },
  'bot/task': { id: text, from: object({ kind: oneOf(['routine', 'bot', 'room']), name: text }), text },
  'replay/turn': { turn: amount, turns: amount },
  'replay/end': {
    steps: amount,
    divergence: object({
      step: amount,
      summary: text,
      patch: text,
      call: object({ place: amount, name: text }).optional(),
    }).optional(),
  },
}

export const EVENT_SCHEMAS: ReadonlyMap<string, z.ZodType> = new Map(
  Object.entries(SHAPES).map(([type, shape]) => [type, object(shape)]),
)
