import { z } from 'zod'
import { BridleError, type Context } from '#sdk'
import type { Task } from './contract.ts'
import { Family } from './family.ts'
import { createLauncher } from './launch.ts'
import { tieToTurns } from './lifetime.ts'
import { bindToParents } from './rights.ts'
import { serveSubagents } from './rpc.ts'
import { Supervisor } from './supervisor.ts'

export const name = 'subagent'
export const inject = [
  'agents',
  'host',
  'permissions',
  'presets',
  'rpc',
  'sessions',
  'sessionOptions',
  'sessionPersistence',
  'sessionProjections',
  'storage',
  'tools',
  'usage',
]

export const Config = z
  .object({
    maxDepth: z.int().min(1).max(4).default(2).meta({ title: 'How deep they may nest' }),
    maxRunning: z.int().min(1).max(200).default(16).meta({ title: 'How many may work at once under one session' }),
  })
  .meta({ title: 'Subagents' })

export function apply(ctx: Context, config: z.infer<typeof Config>): void {
  const family = new Family(ctx)
  const supervisor = new Supervisor(family)
  const launch = createLauncher(ctx, family, config)
  bindToParents(ctx, family)
  tieToTurns(ctx, family, supervisor)
  serveSubagents(ctx, family, supervisor)
  ctx.on('session/owner', (id) => family.owners.get(id))

  ctx.tools.register<Task, string>({
    name: 'subagent',
    description:
      'Give a task to another agent and get its answer. It sees only the prompt, or with fork this conversation too. Calls run in parallel. With background, the answer comes later as a message.',
    parameters: {
      type: 'object',
      properties: {
        description: { type: 'string', minLength: 1, maxLength: 80 },
        prompt: { type: 'string', minLength: 1 },
        preset: { type: 'string' },
        model: { type: 'string' },
        fork: { type: 'boolean' },
        background: { type: 'boolean' },
      },
      required: ['description', 'prompt'],
    },
    argumentAliases: { run_in_background: 'background', task: 'prompt', message: 'prompt', fork_context: 'fork' },
    direct: true,
    resumable: true,
    // Each call of the child is judged by itself.
    effects: () => [],
    isConcurrencySafe: () => true,
    async execute(task, { agent, callId, signal }) {
      if (!task.prompt.trim() || !task.description.trim())
        throw new Error('Invalid arguments: the description and the prompt cannot be blank.')
      const begun = family.delegationFor(agent.session, callId)
      if (begun) await supervisor.revive(agent, signal)
      const delegation = begun ?? (await launch(agent, callId, task, signal))
      if (delegation.background)
        return `Started subagent ${delegation.sessionId}. Its result will come as a message, even after you stop writing.`
      const { done, text } = await supervisor.collect(agent, delegation, signal)
      if (!done) throw new BridleError('SUBAGENT_UNFINISHED', text)
      return text
    },
  })

  ctx.tools.register<{ id: string }, string>({
    name: 'subagent_stop',
    description: 'Stop a background subagent.',
    parameters: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
    direct: true,
    // It stays once it is there, since each change of the tools costs the provider's cache.
    isAvailable: ({ session }) => family.delegationsOf(session).some(({ background }) => background),
    effects: () => [],
    async execute({ id }, { agent }) {
      const working = family.childrenOf(agent)
      const child = working.find((each) => each.id === id)
      if (!child) {
        const ids = working.map((each) => each.id).join(', ') || 'none'
        throw new BridleError('NO_SUBAGENT', `You have no subagent ${id} at work. Those at work: ${ids}.`)
      }
      supervisor.stop(child)
      await child.whenIdle()
      return 'Stopped.'
    },
  })
}
