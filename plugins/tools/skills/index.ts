import { z } from 'zod'
import {
  type Agent,
  type Context,
  createPluginMessage,
  type Disposer,
  presetOffers,
  Registry,
  rowOf,
  type Skill,
  type Skills,
  textOf,
  type Workspace,
} from '#sdk'
import { realLocationOf } from '#sdk/node'
import { PlainService } from '#sdk/shared'
import { listingOf, named, promptOf, searchFor, summaryOf, usable } from './catalog.ts'
import { type FoundSkill, SkillFolders, type Usable } from './folders.ts'
import { checkName } from './names.ts'
import { isInReach, render } from './render.ts'
import { itemsOf } from './report.ts'

export const name = 'skills'
export const inject = [
  'host',
  'fs',
  'workspaces',
  'setup',
  'policy',
  'permissions',
  'tools',
  'systemPrompt',
  'presets',
  'rpc',
]

const CALL = /^\/(\S+)\s*(.*)$/s

/** `shadowed` is a skill that a nearer one of its name hides. */
export type ListedSkill = Pick<FoundSkill, 'kind' | 'name' | 'origin' | 'file'> &
  Partial<Pick<Usable, 'description' | 'argumentHint' | 'modelOnly'>> & { error?: string; shadowed: boolean }

declare module '#sdk/rpc' {
  interface RpcMethods {
    /** While the user `isTyping`, a large folder is not read again for each key. */
    'skills.list'(input: { cwd?: string; isTyping?: boolean }): ListedSkill[]
  }
}

class SkillList extends PlainService implements Skills {
  private readonly skills = new Registry<Skill>().listedAs('skill', (skill) => skill.name)

  register(skill: Skill): Disposer {
    const taken = this.skills.rivalsOf(this.ctx).find(({ item }) => item.name === checkName(skill.name))
    if (taken) throw new Error(`"${rowOf(taken.owner).id}" already provides the skill ${skill.name}.`)
    return this.skills.add(this.ctx, { ...skill, name: checkName(skill.name) })
  }

  registered(agentId?: string): FoundSkill[] {
    return this.skills.items(agentId).map((skill) => ({ ...skill, kind: 'skill', origin: 'plugin' }))
  }
}

export function apply(ctx: Context): void {
  const { tools, presets, workspaces } = ctx
  const skills = new SkillList(ctx, 'skills')
  const folders = new SkillFolders(ctx)
  /** As each agent's turn began, so that the prompt stays the same throughout it. */
  const scanned = new WeakMap<Agent, Usable[]>()
  const skillsOf = (agent: Agent): Usable[] => usable([...(scanned.get(agent) ?? []), ...skills.registered(agent.id)])
  const typable = (all: Usable[]): Usable[] => all.filter(({ modelOnly }) => !modelOnly)
  const foundIn = async (
    workspace: Workspace | undefined,
    isThorough: boolean,
    agent?: Agent,
  ): Promise<FoundSkill[]> => [...(await folders.scan(workspace, isThorough)), ...skills.registered(agent?.id)]

  function loadableBy(agent: Agent): Usable[] {
    return skillsOf(agent).filter(({ manual, needsTool }) => !manual && (!needsTool || tools.has(agent, needsTool)))
  }

  async function load(skill: Usable, agent: Agent, input: string): Promise<string> {
    const now = await folders.renew(skill)
    return render('error' in now ? skill : now, agent, input.trim())
  }

  ctx.effect(() =>
    ctx.permissions.lend((agent) => {
      const lent = new Set(scanned.get(agent)?.flatMap((skill) => (isInReach(skill, agent) && skill.lends) || []))
      return agent.workspace.origin ? [...lent] : [...lent].map(realLocationOf)
    }),
  )

  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    if (step === 1 || !scanned.has(agent)) scanned.set(agent, usable(await folders.scan(agent.workspace, false)))
    const decision = await next()
    if (decision.kind !== 'enter') return decision
    const loaded: string[] = []
    for (const { source, content } of decision.messages) {
      const [, typed, input = ''] = (source.kind === 'user' && CALL.exec(textOf(content.slice(0, 1)).trim())) || []
      if (!typed) continue
      const skill =
        named(typable(skillsOf(agent)), typed) ??
        named(typable(usable(await folders.scan(agent.workspace, false))), typed)
      if (skill) loaded.push(await load(skill, agent, input))
    }
    return { ...decision, messages: [...loaded.map((text) => createPluginMessage(name, text)), ...decision.messages] }
  })

  ctx.on('commands/prompts', async ({ workspace, agent, isThorough }, add) => {
    for (const skill of typable(usable(await foundIn(workspace, isThorough, agent))))
      add({ name: skill.name, description: summaryOf(skill, 200), argumentHint: skill.argumentHint })
  })

  ctx.on('setup/list', async (workspace, add, isThorough) => {
    const found = await foundIn(workspace, isThorough)
    add(...itemsOf(found, usable(found), ctx.get('commands')?.names() ?? []))
  })

  ctx.systemPrompt.section({
    name: 'skills',
    order: 400,
    essential: true,
    text({ agent }) {
      const offered = loadableBy(agent).filter(({ kind }) => kind === 'skill')
      const loadable = offered.length > 0 && presetOffers(presets.of(agent.session), { name: 'skill' })
      return loadable ? promptOf(listingOf(offered)) : undefined
    },
  })

  tools.register<{ name: string; args?: string }, string>({
    name: 'skill',
    description: 'Load the instructions of one of the skills that the prompt lists.',
    parameters: {
      type: 'object',
      properties: { name: { type: 'string' }, args: { type: 'string' } },
      required: ['name'],
    },
    argumentAliases: { skill: 'name', arguments: 'args' },
    direct: true,
    isAvailable: (agent) => skillsOf(agent).length > 0,
    isConcurrencySafe: () => true,
    effects: () => [],
    async execute({ name: wanted, args = '' }, { agent }) {
      const all = loadableBy(agent)
      const skill = named(all, wanted.replace(/^\//, ''))
      if (!skill) {
        const { text, isFound } = searchFor(all, wanted)
        if (isFound) return text
        throw new Error(text)
      }
      const text = await load(skill, agent, args)
      const isInContext = agent.session.deriveMessages().some(({ content }) => textOf(content).includes(text))
      return isInContext ? `The skill ${skill.name} is already loaded, above. Go on with the task.` : text
    },
  })

  const Query = z.object({ cwd: z.string().optional(), isTyping: z.boolean().optional() })
  ctx.rpc.method('skills.list', Query, async ({ cwd, isTyping }) => {
    const found = await foundIn(cwd === undefined ? undefined : workspaces.of(cwd), !isTyping)
    const inUse = new Set(usable(found))
    return found.map((skill) => {
      const listed = { kind: skill.kind, name: skill.name, origin: skill.origin, file: skill.file }
      if ('error' in skill) return { ...listed, error: skill.error, shadowed: false }
      const { argumentHint, modelOnly } = skill
      return { ...listed, description: summaryOf(skill), argumentHint, modelOnly, shadowed: !inUse.has(skill) }
    })
  })
}
