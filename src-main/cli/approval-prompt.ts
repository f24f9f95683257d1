import { createInterface } from 'node:readline/promises'
import { type ApprovalAnswer, type ApprovalRequest, askerOf, type Context, type Effect } from '#sdk'
import { note } from './terminal.ts'

function describeEffect(effect: Effect, { arguments: args }: ApprovalRequest): string {
  switch (effect.kind) {
    case 'run':
      return `run in ${effect.cwd}:\n${effect.command}`
    case 'net':
      return `reach ${effect.host}`
    case 'unknown':
      return JSON.stringify(args, null, 2)
    default:
      return `${effect.kind} ${effect.path}`
  }
}

async function ask(ctx: Context, request: ApprovalRequest): Promise<ApprovalAnswer> {
  const { toolName, effects, preview, reason, signal, agent } = request
  if (signal.aborted) return 'cancelled'
  const details = effects.map((effect) => describeEffect(effect, request))
  const { askerName, shownIn } = askerOf(ctx, agent.id)
  note(
    ['', `${askerName ? `[${askerName}] ` : ''}${toolName} wants to`, ...details, preview?.patch ?? '', reason].join(
      '\n',
    ),
  )

  const terminal = createInterface({ input: process.stdin, output: process.stderr })
  terminal.on('SIGINT', () => shownIn.toReversed().forEach((id) => ctx.agents.get(id)?.cancel()))
  try {
    const reply = (await terminal.question('Allow? [y/N, or a word for the model] ', { signal })).trim()
    if (/^y(es)?$/i.test(reply)) return 'allowed-once'
    return { outcome: 'rejected', feedback: /^(no?)?$/i.test(reply) ? undefined : reply }
  } catch {
    return 'cancelled'
  } finally {
    terminal.close()
  }
}

/** Asks the person at the terminal, one call at a time. */
export function askAtTerminal(ctx: Context): (request: ApprovalRequest) => Promise<ApprovalAnswer> {
  let last: Promise<ApprovalAnswer> | undefined
  return (request) => (last = Promise.resolve(last).then(() => ask(ctx, request)))
}
