import { dirname } from 'node:path'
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
} from '#sdk'
import { PlainService } from '#sdk/shared'
import { type FoundSkill, SkillFolders } from './folders.ts'
import { checkName } from './names.ts'

export const name = 'skills'
export const inject = ['host', 'fs', 'workspaces', 'policy', 'permissions', 'tools', 'systemPrompt', 'presets', 'rpc']

const MAX_DESCRIPTION_CHARS = 1024
const INTRO = 'Skills are instructions for particular tasks. When one fits the task, load it with `skill` first.'

type Usable = Exclude<FoundSkill, { error: string }>

/** `shadowed` is a skill that a nearer one of its name hides. */
export type ListedSkill = Pick<FoundSkill, 'name' | 'origin' | 'file'> & {
  description?: string
  error?: string
  shadowed: boolean
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'skills.list'(input: { cwd?: string }): ListedSkill[]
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
    return this.skills.items(agentId).map((skill) => ({ ...skill, origin: 'plugin' }))
  }
}

/** The first of each name, by name, so that the prompt does not depend on the order of loading. */
function usable(found: FoundSkill[]): Usable[] {
  const loaded = found.filter((skill) => 'content' in skill)
  return loaded
    .filter((skill) => loaded.find((other) => other.name === skill.name) === skill)
    .sort((a, b) => (a.name < b.name ? -1 : 1))
}

function summaryOf({ description }: Usable): string {
  return description.replaceAll(/\s+/g, ' ').trim().slice(0, MAX_DESCRIPTION_CHARS).toWellFormed()
}

/** The user's own skills stay on this machine, wherever the workspace is. */
function isInReach({ origin }: Usable, { workspace }: Agent): boolean {
  return origin === 'workspace' || !workspace.origin
}

function textOfSkill(usableSkill: Usable, agent: Agent): string {
  const { name: skill, content, file, origin } = usableSkill
  const where = file && isInReach(usableSkill, agent) ? `in ${dirname(file)}` : 'on another machine, out of your reach'
  const place = file && origin !== 'built-in' ? `\nThe files that it names are ${where}.` : ''
  return `<skill name="${skill}">\n${content}\n</skill>${place}`
}

export function apply(ctx: Context): void {
  const { tools, presets } = ctx
  const skills = new SkillList(ctx, 'skills')
  const folders = new SkillFolders(ctx)
  /** As each agent's turn began, so that the prompt stays the same throughout it. */
  const scanned = new WeakMap<Agent, FoundSkill[]>()
  const skillsOf = (agent: Agent): Usable[] => usable([...(scanned.get(agent) ?? []), ...skills.registered(agent.id)])

  function offeredTo(agent: Agent): Usable[] {
    return skillsOf(agent).filter(({ manual, needsTool }) => !manual && (!needsTool || tools.has(agent, needsTool)))
  }

  // The user put these there, so their scripts and references can be read without asking. A workspace's links cannot.
  ctx.effect(() =>
    ctx.permissions.lend((agent) =>
      skillsOf(agent)
        .filter((skill) => isInReach(skill, agent))
        .flatMap(({ origin, file }) => (origin === 'home' && file ? dirname(file) : [])),
    ),
  )

  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    if (step === 1 || !scanned.has(agent)) scanned.set(agent, await folders.scan(agent.workspace.address))
    const decision = await next()
    if (decision.kind !== 'enter') return decision
    const typed = decision.messages
      .filter(({ source }) => source.kind === 'user')
      .map(({ content }) => /^\/(\S+)/.exec(textOf(content))?.[1])
    const called = typed.some(Boolean) ? skillsOf(agent).filter((skill) => typed.includes(skill.name)) : []
    return {
      ...decision,
      messages: [...called.map((skill) => createPluginMessage(name, textOfSkill(skill, agent))), ...decision.messages],
    }
  })

  ctx.systemPrompt.section({
    name: 'skills',
    order: 400,
    essential: true,
    text({ agent }) {
      const lines = offeredTo(agent).map((skill) => `- ${skill.name}: ${summaryOf(skill)}`)
      const loadable = lines.length > 0 && presetOffers(presets.of(agent.session), { name: 'skill' })
      return loadable ? [INTRO, ...lines].join('\n') : undefined
    },
  })

  tools.register<{ name: string }, string>({
    name: 'skill',
    description: 'Load the instructions of one of the skills that the prompt lists.',
    parameters: { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] },
    argumentAliases: { skill: 'name' },
    direct: true,
    isAvailable: (agent) => skillsOf(agent).length > 0,
    isConcurrencySafe: () => true,
    effects: () => [],
    execute(args, { agent }) {
      const all = offeredTo(agent)
      const skill = all.find((each) => each.name === args.name)
      if (!skill) {
        const names = all.map((each) => each.name).join(', ')
        throw new Error(
          `There is no skill "${args.name}". The skills are: ${names}. If none fits, do the task with the other tools.`,
        )
      }
      const text = textOfSkill(skill, agent)
      const isInContext = agent.session.deriveMessages().some(({ content }) => textOf(content).includes(text))
      return isInContext ? `The skill ${skill.name} is already loaded, above. Go on with the task.` : text
    },
  })

  ctx.rpc.method('skills.list', z.object({ cwd: z.string().optional() }), async ({ cwd }) => {
    const found = [...(await folders.scan(cwd)), ...skills.registered()]
    const inUse = usable(found)
    return found.map((skill) => {
      const { name: id, origin, file } = skill
      return {
        name: id,
        origin,
        file,
        ...('error' in skill
          ? { error: skill.error, shadowed: false }
          : { description: summaryOf(skill), shadowed: !inUse.includes(skill) }),
      }
    })
  })
}
