import { randomUUID } from 'node:crypto'
import {
  BridleError,
  type ContentBlock,
  type CutOff,
  type Message,
  type ModelRoute,
  parseModelName,
  type Projection,
  type Session,
  type StepContext,
  UsageError,
} from '#sdk'
import { readReply } from './reply.ts'
import type { LoopServices } from './services.ts'

declare module '#sdk/session' {
  interface ProjectionStates {
    /** The JSON text of the latest `request/header`. */
    requestHeader: string
  }
}

export const requestHeader: Projection<'requestHeader'> = {
  key: 'requestHeader',
  onCopy: 'keep',
  init: () => '',
  apply: (state, { type, data }) => (type === 'request/header' ? JSON.stringify(data) : state),
}

export interface Answer {
  message: Message
  /** Present if the model ran out of output tokens. */
  cutOff?: CutOff
}

/** Calls the model, as often as listeners ask for another try, and logs its answer. */
export async function askModel(services: LoopServices, context: StepContext): Promise<Answer> {
  const { agentEvents, llm } = services
  const { agent, signal, turn, step } = context
  const { session } = agent

  const failedModels: string[] = []
  for (;;) {
    const route = await agentEvents.waterfall(agent, 'agent/request', context, async () =>
      chosenRoute(services, session),
    )
    await logHeader(services, context, route)
    signal.throwIfAborted()
    session.append('request/start', { turn, step })
    const stream = llm.stream({ ...session.deriveRequest(), signal, sessionId: session.id })
    const { reason, blocks, usage, replayState, latestCall } = await readReply(stream, context)

    if (reason.kind === 'error') {
      const { failure } = reason
      session.append('request/error', { turn, step, failure })
      const name = `${route.provider}/${route.model}`
      failedModels.push(name)
      const attempt = failedModels.filter((each) => each === name).length
      const payload = { ...context, failure, attempt, route }
      const decision = await agentEvents.waterfall(agent, 'agent/request-error', payload, async () => undefined)
      if (decision?.kind === 'retry') continue
      throw new BridleError(failure.code, failure.message)
    }

    // A call from an answer that was cut off may be only half there, so none of them is kept.
    const whole = reason.kind === 'stop' || reason.kind === 'tool-calls'
    const content: ContentBlock[] = whole ? blocks : blocks.filter(({ type }) => type !== 'tool-call')
    const { provider, model } = route
    const source = { kind: 'model', provider, model, replayState: whole ? replayState : undefined } as const
    const message: Message = { id: randomUUID(), role: 'assistant', content, source }
    const call = blocks.findLast((block) => block.type === 'tool-call')?.name ?? latestCall
    const cutOff = reason.kind === 'max-tokens' ? { call } : undefined
    session.append('assistant/message', { turn, step, message, usage, cutOff })
    if (reason.kind === 'aborted') throw new BridleError('ABORTED', 'The request was cancelled.')
    return { message, cutOff }
  }
}

function chosenRoute({ sessionOptions }: LoopServices, session: Session): ModelRoute {
  const { model, reasoningEffort } = sessionOptions.of(session)
  const route = model === undefined ? undefined : parseModelName(model)
  if (!route)
    throw new UsageError('No model is chosen. Pick one in the app, set `model` in settings.yaml, or pass --model.')
  return { ...route, reasoningEffort }
}

async function logHeader(services: LoopServices, { agent }: StepContext, route: ModelRoute): Promise<void> {
  const { systemPrompt, tools, sessionProjections } = services
  const header = { ...route, system: await systemPrompt.render(agent), tools: tools.schemas(agent) }
  const previous = sessionProjections.stateOf(agent.session, 'requestHeader')
  if (JSON.stringify(header) !== previous) agent.session.append('request/header', header)
}
