import {
  type Agent,
  type Blocked,
  type CancelCause,
  codeOf,
  createPluginMessage,
  type InboxEntry,
  type Message,
  messageOf,
  type StepContext,
  toolCallsOf,
  type TurnEndReason,
} from '#sdk'
import { askModel } from './request.ts'
import type { LoopServices } from './services.ts'

const CONTINUE = 'Continue from where you stopped.'

/** A turn opens with a message of the inbox or, without one, picks up where an earlier turn broke off. */
export type TurnOpening = { messageId?: string }

export async function runTurn(
  services: LoopServices,
  agent: Agent,
  opening: TurnOpening,
  signal: AbortSignal,
): Promise<TurnEndReason> {
  const { session } = agent
  const turn = services.sessionProjections.stateOf(session, 'progress').turn + 1
  session.append('turn/start', { turn, ...opening })
  const reason = await runSteps(services, { agent, turn, signal }, opening).catch((error: unknown): TurnEndReason => {
    const cause = signal.reason as CancelCause | Blocked | undefined
    if (cause) return cause.kind === 'blocked' ? cause : { kind: 'aborted', reason: cause }
    return { kind: 'error', error: { message: messageOf(error), code: codeOf(error) } }
  })
  session.append('turn/end', { turn, reason })
  return reason
}

async function runSteps(
  services: LoopServices,
  turn: Omit<StepContext, 'step'>,
  opening: TurnOpening,
): Promise<TurnEndReason> {
  const { agentEvents, sessionProjections } = services
  const { agent, signal } = turn
  const { session } = agent
  const inbox = (): InboxEntry[] => sessionProjections.stateOf(session, 'inbox')
  const waiting = ({ id }: Message): boolean => inbox().some(({ message }) => message.id === id)
  const steered = (): boolean => inbox().some(({ target, wakes }) => target === 'next-step' && wakes)

  for (let step = 1; ; step++) {
    const context = { ...turn, step }
    const at = { turn: turn.turn, step }
    const claimed = claim(inbox(), opening)
    const brokeOff = step === 1 && !opening.messageId && session.deriveMessages().at(-1)?.role !== 'user'
    const messages = brokeOff ? [createPluginMessage('agent-loop', CONTINUE), ...claimed] : claimed
    const dropUnused = (): void => claimed.filter(waiting).forEach(({ id }) => session.append('inbox/remove', { id }))

    const decision = await agentEvents.waterfall(agent, 'agent/pre-step', { ...context, messages }, async () => ({
      kind: 'enter',
      messages,
    }))
    signal.throwIfAborted()
    if (decision.kind === 'reject') {
      if (!decision.keepInput) dropUnused()
      return { kind: 'blocked', reason: decision.reason, code: decision.code, detail: decision.detail }
    }

    session.append('step/start', at)
    try {
      const withdrawn = claimed.filter((message) => !waiting(message))
      for (const message of decision.messages) {
        if (!withdrawn.some(({ id }) => id === message.id)) session.append('user/message', { message })
      }
      dropUnused()
      const { message, cutOff } = await askModel(services, context)
      if (cutOff) {
        const payload = { ...context, ...cutOff, message }
        if (await agentEvents.waterfall(agent, 'agent/cut-off', payload, async () => undefined)) continue
        return { kind: 'max-tokens' }
      }
      const calls = toolCallsOf(message)
      await services.tools.runCalls(context, calls)
      signal.throwIfAborted()
      if (calls.length > 0) continue
    } finally {
      session.append('step/end', at)
    }

    if (!steered()) await agentEvents.serial(agent, 'agent/turn-stopping', turn)
    if (!steered()) return { kind: 'completed' }
  }
}

/** All that waits for the next step, and the message that opens the turn. */
function claim(inbox: InboxEntry[], { messageId }: TurnOpening): Message[] {
  return inbox.flatMap(({ target, message }) => (target === 'next-step' || message.id === messageId ? message : []))
}
