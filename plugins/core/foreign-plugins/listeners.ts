// The events that a guest may hear, and how far its word counts in each.
import { z } from 'zod'
import {
  type Agent,
  appliesTo,
  type Context,
  createPluginMessage,
  type Disposer,
  type GenerateOptions,
  maskDeep,
  maskFor,
  type Message,
  type PostExecuteDecision,
  type PreExecuteDecision,
  type PreStepDecision,
  type Session,
  type SessionEvent,
  type StreamChunk,
  textOf,
  type ToolExecution,
  type ToolResult,
} from '#sdk'
import { type Access, parse, type Switch } from './access.ts'
import type { Invoke } from './registrations.ts'
import { Blocks, JsonRecord, Name, Route, Text, Words } from './shapes.ts'
import { describeThrow } from './source-places.ts'
import { streamFrom } from './streams.ts'
import { Hook } from './waterfall.ts'

const MAX_ATTEMPTS = 10
const STRICTNESS = ['allow', 'ask', 'deny']

type Listener = (...args: never[]) => unknown
type Next<Value> = () => Promise<Value>
type Payload = { agent: Agent; signal: AbortSignal }

const CallDecision = z.union([
  z.object({ kind: z.enum(['allow', 'ask']), reason: Text.optional(), arguments: JsonRecord.optional() }),
  z.object({ kind: z.literal('deny'), reason: Text.default('A plugin denied it.') }),
])
const Review = z.union([
  z.object({ kind: z.literal('accept'), content: Blocks.optional(), value: z.json().optional() }),
  z.object({ kind: z.literal('block'), feedback: z.union([Text, Blocks]) }),
])
const Result = z.object({ isError: z.boolean().default(false), content: Blocks, value: z.json().optional() })
const StepDecision = z.union([
  z.object({
    kind: z.literal('enter'),
    messages: z.array(z.object({ id: z.string().optional(), content: z.unknown() })).max(1000),
  }),
  z.object({ kind: z.literal('reject'), reason: Text.optional() }),
])

function resultOf(own: unknown, inner: ToolResult | undefined): ToolResult {
  const result = parse(Result, own)
  // A call that was denied or cut off stays so.
  const isError = result.isError || Boolean(inner?.meta?.denied ?? inner?.meta?.interrupted)
  return { ...result, isError, error: isError ? { message: textOf(result.content) } : undefined, meta: inner?.meta }
}

/** A plugin that shrinks output has to see all of it. */
function whole({ uncut, ...result }: ToolResult): ToolResult {
  return uncut === undefined ? result : { ...result, content: [{ type: 'text', text: uncut }] }
}

/** What it made of the whole output takes no more room than the cut one did. */
function noLongerThan({ uncut, content }: ToolResult, review: PostExecuteDecision): PostExecuteDecision {
  if (uncut === undefined || review.kind !== 'accept' || !review.content) return review
  const [text, room] = [textOf(review.content), textOf(content).length]
  if (text === uncut) return { ...review, content }
  if (text.length <= room) return review
  const half = Math.floor(room / 2)
  const cut = `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out.]\n${text.slice(-half)}`
  return { ...review, content: [{ type: 'text', text: cut }] }
}

/** A message that it left alone stays what it was. Any other is the plugin's own. */
function stamped(
  access: Access,
  agent: Agent,
  { id, content }: { id?: string; content: unknown },
  originals: Message[],
): Message {
  const original = originals.find((message) => message.id === id)
  if (original && JSON.stringify(original.content) === JSON.stringify(content)) return original
  return createPluginMessage(
    access.id,
    maskDeep(parse(access.grants.attachments ? z.union([Words, Blocks.min(1)]) : Words, content), maskFor(agent)),
    original?.id,
  )
}

