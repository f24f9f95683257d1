import { z } from 'zod'
import {
  type Agent,
  BridleError,
  type ContentBlock,
  type Context,
  createPluginMessage,
  createUserMessage,
  MAX_MESSAGE_CHARS,
  type Message,
  type Session,
  type SessionChoices,
  type SessionEvent,
  typedTextOf,
} from '#sdk'
import { SessionChoiceSchemas } from '#sdk/shared/choices'

export interface MessageRef {
  sessionId: string
  messageId: string
}

export interface RewindPoint {
  seq: number
  /** How many files the agent has changed from here on, not counting what is undone. */
  files: number
  /** A turn is under way, which going back would stop. */
  running: boolean
}

/** With nothing before the message, the way back is to a new conversation with the same choices. */
type Rewound = { sessionId: string } | { choices: SessionChoices }

declare module '#sdk/rpc' {
  interface RpcMethods {
    'rewind.point'(input: MessageRef): RewindPoint
    /** The message that the answer at `seq` replies to. */
    'rewind.question'(input: { sessionId: string; seq: number }): Message
    /** Ends the session's turn, and answers once nothing of it runs. */
    'rewind.stop'(input: { sessionId: string }): void
    /**
     * Stops the session, and makes a new one that ends just before the message. With `text`, that is sent in the
     * message's place. With `model`, the message goes to that model.
     */
    'rewind.fork'(input: MessageRef & { text?: string; model?: string }): Rewound
  }
}

export const name = 'rewind'
export const inject = ['agents', 'sessions', 'sessionProjections', 'rpc']

const MAX_NAMED_TO_MODEL = 50

export function apply(ctx: Context): void {
  const { agents, sessions, sessionProjections, rpc } = ctx
  const Ref = z.object({ sessionId: z.string(), messageId: z.string() })
  const changedSince = (session: Session, since: number): string[] =>
    ctx.get('checkpoints')?.changedPaths(session, { since }) ?? []

  /** Tells a fork from its origin in the list of sessions. */
  function numberTitle(fork: Session, namesake: Session): void {
    const titles = new Map(sessions.list().map(({ id, title }) => [id, title]))
    const base = (titles.get(fork.id) || titles.get(namesake.id))?.replace(/ \(\d+\)$/, '')
    if (!base) return
    const taken = new Set(titles.values())
    let number = 2
    while (taken.has(`${base} (${number})`)) number++
    fork.append('session/title', { title: `${base} (${number})`, by: 'auto' })
  }

  /** Two agents would otherwise work in one folder. */
  async function stop(sessionId: string): Promise<void> {
    const agent = await agents.resume(sessionId)
    // Taking the lock fails, with the reason, if it is another process that runs the turn.
    agent.session.hold()()
    if (agent.status === 'running') agent.cancel({ kind: 'user' })
    await agent.whenIdle()
  }

  /** A fork from before the first message has no title yet. One that is to begin in other words is named after those. */
  async function forkBefore(session: Session, seq: number, beginsAlike: boolean): Promise<Agent> {
    const fork = await agents.fork(session.id, cutBefore(session, seq))
    // Going back in the conversation must not bring back a mode or a model that the user has left since.
    fork.session.append('session/choices', sessionProjections.stateOf(session, 'choices'))
    numberTitle(fork.session, beginsAlike ? session : fork.session)
    const paths = changedSince(session, seq)
    if (paths.length > 0) {
      const names = JSON.stringify(paths.slice(0, MAX_NAMED_TO_MODEL))
      const content = `The user rewound the conversation but kept later changes to ${paths.length} file(s), among them ${names}. Read them again before relying on them.`
      fork.inject(createPluginMessage(name, content))
    }
    return fork
  }

  rpc.method('rewind.point', Ref, ({ sessionId, messageId }) => {
    const session = sessions.open(sessionId)
    const { seq } = findMessage(session, messageId)
    return { seq, files: changedSince(session, seq).length, running: agents.get(sessionId)?.status === 'running' }
  })

  rpc.method('rewind.question', z.object({ sessionId: z.string(), seq: z.int() }), ({ sessionId, seq }) =>
    questionBefore(sessions.open(sessionId), seq),
  )

  rpc.method('rewind.stop', z.object({ sessionId: z.string() }), ({ sessionId }) => stop(sessionId))

  const Fork = Ref.extend({
    text: z.string().max(MAX_MESSAGE_CHARS).optional(),
    model: SessionChoiceSchemas.model.optional(),
  })
  rpc.method('rewind.fork', Fork, async ({ sessionId, messageId, text, model }) => {
    const session = sessions.open(sessionId)
    const { seq, data } = findMessage(session, messageId)
    const content = text === undefined ? data.message.content : withText(data.message.content, text)
    const resends = text !== undefined || model !== undefined
    await stop(sessionId)
    if (!resends && !session.findLast(['turn/start', 'command/start'], undefined, cutBefore(session, seq) + 1))
      return { choices: sessionProjections.stateOf(session, 'choices') }
    const fork = await forkBefore(
      session,
      seq,
      text === undefined || firstLineOf(text) === firstLineOf(typedTextOf(data.message)),
    )
    if (model) fork.session.append('session/choices', { model })
    if (resends) fork.followup(createUserMessage({ content, source: data.message.source }))
    return { sessionId: fork.id }
  })
}

/** The user's last words, unless a command or a card has opened a turn since. */
function questionBefore(session: Session, seq: number): Message {
  const opener = session.findLast('turn/start', ({ data }) => data.messageId !== undefined, seq)?.data.messageId
  const asks = ({ data: { message } }: SessionEvent<'user/message'>): boolean =>
    message.source.kind === 'user' || message.id === opener
  const event = session.findLast('user/message', asks, seq)
  if (event) return event.data.message
  throw new BridleError('NOT_FOUND', 'That message is not in this session.')
}

function firstLineOf(text: string): string | undefined {
  return text.trim().split('\n', 1)[0]
}

function findMessage(session: Session, id: string): SessionEvent<'user/message'> {
  const event = session.findLast('user/message', ({ data }) => data.message.id === id)
  if (event) return event
  throw new BridleError('NOT_FOUND', 'That message is not in this session.')
}

/** The last seq before the step that took the message in or, for a turn's first step, before that turn. */
function cutBefore(session: Session, seq: number): number {
  const step = session.findLast('step/start', undefined, seq)
  const start = step?.data.step === 1 ? session.findLast('turn/start', undefined, seq) : step
  return (start?.seq ?? seq) - 1
}

function withText(original: ContentBlock[], text: string): ContentBlock[] {
  const attached = original.filter((block) => block.type !== 'text' || block.fileName)
  if (text.trim()) return [{ type: 'text', text: text.toWellFormed() }, ...attached]
  if (attached.length === 0) throw new BridleError('EMPTY_MESSAGE', 'The message is empty.')
  return attached
}
