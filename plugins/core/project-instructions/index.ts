import { createHash } from 'node:crypto'
import {
  type Agent,
  BridleError,
  type Context,
  createPluginMessage,
  maskDeep,
  maskFor,
  type StepContext,
  type Workspace,
} from '#sdk'
import { estimateHeader, estimateMessages, estimateText, oncePerTurn } from '#sdk/shared'
import { TurnInstructions } from './nested.ts'
import { offersBeside, ownFileOf, serveBringing } from './personal.ts'
import { type Instruction, InstructionReader } from './reader.ts'

export const name = 'project-instructions'
export const inject = ['host', 'fs', 'rpc', 'setup', 'systemPrompt', 'sessionProjections', 'policy']

/** A file with more than this share of a request that is too long is named as the cause. */
const LARGE_SHARE = 0.25

/** The user's own come first, and the open folder's last. */
async function standingIn(ctx: Context, workspace: Workspace | undefined): Promise<[InstructionReader, Instruction[]]> {
  const folders = workspace ? await ctx.setup.projectFolders(workspace) : []
  if (workspace) await ctx.policy.learn(workspace)
  const reader = new InstructionReader(ctx, workspace, folders[0])
  const found = await reader.own(ownFileOf(ctx))
  for (const folder of folders) found.push(...(await reader.inFolder(folder)))
  return [reader, found]
}

/** Gives the model the instructions as they stand when each turn starts, and those of a subfolder once it works there. */
export function apply(ctx: Context): void {
  const { systemPrompt, sessionProjections } = ctx
  const instructionsOf = oncePerTurn(
    sessionProjections,
    async ({ workspace }) => new TurnInstructions(workspace, ...(await standingIn(ctx, workspace))),
  )
  systemPrompt.context({ name, order: 0, text: async ({ agent }) => (await instructionsOf(agent)).text() })
  const isSent = ({ session }: Agent): boolean => ctx.get('presets')?.of(session).prompt === undefined
  const due = new WeakMap<Agent, Set<string>>()

  ctx.on('tools/result', async ({ agent, effects }, result, next) => {
    for (const effect of result.meta?.denied || !isSent(agent) ? [] : effects) {
      if (!('inside' in effect) || !effect.inside) continue
      const isRun = effect.kind === 'run'
      for (const { text } of await (await instructionsOf(agent)).at(isRun ? effect.cwd : effect.path, isRun))
        if (text) due.set(agent, (due.get(agent) ?? new Set<string>()).add(text))
    }
    return next()
  })

  // Each is appended once, and again only if it has changed or a summary has taken its place.
  ctx.on('agent/pre-step', async ({ agent }, next) => {
    const decision = await next()
    const texts = due.get(agent)
    if (!texts || decision.kind !== 'enter') return decision
    due.delete(agent)
    const seen = agent.session.deriveMessages()
    const messages = [...texts].flatMap((text) => {
      const mark = `instructions:${createHash('sha256').update(text).digest('hex').slice(0, 16)}:`
      if (seen.some(({ id }) => id.startsWith(mark))) return []
      return createPluginMessage(name, maskDeep(text, maskFor(agent)), mark + agent.session.length)
    })
    return messages.length > 0 ? { ...decision, messages: [...messages, ...decision.messages] } : decision
  })

  serveBringing(ctx)
  ctx.on('setup/list', async (workspace, add, isThorough) => {
    const [reader, found] = await standingIn(ctx, workspace)
    const nested =
      workspace && isThorough ? await (await import('./nested-listing.ts')).listNested(workspace, reader) : []
    add(...[...found, ...nested].map(({ text: _, scope: __, ...item }) => ({ ...item, kind: 'instructions' as const })))
    add(...(await offersBeside(ctx, found)))
  })

  /** A new session would fail in the same way, so the user has to hear of the file. */
  async function blame({ agent }: StepContext, requestTokens: number): Promise<string | undefined> {
    const instructions = await instructionsOf(agent)
    if (!isSent(agent) || estimateText(instructions.text()) < requestTokens * LARGE_SHARE) return undefined
    const sizes = instructions.standing.map(({ name: file, text = '', scope }) => ({
      file,
      tokens: scope ? 0 : estimateText(text),
    }))
    const [found] = sizes.toSorted((a, b) => b.tokens - a.tokens)
    return (
      found &&
      `${found.file} adds about ${found.tokens} tokens to every request, which is too much for this model. Shorten the file.`
    )
  }

  ctx.on('agent/pre-step', async (step, next) => {
    const decision = await next()
    if (decision.kind !== 'reject' || decision.code !== 'CONTEXT_FULL') return decision
    const cause = await blame(step, Number(decision.detail?.needed))
    return cause ? { ...decision, reason: `${cause} ${decision.reason}` } : decision
  })

  ctx.on('agent/request-error', async (step, next) => {
    const decision = await next()
    const { code, message } = step.failure
    if (decision || code !== 'CONTEXT_WINDOW_EXCEEDED') return decision
    const request = step.agent.session.deriveRequest()
    const cause = await blame(step, estimateHeader(request) + estimateMessages(request.messages))
    if (cause) throw new BridleError(code, `${cause} ${message}`)
    return undefined
  })
}
