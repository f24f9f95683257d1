import { z } from 'zod'
import {
  type Agent,
  BridleError,
  type ContentBlock,
  type Context,
  createPluginMessage,
  createUserMessage,
  MAX_MESSAGE_CHARS,
  type Session,
  type SessionEvent,
} from '#sdk'

export interface MessageRef {
  sessionId: string
  messageId: string
}

export interface RewindPoint {
  seq: number
  /** How many files the agent has changed from here on, not counting what is undone. */
  files: number
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'rewind.point'(input: MessageRef): RewindPoint
    /** A new session that ends just before the message. With `text`, it is sent in the message's place. */
    'rewind.fork'(input: MessageRef & { text?: string }): { sessionId: string }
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
  function numberTitle(fork: Session): void {
    const titles = new Map(sessions.list().map(({ id, title }) => [id, title]))
    const base = titles.get(fork.id)?.replace(/ \(\d+\)$/, '')
    if (!base) return
    const taken = new Set(titles.values())
    let number = 2
    while (taken.has(`${base} (${number})`)) number++
    fork.append('session/title', { title: `${base} (${number})`, by: 'auto' })
  }

  async function forkBefore(session: Session, seq: number): Promise<Agent> {
    const fork = await agents.fork(session.id, cutBefore(session, seq))
    // Going back in the conversation must not bring back a mode or a model that the user has left since.
    fork.session.append('session/choices', sessionProjections.stateOf(session, 'choices'))
    numberTitle(fork.session)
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
    return { seq, files: changedSince(session, seq).length }
  })

  rpc.method('rewind.fork', Ref.extend({ text: z.string().max(MAX_MESSAGE_CHARS).optional() }), async (input) => {
    const session = sessions.open(input.sessionId)
    const { seq, data } = findMessage(session, input.messageId)
    const content = input.text === undefined ? undefined : withText(data.message.content, input.text)
    const fork = await forkBefore(session, seq)
    if (content) fork.followup(createUserMessage({ content }))
    return { sessionId: fork.id }
  })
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
