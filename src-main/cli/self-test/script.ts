import { type Context, createUserMessage, type JsonObject, type SessionChoices, type StreamChunk, textOf } from '#sdk'
import { describeEnding } from '#sdk/front-end'

export type Call = [tool: string, args: JsonObject]

const PROVIDER = 'self-test'

/** Stands in for the model, and for the user who approves its calls. */
export class Script {
  private readonly waiting = new Map<string | undefined, Call[]>()

  constructor(private readonly ctx: Context) {
    ctx.llm.registerAdapter([PROVIDER], {
      stream: ({ sessionId, purpose }) => answer(purpose ? undefined : this.waiting.get(sessionId)?.shift()),
      describe: async (_, id) => ({ id, name: id, contextWindow: 1_000_000, input: ['text'] }),
    })
    ctx.on('approval/request', () => 'allowed-once')
  }

  /** One call a step. Throws at a turn that does not finish, and at a call that fails. */
  async turn(cwd: string, signal: AbortSignal, calls: Call[], choices?: SessionChoices): Promise<string[]> {
    const { address } = await this.ctx.workspaces.open(cwd)
    const model = `${PROVIDER}/script`
    const agent = await this.ctx.agents.create({ cwd: address, choices: { model, mode: 'auto', ...choices } })
    signal.throwIfAborted()
    signal.addEventListener('abort', () => agent.cancel())
    this.waiting.set(agent.id, [...calls])
    agent.followup(createUserMessage({ content: 'self-test' }))
    await agent.whenIdle()

    const reason = agent.session.findLast('turn/end')?.data.reason ?? { kind: 'interrupted' }
    if (reason.kind !== 'completed') throw new Error(describeEnding(reason))
    return agent.session.ofType('tool/result').map(({ data: { message } }) => {
      const text = textOf(message.content)
      if (message.content.some((block) => block.type === 'tool-result' && block.isError)) throw new Error(text)
      return text
    })
  }
}

async function* answer(call: Call | undefined): AsyncGenerator<StreamChunk> {
  const block = call
    ? ({ type: 'tool-call', id: crypto.randomUUID(), name: call[0], arguments: JSON.stringify(call[1]) } as const)
    : ({ type: 'text', text: 'done' } as const)
  yield { type: 'block-end', index: 0, block }
  yield { type: 'finish', reason: { kind: call ? 'tool-calls' : 'stop' } }
}
