import { z } from 'zod'
import { type Agent, BridleError, type Context, presetOffers, type SubagentRole } from '#sdk'
import { realLocationOf } from '#sdk/node'
import { oncePerTurn } from '#sdk/shared'
import type { Task } from './contract.ts'
import { Family } from './family.ts'
import { createLauncher } from './launch.ts'
import { tieToTurns } from './lifetime.ts'
import { provideSubagents } from './plugin-tasks.ts'
import { bindToParents } from './rights.ts'
import { findRoles } from './roles.ts'
import { serveSubagents } from './rpc.ts'
import { Supervisor } from './supervisor.ts'

export const name = 'subagent'
export const inject = [
  'agents',
  'fs',
  'host',
  'policy',
  'setup',
  'systemPrompt',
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

const ROLES_INTRO = 'When one of these fits a task, give its name to `subagent` as subagent_type.'
/** Claude Code's own, which a plain subagent stands in for. */
const GENERAL_ROLES = /^(general(-purpose)?|default|explore|plan)$/i

export function apply(ctx: Context, config: z.infer<typeof Config>): void {
  const family = new Family(ctx)
  const supervisor = new Supervisor(family)
  const launch = createLauncher(ctx, family, config)
  const pluginCalls = provideSubagents(ctx, family, supervisor)
  bindToParents(ctx, family)
  tieToTurns(ctx, family, supervisor)
  serveSubagents(ctx, family, supervisor)
  ctx.on('session/owner', (id) => family.owners.get(id))

  const rolesOf = oncePerTurn(ctx.sessionProjections, async ({ workspace }) =>
    (await findRoles(ctx, workspace)).flatMap(({ role }) => role ?? []),
  )
  // A collection's subagent is sent to the files beside it.
  ctx.effect(() =>
    ctx.permissions.lend(({ workspace }) =>
      (ctx.get('collections')?.list() ?? []).flatMap(({ root, agents: files }) =>
        files.length > 0 && !workspace.origin ? realLocationOf(root) : [],
      ),
    ),
  )
  ctx.on('setup/list', async (workspace, add) => add(...(await findRoles(ctx, workspace)).map(({ item }) => item)))
  ctx.systemPrompt.context({
    name: 'subagents',
    order: 40,
    async text({ agent }) {
      const delegates =
        presetOffers(ctx.presets.of(agent.session), { name }) && family.ancestorsOf(agent).length < config.maxDepth
      const lines = (delegates ? await rolesOf(agent) : []).map((role) => `- ${role.name}: ${role.description}`)
      return lines.length > 0 ? [ROLES_INTRO, ...lines].join('\n') : undefined
    },
  })

  async function roleNamed(agent: Agent, wanted: string | undefined): Promise<SubagentRole | undefined> {
    if (!wanted) return undefined
    const roles = await rolesOf(agent)
    // A plugin's own commands put its name before a colon.
    const found = roles.find((role) => role.name === wanted) ?? roles.find((role) => wanted.endsWith(`:${role.name}`))
    if (found) return { name: found.name, instructions: found.instructions, tools: found.tools, without: found.without }
    if (GENERAL_ROLES.test(wanted)) return undefined
    const installed = roles.filter((role) => role.name.endsWith(`:${wanted}`))
    if (installed.length === 1) return installed[0]
    const names = roles.map((role) => role.name).join(', ')
    if (!names) throw new BridleError('NO_SUBAGENT', `There is no subagent_type "${wanted}". Leave it out.`)
    throw new BridleError(
      'NO_SUBAGENT',
      `There is no subagent_type "${wanted}". Leave it out, or use one of: ${names}.`,
    )
  }

  ctx.tools.register<Task, string>({
    name: 'subagent',
    description:
      'Give a task to another agent and get its answer. It sees only the prompt, or with fork this conversation too. Calls run in parallel. With background, the answer comes later as a message. to: the description of an earlier one, to send it a further message.',
    parameters: {
      type: 'object',
      properties: {
        description: { type: 'string', minLength: 1, maxLength: 80 },
        prompt: { type: 'string', minLength: 1 },
        preset: { type: 'string' },
        model: { type: 'string' },
        fork: { type: 'boolean' },
        background: { type: 'boolean' },
        subagent_type: { type: 'string' },
        to: { type: 'string' },
      },
      required: ['description', 'prompt'],
    },
    argumentAliases: {
      run_in_background: 'background',
      task: 'prompt',
      message: 'prompt',
      fork_context: 'fork',
      resume: 'to',
    },
    direct: true,
    inPrograms: true,
    resumable: true,
    // Each call of the child is judged by itself.
    effects: () => [],
    isConcurrencySafe: () => true,
    async execute(task, call) {
      const { agent, callId, signal } = call
      if (!task.prompt.trim() || !task.description.trim())
        throw new Error('Invalid arguments: the description and the prompt cannot be blank.')
      const begun = family.delegationFor(agent.session, callId)
      if (begun) await supervisor.revive(agent, signal)
      const delegation =
        begun ?? (await launch(call, pluginCalls.get(callId) ?? { role: await roleNamed(agent, task.subagent_type) }))
      if (!delegation) return 'It is still at work, and gets this at its next step. Its result is yet to come.'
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
