import { z } from 'zod'
import {
  BridleError,
  type ContentBlock,
  type Context,
  controlFor,
  createUserMessage,
  type InboxEntry,
  MAX_MESSAGE_CHARS,
  type Session,
  type SessionEvent,
  TURN_CONTROLS,
} from '#sdk'
import { blocksOf, Uploads } from './uploads.ts'

const sessionId = z.string()
const QueuedMessage = z.object({ sessionId, id: z.string() })
const Submission = z.object({
  sessionId,
  id: z.string().regex(/^[\w-]{1,64}$/),
  text: z.string().max(MAX_MESSAGE_CHARS),
  files: Uploads.optional(),
  delivery: z.enum(['followup', 'steer']),
})

export function serveAgents(ctx: Context): void {
  const { rpc, agents, attachments, sessions, sessionProjections } = ctx

  function queued(session: Session, id: string): InboxEntry | undefined {
    return sessionProjections.stateOf(session, 'inbox').find(({ message }) => message.id === id)
  }

  async function send({ id, text, files = [], delivery, ...input }: z.infer<typeof Submission>): Promise<void> {
    const agent = await agents.resume(input.sessionId)
    if (hasArrived(agent.session, id)) return
    const commands = ctx.get('commands')
    const command = commands?.find(agent, text)
    if (command && !command.takesAttachments && files.length > 0) {
      throw new BridleError(
        'UNSUPPORTED_FILE',
        `The command /${command.name} takes no attachments. Remove them, or send them in a message of their own.`,
      )
    }
    await commands?.refuseUnknown(agent, text)
    const attached = await blocksOf(attachments, agent, files)
    // It may have come again while its files were stored.
    if (hasArrived(agent.session, id)) return
    // A command logs its own result, and may take long.
    const running = command && commands?.run(agent, text, { id, attached })
    if (running) return void running.catch((error: unknown) => ctx.logger.error(error))

    const content: ContentBlock[] = text.trim() ? [{ type: 'text', text: text.toWellFormed() }, ...attached] : attached
    if (content.length === 0) throw new BridleError('EMPTY_MESSAGE', 'The message is empty.')
    agent[delivery](createUserMessage({ id, content }))
  }

  // Scaling an image takes seconds, in which the next message must not overtake it.
  const sending = new Map<string, Promise<void>>()
  rpc.method('agent.send', Submission, (input) => {
    const next = (): Promise<void> => send(input)
    const sent = sending.get(input.sessionId)?.then(next, next) ?? next()
    sending.set(input.sessionId, sent)
    return sent.finally(() => sending.get(input.sessionId) === sent && sending.delete(input.sessionId))
  })

  rpc.method('agent.receipt', QueuedMessage, async (input) => {
    await sending.get(input.sessionId)?.catch(() => {})
    const session = sessions.open(input.sessionId)
    return { arrived: hasArrived(session, input.id), sessionIsEmpty: !session.findLast(['inbox/add', 'command/start']) }
  })

  rpc.method('agent.withdraw', QueuedMessage, (input) => {
    const session = sessions.open(input.sessionId)
    if (queued(session, input.id)) session.append('inbox/remove', { id: input.id })
  })

  rpc.method('agent.promote', QueuedMessage, async (input) => {
    const agent = await agents.resume(input.sessionId)
    const entry = queued(agent.session, input.id)
    if (entry) agent.steer(entry.message)
  })

  rpc.method('agent.sendNow', QueuedMessage, async (input) => (await agents.resume(input.sessionId)).sendNow(input.id))

  for (const control of TURN_CONTROLS) {
    rpc.method(control, z.object({ sessionId }), async (input) => {
      const agent = await agents.resume(input.sessionId)
      if (agent.status === 'running') return control === 'agent.resume' ? agent.resume() : undefined
      // Another window may have moved the session on since the button was drawn.
      const { ending } = sessionProjections.stateOf(agent.session, 'latestTurn')
      if (!ending || controlFor(ending) !== control || agent.finishTurn()) return
      throw new BridleError('NOTHING_TO_CONTINUE', 'The message of that turn is no longer waiting. Send it again.')
    })
  }

  rpc.method('agent.pause', z.object({ sessionId }), (input) => agents.get(input.sessionId)?.pause())

  rpc.method('agent.cancel', z.object({ sessionId }), async (input) => {
    const agent = await agents.resume(input.sessionId)
    // Taking the lock fails, with the reason, if it is another process that runs the turn.
    agent.session.hold()()
    agent.cancel({ kind: 'user' })
  })
}

function hasArrived(session: Session, id: string): boolean {
  const isIt = ({ type, data }: SessionEvent<'inbox/add' | 'command/start'>): boolean =>
    (type === 'inbox/add' ? data.message.id : data.id) === id
  return session.findLast(['inbox/add', 'command/start'], isIt) !== undefined
}
