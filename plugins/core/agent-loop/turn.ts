import {
  type Agent,
  type Blocked,
  type CancelCause,
  codeOf,
  type InboxEntry,
  type Message,
  messageOf,
  type StepContext,
  toolCallsOf,
  type TurnEndReason,
} from '#sdk'
import { runCalls } from './calls.ts'
import { askModel } from './request.ts'
import type { LoopServices } from './services.ts'

/** A turn opens with the next queued message, or picks up where an earlier turn broke off. */
export type TurnOpening = 'queued-message' | 'unfinished-work'

export async function runTurn(
  services: LoopServices,
  agent: Agent,
  opening: TurnOpening,
  signal: AbortSignal,
): Promise<TurnEndReason> {
  const { session } = agent
  const turn = services.sessionProjections.stateOf(session, 'progress').turn + 1
  session.append('turn/start', { turn })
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
    const claimed = claim(inbox(), step === 1 && opening === 'queued-message')
    const dropUnused = (): void => claimed.filter(waiting).forEach(({ id }) => session.append('inbox/remove', { id }))

    const decision = await agentEvents.waterfall(
      agent,
      'agent/pre-step',
      { ...context, messages: claimed },
      async () => ({
        kind: 'enter',
        messages: claimed,
      }),
    )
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
      await runCalls(services, context, calls)
      signal.throwIfAborted()
      if (calls.length > 0) continue
    } finally {
      session.append('step/end', at)
    }

    if (!steered()) await agentEvents.serial(agent, 'agent/turn-stopping', turn)
    if (!steered()) return { kind: 'completed' }
  }
}

/** All that waits for the next step and, when a turn opens, the oldest follow-up. */
function claim(inbox: InboxEntry[], opensTurn: boolean): Message[] {
  const followup = opensTurn ? inbox.find(({ target }) => target === 'next-turn') : undefined
  return inbox.filter((entry) => entry.target === 'next-step' || entry === followup).map(({ message }) => message)
}
