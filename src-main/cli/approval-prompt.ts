import { type ApprovalAnswer, type ApprovalRequest, type Context } from '#sdk'
import { type Asker, askerOf, createQueue, type Question } from '#sdk/shared'
import { describeEffect, noteVerbatim, translateNotes } from '#sdk/front-end'
import { translate } from '#sdk/shared/labels'
import { askLine } from './ask-line.ts'

/** Asks the person at the terminal for approvals and answers, one request at a time. */
export function askAtTerminal(ctx: Context): void {
  const inTurn = createQueue()

  /** Nothing if the request is withdrawn. */
  async function prompt(
    asker: Asker,
    lines: string[],
    query: string,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    if (signal.aborted) return undefined
    noteVerbatim(`\n${asker.askerName ? `[${asker.askerName}] ` : ''}${lines.join('\n')}`)
    return askLine(query, signal, () => asker.shownIn.toReversed().forEach((id) => ctx.agents.get(id)?.cancel()))
  }

  async function approve(request: ApprovalRequest): Promise<ApprovalAnswer> {
    const { toolName, effects, preview, reason, signal, agent } = request
    const details = effects.map((effect) =>
      effect.kind === 'run'
        ? `${translate(`run in ${effect.cwd}:`)}\n${effect.command}`
        : describeEffect(effect, request),
    )
    const lines = [
      translate(`${toolName} wants to`),
      ...details,
      translateNotes(preview?.patch ?? ''),
      translate(reason),
    ]
    const reply = await prompt(askerOf(ctx, agent.id), lines, 'Allow? [y/N, or tell the agent why not] ', signal)
    if (reply === undefined) return 'cancelled'
    if (/^y(es)?$/i.test(reply)) return 'allowed-once'
    return { outcome: 'rejected', feedback: /^(no?)?$/i.test(reply) ? undefined : reply }
  }

  async function answer(asker: Asker, questions: Question[], signal: AbortSignal): Promise<string[][] | undefined> {
    const answers: string[][] = []
    for (const { question, options = [] } of questions) {
      const offered = options.map(({ label, description }) => `- ${label}${description ? `: ${description}` : ''}`)
      const reply = await prompt(asker, [question, ...offered], 'Answer: ', signal)
      if (reply === undefined) return undefined
      answers.push(reply ? [reply] : [])
    }
    return answers
  }

  ctx.on('approval/request', (request) => inTurn(() => approve(request)))
  ctx.on('questions/unattended', (...request) => inTurn(() => answer(...request)))
}
