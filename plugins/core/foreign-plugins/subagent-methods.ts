// A guest's subagents: those that answer once, and those that it sends further messages.
import { z } from 'zod'
import {
  type Agent,
  type BridgeMethods,
  BridleError,
  type DelegationOptions,
  maskDeep,
  maskFor,
  type Subagents,
  type SubagentTask,
  textOf,
  type ToolResult,
} from '#sdk'
import { oneLine } from '#sdk/shared'
import { type Access, checked } from './access.ts'
import { Claim } from './invocations.ts'
import { Name, Text } from './shapes.ts'

const Signal = z.instanceof(AbortSignal).optional()
const Task = z.object({
  description: Name,
  prompt: Text,
  model: Name.optional(),
  fork: z.boolean(),
  persona: Text.optional(),
  allow: z.array(Name).optional(),
  deny: z.array(Name).optional(),
  signal: Signal,
})
type Task = z.infer<typeof Task>
/** The guest's function that is handed a subagent before that takes a step. */
const SetUp = z.custom<(child: object) => Promise<unknown>>((value) => typeof value === 'function')

/** By the user, a failure or a limit. */
function wasStopped({ session }: Agent): boolean {
  const started = session.findLast('turn/start')?.seq ?? 0
  const [end, wrapUp] = [session.findLast('turn/end'), session.findLast('turn/wrap-up')]
  return (
    (wrapUp?.seq ?? 0) > started || (end !== undefined && end.seq > started && end.data.reason.kind !== 'completed')
  )
}

export function subagentMethods(access: Access): BridgeMethods {
  const { ctx } = access
  const unloaded = new AbortController()
  ctx.effect(() => () => unloaded.abort())
  const prefix = `${access.id}: `
  const nameFor = (description: string): string => oneLine(prefix + description, 70)

  function service(): Subagents {
    const found = ctx.get('subagents')
    if (!found) throw new BridleError('NO_SERVICE', 'Subagents are switched off.')
    return found
  }

  function delegate(parent: Agent, task: SubagentTask, options: Partial<DelegationOptions>): Promise<ToolResult> {
    const signal = AbortSignal.any([unloaded.signal, ...(options.signal ? [options.signal] : [])])
    return service().delegate(parent, maskDeep(task, maskFor(parent)), { ...options, signal })
  }

  function start(
    parent: Agent,
    { allow, deny = [], persona = '', signal, ...task }: Task,
    prepare?: DelegationOptions['prepare'],
  ): Promise<ToolResult> {
    if (task.fork) access.need('Giving a subagent the conversation', 'sessions.read')
    const role = { name: access.id, instructions: maskDeep(persona, maskFor(parent)), tools: allow, without: deny }
    const named = { ...task, description: nameFor(task.description), background: Boolean(prepare) }
    return delegate(parent, named, { role, signal, prepare })
  }

  /** The results of such a subagent are messages to its parent. After a stop, only the user sets the work going again. */
  async function parentAtWork(claim: Claim, id: string): Promise<Agent> {
    access.need('A subagent that goes on', 'subagents', 'agent.drive')
    const parent = await access.agent(id)
    const invocation = access.invocations.find(claim)
    const isCommand = invocation?.asked && !invocation.exec && invocation.sessionId === id
    if (!isCommand && wasStopped(parent))
      throw new BridleError('STOPPED', 'The turn was stopped, so its subagents get no task until the next one.')
    return parent
  }

  /** Its name, and its parent. */
  function ownChild(id: string): { name: string; parentId: string } {
    const { name, parentId } = ctx.bail('session/owner', id) ?? {}
    if (parentId && name?.startsWith(prefix)) return { name, parentId }
    throw new BridleError('NO_SUBAGENT', `This plugin has started no subagent ${id}.`)
  }

  function handOver(child: Agent, setUp: z.infer<typeof SetUp>): Promise<void> {
    return access.timed('setting up a subagent', async () => void (await setUp(access.handAgent(child))))
  }

  function throwIfFailed({ isError, content }: ToolResult): void {
    if (isError) throw new BridleError('NO_SUBAGENT', textOf(content))
  }

  return {
    'subagents.run': checked([Name, Task], async (parentId, task) => {
      access.need('Starting a subagent', 'subagents')
      const agent = await access.agent(parentId)
      const isOwn = (id: string): boolean => {
        const { parentId: above, name } = ctx.bail('session/owner', id) ?? {}
        return above !== undefined && ((above === agent.id && name === nameFor(task.description)) || isOwn(above))
      }
      // Subagents pause with their parent, and a plugin may start one just as the turn ends well.
      const stopResuming = ctx.on('agent/status', ({ agent: { id, session }, status }) => {
        if (id !== agent.id || status !== 'idle' || session.findLast('turn/end')?.data.reason.kind !== 'completed')
          return
        for (const child of ctx.agents.list()) if (isOwn(child.id)) child.resume()
      })
      try {
        const { isError, content } = await start(agent, task)
        return { isError, text: textOf(content) }
      } finally {
        stopResuming()
      }
    }),

    'subagents.begin': checked([Claim, Name, Task, SetUp], async (claim, parentId, task, setUp) =>
      throwIfFailed(await start(await parentAtWork(claim, parentId), task, (child) => handOver(child, setUp))),
    ),

    'subagents.send': checked(
      [Claim, Name, z.object({ to: Name, prompt: Text, signal: Signal }), SetUp],
      async (claim, parentId, { signal, ...message }, setUp) => {
        const parent = await parentAtWork(claim, parentId)
        const task = { ...message, description: ownChild(message.to).name, background: true }
        throwIfFailed(await delegate(parent, task, { signal, prepare: (child) => handOver(child, setUp) }))
      },
    ),

    'subagents.interrupt': checked([Name], (id) => {
      access.need('Stopping a subagent', 'subagents')
      const child = ctx.agents.get(id)
      if (child && access.session(ownChild(id).parentId)) service().stop(child)
    }),
  }
}
