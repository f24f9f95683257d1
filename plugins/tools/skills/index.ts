import {
  type Agent,
  type Context,
  createPluginMessage,
  createUserMessage,
  type Disposer,
  presetOffers,
  Registry,
  rowOf,
  Service,
  type Skill,
  type Skills,
} from '#sdk'

export const name = 'skills'
export const inject = ['tools', 'commands', 'systemPrompt', 'presets']

const SKILL_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.:-]{0,63}$/u
const MAX_DESCRIPTION_CHARS = 1024
const INTRO = 'Skills are instructions for particular tasks. When one fits the task, load it with `skill` first.'

class SkillList extends Service implements Skills {
  private readonly skills = new Registry<Skill>().listedAs('skill', (skill) => skill.name)

  register(skill: Skill): Disposer {
    if (!SKILL_NAME.test(skill.name)) {
      throw new Error(`"${skill.name}" cannot name a skill. Use up to 64 letters, digits, "_", ".", ":" and "-".`)
    }
    const taken = this.skills.rivalsOf(this.ctx).find(({ item }) => item.name === skill.name)
    if (taken) throw new Error(`"${rowOf(taken.owner).id}" already provides the skill ${skill.name}.`)
    const disposers = [this.skills.add(this.ctx, skill), this.addCommand(skill)]
    return () => disposers.forEach((dispose) => dispose?.())
  }

  /** By name, so that the prompt does not depend on the order of loading. */
  of(agent: Agent): Skill[] {
    return this.skills.items(agent.id).sort((a, b) => (a.name < b.name ? -1 : 1))
  }

  private addCommand(skill: Skill): Disposer | undefined {
    try {
      return this.ctx.commands.register({
        name: skill.name,
        description: summaryOf(skill),
        handler({ agent, rawInput }) {
          agent.inject(createPluginMessage(name, loaded(skill)))
          agent.followup(createUserMessage({ content: rawInput || `Use the skill ${skill.name}.` }))
          return { kind: 'success', text: `Loaded the skill ${skill.name}.` }
        },
      })
    } catch (error) {
      // The name belongs to another command. The model can still load the skill.
      this.ctx.logger.warn(error)
      return undefined
    }
  }
}

function summaryOf({ description }: Skill): string {
  return description.replaceAll(/\s+/g, ' ').trim().slice(0, MAX_DESCRIPTION_CHARS).toWellFormed()
}

function loaded(skill: Skill): string {
  return `<skill name="${skill.name}">\n${skill.content}\n</skill>`
}

export function apply(ctx: Context): void {
  const skills = new SkillList(ctx, 'skills')
  ctx.systemPrompt.section({
    name: 'skills',
    order: 400,
    essential: true,
    text({ agent }) {
      const lines = skills.of(agent).map((skill) => `- ${skill.name}: ${summaryOf(skill)}`)
      const loadable = lines.length > 0 && presetOffers(ctx.presets.of(agent.session), { name: 'skill' })
      return loadable ? [INTRO, ...lines].join('\n') : undefined
    },
  })
  ctx.tools.register<{ name: string }, string>({
    name: 'skill',
    description: 'Load the instructions of one of the skills that the prompt lists.',
    parameters: { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] },
    direct: true,
    isAvailable: (agent) => skills.of(agent).length > 0,
    isConcurrencySafe: () => true,
    effects: () => [],
    execute(args, { agent }) {
      const all = skills.of(agent)
      const skill = all.find((each) => each.name === args.name)
      if (skill) return loaded(skill)
      throw new Error(`There is no skill "${args.name}". The skills are: ${all.map((each) => each.name).join(', ')}.`)
    },
  })
}
