import {
  type Agent,
  BridleError,
  type Context,
  type FileSystem,
  type FsTarget,
  messageOf,
  type Policy,
  type StepContext,
} from '#sdk'
import { estimateHeader, estimateMessages, estimateText, oncePerTurn } from '#sdk/shared'

export const name = 'project-instructions'
export const inject = ['systemPrompt', 'sessionProjections', 'policy']

const FILES = ['AGENTS.md', 'CLAUDE.md']
const MAX_CHARS = 32_000
/** A file with more than this share of a request that is too long is named as the cause. */
const LARGE_SHARE = 0.25

interface Instructions {
  file: string
  text: string
}

/** Gives the model the workspace's AGENTS.md or, without one, its CLAUDE.md, as it stands when each turn starts. */
export function apply(ctx: Context): void {
  const { systemPrompt, sessionProjections, policy } = ctx
  const instructionsOf = oncePerTurn(sessionProjections, (agent) => readInstructions(agent, policy))
  systemPrompt.context({ name, order: 0, text: async ({ agent }) => (await instructionsOf(agent))?.text })

  /** A new session would fail in the same way, so the user has to hear of the file. */
  async function blame({ agent }: StepContext, requestTokens: number): Promise<string | undefined> {
    const found = await instructionsOf(agent)
    const tokens = estimateText(found?.text ?? '')
    const wasSent = ctx.get('presets')?.of(agent.session).prompt === undefined
    const isLarge = wasSent && tokens >= requestTokens * LARGE_SHARE
    if (!found || !isLarge) return undefined
    return `${found.file} adds about ${tokens} tokens to every request, which is too much for this model. Shorten the file.`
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

async function readInstructions({ workspace }: Agent, policy: Policy): Promise<Instructions | undefined> {
  const { fs, root } = workspace
  for (const file of FILES) {
    try {
      const target = await fs.resolve(file, { cwd: root })
      if ((await fs.stat(target))?.type !== 'file') continue
      // A cloned repository could link the name to a secret, and have it sent out with no one asked.
      if (!target.inside) return { file, text: `${file} links to a file outside the workspace, so it was not read.` }
      if (policy.readDenials(workspace)(target.targetKey)) continue
      const text = await readStart(fs, target)
      if (text) return { file, text: `The project's instructions, from ${file}:\n\n${text}` }
    } catch (error) {
      return { file, text: `${file} could not be read: ${messageOf(error)} Tell the user.` }
    }
  }
  return undefined
}

async function readStart(fs: FileSystem, target: FsTarget): Promise<string> {
  let text = ''
  for await (const piece of fs.streamText(target)) {
    text += piece
    if (text.length > MAX_CHARS)
      return `${text.slice(0, MAX_CHARS).toWellFormed()}\n[Cut here. Read the file for the rest.]`
  }
  return text.replaceAll('\r\n', '\n').trim()
}
