import { randomUUID } from 'node:crypto'
import {
  type Agent,
  type Context,
  createPluginMessage,
  type Disposer,
  maskDeep,
  maskFor,
  type Message,
  type Presets,
  type PromptPart,
  type PromptText,
  Registry,
  rowOf,
  type Session,
  type SessionEventMap,
  type SystemPrompt,
  textOf,
} from '#sdk'
import { createGrowingFold, PlainService } from '#sdk/shared'

export const name = 'system-prompt'
export const inject = ['presets']

const CONTEXT_ID = 'context:'
const WITHDRAWN = 'What was said here before no longer applies.'

type Section = { name: string; plugin: string; text: string }

const foldMessages = createGrowingFold<Message, Message[]>()

function contextsAmong(messages: readonly Message[]): Message[] {
  return foldMessages(
    messages,
    () => [],
    (found, message) => (message.id.startsWith(CONTEXT_ID) ? [...found, message] : found),
  )
}

class Prompt extends PlainService implements SystemPrompt {
  /** What each session's prompt was last made of. */
  readonly rendered = new WeakMap<Session, SessionEventMap['request/sections']>()
  private readonly sections = new Registry<PromptPart>().listedAs('prompt section', (part) => part.name)
  private readonly contexts = new Registry<PromptPart>().listedAs('prompt context', (part) => part.name)
  private readonly variables = new Registry<{ name: string; provider: PromptText }>().listedAs(
    'prompt variable',
    (variable) => variable.name,
  )

  constructor(
    ctx: Context,
    private readonly presets: Presets,
  ) {
    super(ctx, 'systemPrompt')
  }

  section(part: PromptPart): Disposer {
    return this.sections.add(this.ctx, part)
  }

  context(part: PromptPart): Disposer {
    return this.contexts.add(this.ctx, part)
  }

  variable(variableName: string, provider: PromptText): Disposer {
    return this.variables.add(this.ctx, { name: variableName, provider })
  }

  async render(agent: Agent): Promise<string> {
    const { id: preset, prompt, instructions } = this.presets.of(agent.session)
    const own = (text?: string): Section[] => (text ? [{ name: preset, plugin: 'presets', text }] : [])
    const parts = [...own(prompt), ...(await this.readSections(agent, prompt !== undefined)), ...own(instructions)]
    const sections = parts.map(({ text, ...origin }) => ({ ...origin, length: text.length }))
    this.rendered.set(agent.session, { preset, sections })
    return parts.map(({ text }) => text).join('\n\n')
  }

  /** A message for each live context that differs from what the model was last told. */
  async contextUpdates(agent: Agent): Promise<Message[]> {
    if (this.presets.of(agent.session).prompt !== undefined) return []
    const seen = contextsAmong(agent.session.deriveMessages())
    const contexts = this.contexts.visibleTo(agent.id).sort((a, b) => a.item.order - b.item.order)
    const updates = contexts.map(async ({ item, owner }): Promise<Message[]> => {
      const text = await this.read(item, agent)
      const prefix = `${CONTEXT_ID}${item.name}:`
      const last = seen.findLast(({ id }) => id.startsWith(prefix))
      const content = `<context name="${item.name}">\n${text || WITHDRAWN}\n</context>`
      if (last ? textOf(last.content) === content : !text) return []
      return [createPluginMessage(rowOf(owner).id, content, prefix + randomUUID())]
    })
    return (await Promise.all(updates)).flat()
  }

  private async readSections(agent: Agent, essentialOnly: boolean): Promise<Section[]> {
    const sections = this.sections
      .visibleTo(agent.id)
      .filter(({ item }) => item.essential || !essentialOnly)
      .sort((a, b) => a.item.order - b.item.order)
    const parts = sections.map(async ({ item, owner }) => ({
      name: item.name,
      plugin: rowOf(owner).id,
      text: (await this.read(item, agent)) ?? '',
    }))
    return (await Promise.all(parts)).filter(({ text }) => text)
  }

  private async read({ text }: PromptPart, agent: Agent): Promise<string | undefined> {
    if (typeof text !== 'string') {
      const live = await text({ agent })
      return live && maskDeep(live, maskFor(agent))
    }
    const values = new Map<string, string | undefined>()
    for (const variable of this.variables.items(agent.id)) {
      if (text.includes(`{{${variable.name}}}`)) values.set(variable.name, await variable.provider({ agent }))
    }
    return text.replaceAll(/\{\{([\w.-]+)\}\}/g, (whole, key: string) =>
      values.has(key) ? (values.get(key) ?? '') : whole,
    )
  }
}

export function apply(ctx: Context): void {
  const prompt = new Prompt(ctx, ctx.presets)
  ctx.on('session/event', (session, { type }) => {
    const rendered = type === 'request/header' && prompt.rendered.get(session)
    if (rendered) session.append('request/sections', rendered)
  })
  ctx.on('agent/pre-step', async ({ agent }, next) => {
    const decision = await next()
    if (decision.kind !== 'enter') return decision
    const updates = await prompt.contextUpdates(agent)
    return updates.length > 0 ? { ...decision, messages: [...updates, ...decision.messages] } : decision
  })
}
