import { z } from 'zod'
import {
  BridleError,
  type Context,
  type Disposer,
  LOG_REWOUND,
  type ProjectionKey,
  type SessionChoices,
  type SessionEvent,
  typedTextOf,
} from '#sdk'
import { createBatch } from '#sdk/shared'
import { SessionChoiceSchemas } from '#sdk/shared/choices'
import { inBatches } from './batches.ts'

const MAX_PAGE = 5000
const MAX_TYPED = 100
/** Events that come within a frame of each other travel together. */
const FRAME_MS = 8

const sessionId = z.string()
const Choices = z.object(SessionChoiceSchemas).partial()

export function serveSessions(ctx: Context): void {
  const { rpc, agents, presets, sessions, sessionOptions, sessionProjections } = ctx
  const { sessionPersistence: store } = ctx

  function onChange(listener: () => void, input: { sessionId?: string }): Disposer {
    return ctx.on('session/changed', (session) => void (session.id === input.sessionId && listener()))
  }

  function checked(choices: SessionChoices = {}): SessionChoices {
    if (choices.preset) presets.get(choices.preset)
    return choices
  }

  rpc.method(
    'sessions.create',
    z.object({ id: z.uuid().optional(), cwd: z.string(), choices: Choices.optional() }),
    async ({ id, cwd, choices }) => {
      const agent = await agents.create({ id, cwd, choices: checked(choices) })
      return store.get(agent.id)!
    },
  )
  ctx.inject(['sessionTitle'], (scope) => {
    scope.rpc.method('sessions.rename', z.object({ sessionId, title: z.string() }), (input) => {
      scope.sessionTitle.rename(sessions.open(input.sessionId), input.title)
    })
  })
  rpc.method('sessions.archive', z.object({ sessionId, archived: z.boolean() }), (input) => {
    sessions.open(input.sessionId).append('session/archive', { archived: input.archived })
  })
  rpc.method('sessions.choose', z.object({ sessionId, choices: Choices }), (input) => {
    sessions.open(input.sessionId).append('session/choices', checked(input.choices))
  })
  rpc.method('sessions.delete', z.object({ sessionId }), (input) => sessions.delete(input.sessionId))

  rpc.method(
    'sessions.page',
    z.object({ sessionId, before: z.int().positive().optional(), limit: z.int().min(1).max(MAX_PAGE) }),
    (input) => store.read(input.sessionId, { before: input.before, last: input.limit }),
  )

  rpc.method('sessions.typed', z.object({ cwd: z.string(), sessionId: sessionId.optional() }), (input) => {
    const latest = (): string | undefined =>
      sessions.list().find(({ id, cwd }) => cwd === input.cwd && !ctx.bail('session/owner', id))?.id
    const id = input.sessionId ?? latest()
    const events = id ? store.read(id, { types: ['inbox/add', 'command/start'], last: MAX_TYPED }) : []
    return [...new Set(events.reverse().map(typedIn))].filter(Boolean)
  })

  rpc.feed('sessions.events', z.object({ sessionId, after: z.int().min(0) }), (input, sink) => {
    const session = sessions.open(input.sessionId)
    // The store is asked too, because it is ahead of this kernel while another process writes.
    if (input.after > session.length && input.after > (store.read(session.id, { last: 1 })[0]?.seq ?? 0))
      throw new BridleError(LOG_REWOUND, 'The session has gone back to an earlier state, as after a restore.')
    let cursor = input.after
    const send = (): void => {
      for (const batch of inBatches(session.read({ after: cursor }))) sink.push(batch)
      cursor = Math.max(cursor, session.length)
    }
    const changes = createBatch<void>(FRAME_MS, send)
    send()
    // Looking at a session is what brings a turn that was cut off to its close.
    agents.resume(session.id).catch(sink.fail)
    return [onChange(changes.push, input), changes.drop, session.keep()]
  })

  rpc.state(
    'sessions.list',
    z.strictObject({}),
    () =>
      sessions.list().map((summary) => ({
        ...summary,
        status: agents.get(summary.id)?.status ?? 'idle',
        owner: ctx.bail('session/owner', summary.id),
      })),
    'sessions/changed',
    'agent/status',
  )

  rpc.state(
    'sessions.projection',
    z.object({ sessionId, key: z.custom<ProjectionKey>((key) => typeof key === 'string') }),
    (input) => sessionProjections.stateOf(sessions.open(input.sessionId), input.key),
    onChange,
  )

  rpc.state(
    'sessions.options',
    z.object({ sessionId: sessionId.optional(), cwd: z.string().optional(), preset: z.string().optional() }),
    (input) => ({
      ...(input.sessionId
        ? sessionOptions.of(sessions.open(input.sessionId))
        : sessionOptions.defaults(input.cwd, { preset: input.preset })),
    }),
    'settings/changed',
    'presets/changed',
    onChange,
  )
}

function typedIn({ type, data }: SessionEvent): string {
  if (type === 'command/start') return `/${data.name} ${data.input}`.trim()
  return type === 'inbox/add' && data.message.source.kind === 'user' ? typedTextOf(data.message) : ''
}
