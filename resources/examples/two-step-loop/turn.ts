import type { Agent, Blocked, CancelCause, ContentBlock, Message, StepContext, TokenUsage, TurnEndReason } from 'bridle'

export async function runTurn(agent: Agent, opener: Message, signal: AbortSignal): Promise<TurnEndReason> {
  const { ctx, session } = agent
  const turn = ctx.sessionProjections.stateOf(session, 'progress').turn + 1
  session.append('turn/start', { turn, messageId: opener.id })
  let reason: TurnEndReason
  try {
    const first = await runStep({ agent, signal, turn, step: 1 }, [opener])
    reason = first ?? (await runStep({ agent, signal, turn, step: 2 }, [])) ?? { kind: 'completed' }
  } catch (error) {
    const cause = signal.reason as CancelCause | Blocked | undefined
    if (cause) reason = cause.kind === 'blocked' ? cause : { kind: 'aborted', reason: cause }
    else reason = { kind: 'error', error: { message: (error as Error).message } }
  }
  session.append('turn/end', { turn, reason })
  return reason
}

/** Gives the turn's ending, or nothing if the model called tools. Budgets, compaction and context all listen to `agent/pre-step`. */
async function runStep(context: StepContext, input: Message[]): Promise<TurnEndReason | undefined> {
  const { agent, signal, turn, step } = context
  const { ctx, session } = agent
  const notes = ctx.sessionProjections.stateOf(session, 'inbox').filter(({ wakes }) => !wakes)
  const messages = [...notes.map(({ message }) => message), ...input]
  const decision = await ctx.agentEvents.waterfall(agent, 'agent/pre-step', { ...context, messages }, async () => ({
    kind: 'enter',
    messages,
  }))
  if (decision.kind === 'reject') return { ...decision, kind: 'blocked' }

  session.append('step/start', { turn, step })
  for (const message of decision.messages) session.append('user/message', { message })
  for (const { id } of input) session.append('inbox/remove', { id })
  const calls = (await askModel(context)).filter((block) => block.type === 'tool-call')
  await ctx.tools.runCalls(context, calls)
  session.append('step/end', { turn, step })
  signal.throwIfAborted()
  return calls.length > 0 ? undefined : { kind: 'completed' }
}

async function askModel({ agent, signal, turn, step }: StepContext): Promise<ContentBlock[]> {
  const { ctx, session } = agent
  const [, provider = '', model = ''] = /^([^/]*)\/(.*)/.exec(ctx.sessionOptions.of(session).model ?? '') ?? []
  const tools = step === 1 ? ctx.tools.schemas(agent) : []
  session.append('request/header', { provider, model, system: await ctx.systemPrompt.render(agent), tools })
  session.append('request/start', { turn, step })

  const content: ContentBlock[] = []
  let usage: TokenUsage | undefined
  for await (const chunk of ctx.llm.stream({ ...session.deriveRequest(), signal, sessionId: session.id })) {
    if (chunk.type === 'block-end') content.push(chunk.block)
    else if (chunk.type === 'usage') usage = chunk.usage
    else if (chunk.type === 'finish' && chunk.reason.kind === 'error') throw new Error(chunk.reason.failure.message)
  }
  signal.throwIfAborted()
  const message: Message = {
    id: crypto.randomUUID(),
    role: 'assistant',
    content,
    source: { kind: 'model', provider, model },
  }
  session.append('assistant/message', { turn, step, message, usage })
  return content
}