/** For each event, the permissions that it takes and its listener in the kernel. */
function relays(access: Access, ctx: Context, hook: Hook): Record<string, [needs: Switch[], listener: Listener]> {
  const onCalls = (listener: (exec: ToolExecution, ...rest: never[]) => unknown): [Switch[], Listener] => [
    [],
    (exec: ToolExecution, ...rest: never[]) =>
      access.seesCall(exec) ? listener(exec, ...rest) : (rest.at(-1) as unknown as Next<unknown>)(),
  ]
  const lifecycle = (payload: { agent: Agent }): void => {
    const { prompt, llm, 'agent.drive': drive, 'tools.intercept': intercept } = access.grants
    if (prompt || llm || drive || intercept || access.knows(payload.agent.id)) hook.tell(access.hand(payload))
  }

  return {
    'session/event': [
      [],
      (session: Session, event: SessionEvent) => {
        const seen = appliesTo(ctx, session.id) && access.view(session, event)
        if (seen) hook.tell(access.handSession(session), seen)
      },
    ],
    'agent/created': [
      [],
      (payload: Payload) => {
        const known = access.agents.get(payload.agent.id)
        if (known && known.first.deref() !== payload.agent) return
        lifecycle(payload)
        // A guest answers in order, so by this answer it has registered what it has for the agent's first step.
        const heard = access.timed('agent/created', () => hook.invoke('nothing')).catch(() => {})
        void heard.then(ctx.on('agent/pre-step', (_, next) => heard.then(next)))
      },
    ],
    'agent/status': [[], lifecycle],
    // It is relayed from `session/deleting`, since an agent that is only let go can come back.
    'agent/disposed': [
      [],
      async (id: string) => {
        if (!appliesTo(ctx, id)) return
        const [agent, known] = [ctx.agents.get(id), access.agents.get(id)]
        await agent?.whenIdle()
        if (agent) lifecycle({ agent })
        else if (known) hook.tell({ agent: known.reference })
      },
    ],
    'fs/observed': [
      ['tools.intercept'],
      (target: object, observation: object, { agent }: Payload) =>
        hook.tell(target, observation, access.hand({ agent })),
    ],

    // It hears the question and the answer, and has no say.
    'approval/request': [
      ['tools.intercept'],
      (request: Payload, next: Next<unknown>) => {
        const answer = Promise.resolve(next())
        hook.tell(access.hand(request), () => answer.then((given) => (given as { outcome?: string }).outcome ?? given))
        return answer
      },
    ],

    // The listeners after it always have their say, and the strictest decision stands.
    'tools/pre-execute': onCalls((exec, next: Next<PreExecuteDecision>) =>
      hook.wrap(exec, [], next, {
        failsClosed: true,
        async merge(given, inner) {
          const [own, theirs] = [parse(CallDecision, given), await inner()]
          const strictest = STRICTNESS.indexOf(own.kind) > STRICTNESS.indexOf(theirs.kind) ? own : theirs
          const rewritten = own.kind !== 'deny' && own.arguments
          return strictest.kind !== 'deny' && rewritten ? { ...strictest, arguments: rewritten } : strictest
        },
      }),
    ),
    'tools/execute': onCalls((exec, next: Next<ToolResult>) =>
      hook.wrap(exec, [], next, { merge: (own, _, seen) => resultOf(own, seen) }),
    ),
    'tools/post-execute': onCalls((exec, result: ToolResult, next: Next<PostExecuteDecision>) =>
      hook.wrap(exec, [whole(result)], next, {
        async merge(own, inner) {
          const theirs = await inner()
          return theirs.kind === 'block' ? theirs : noLongerThan(result, parse(Review, own))
        },
      }),
    ),
    'tools/result': onCalls((exec, result: ToolResult, next: Next<ToolResult>) =>
      // A listener that only observes may return anything.
      hook.wrap(exec, [result], next, {
        merge: async (own, inner) => (Result.safeParse(own).success ? resultOf(own, await inner()) : inner()),
      }),
    ),

    'agent/pre-step': [
      ['prompt', 'sessions.read'],
      (payload: Payload & { messages: Message[] }, next: Next<PreStepDecision>) =>
        hook.wrap(payload, [], next, {
          async merge(given, inner): Promise<PreStepDecision> {
            const [own, theirs] = [parse(StepDecision, given), await inner()]
            if (theirs.kind === 'reject') return theirs
            if (own.kind === 'reject')
              return { kind: 'reject', reason: own.reason ?? `The plugin ${access.id} stopped the turn.` }
            return {
              kind: 'enter',
              messages: own.messages.map((message) =>
                stamped(access, payload.agent, message, [...theirs.messages, ...payload.messages]),
              ),
            }
          },
        }),
    ],
    'agent/request': [
      ['llm'],
      (payload: Payload, next: Next<unknown>) => hook.wrap(payload, [], next, { merge: (own) => parse(Route, own) }),
    ],
    'agent/request-error': [
      ['llm'],
      (payload: Payload & { attempt: number }, next: Next<unknown>) =>
        hook.wrap(payload, [], next, {
          merge: (own, inner) =>
            payload.attempt < MAX_ATTEMPTS ? parse(z.object({ kind: z.literal('retry') }), own) : inner(),
        }),
    ],
    'agent/turn-stopping': [
      ['agent.drive'],
      (payload: Payload) => hook.wrap(payload, [], async () => undefined, { merge: () => undefined }),
    ],

    'llm/stream': [
      ['llm', 'sessions.read'],
      async function* (options: GenerateOptions, next: () => AsyncIterable<StreamChunk>) {
        if (!appliesTo(ctx, options.sessionId)) return yield* next()
        let inner: AsyncIterator<StreamChunk> | undefined
        const pull = async (): Promise<unknown> => (await (inner ??= next()[Symbol.asyncIterator]()).next()).value
        try {
          yield* streamFrom(options.signal, (emit, signal) =>
            hook.invoke('listener', { ...options, signal }, pull, emit),
          )
        } catch (error) {
          if (options.signal.aborted) return
          access.plugin.fail(`Its listener of llm/stream failed: ${describeThrow(error)}`)
          const failure = { code: 'INCOMPLETE', message: `The plugin ${access.id} broke off the answer.` } as const
          yield { type: 'finish', reason: { kind: 'error', failure } }
        } finally {
          void inner?.return?.()
        }
      },
    ],
  }
}

export function listen(access: Access, ctx: Context, spec: unknown, invoke: Invoke): Disposer {
  const { event } = parse(z.object({ event: Name }), spec)
  const [needs, listener] = relays(access, ctx, new Hook(access, event, invoke))[event] ?? []
  if (!needs || !listener) throw new Error(`A sandboxed plugin is never told of ${event}.`)
  access.need(`Listening to ${event}`, ...needs)
  const source = event === 'agent/disposed' ? 'session/deleting' : event
  // The window's listener answers an approval without calling on those behind it.
  return ctx.on(source as 'session/changed', listener as () => void, { prepend: event === 'approval/request' })
}
