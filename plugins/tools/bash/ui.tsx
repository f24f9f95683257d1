import { CircleStop, ScrollText, SquareTerminal } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import { type CallView, Output, outputOf, revealHidden } from '#sdk/ui'
import { t } from './messages.ts'
import { Offer, Renamed, Rerun, Rerunning, Stopped } from './offer.tsx'

export const name = 'bash'
export const inject = ['slots']

const TOOLS = [
  ['bash', SquareTerminal],
  ['job_output', ScrollText],
  ['job_kill', CircleStop],
] as const

export function apply(ctx: Context): void {
  ctx.slots.add('chatRow', { id: 'sandbox-blocked', type: 'sandbox/blocked', view: Offer })
  ctx.slots.add('chatRow', { id: 'sandbox-renamed', type: 'sandbox/renamed', view: Renamed })
  ctx.slots.add('chatRow', { id: 'sandbox-stopped', type: 'sandbox/stopped', view: Stopped })
  ctx.slots.add('chatRow', { id: 'sandbox-rerunning', type: 'sandbox/rerunning', view: Rerunning })
  ctx.slots.add('chatRow', { id: 'sandbox-rerun', type: 'sandbox/rerun', view: Rerun })
  for (const [id, icon] of TOOLS) {
    ctx.slots.add('toolView', {
      id,
      icon,
      verb: () => t(id),
      object: subjectOf,
      description: ({ args }) =>
        typeof args.description === 'string' ? revealHidden(args.description).trim() : undefined,
      tally: id === 'bash' ? ({ length: count }) => t('ran', { count }) : undefined,
      view: Terminal,
      expanded: needsWatching,
    })
  }
}

function subjectOf({ args }: CallView): string {
  const subject = args.command ?? args.job_id
  return typeof subject === 'string' ? revealHidden(subject) : ''
}

function needsWatching({ state, output, result }: CallView): boolean {
  return state === 'running' ? output !== '' : Boolean(result?.meta?.exitCode)
}

function Terminal({ call }: { call: CallView }): ReactNode {
  const prompt = typeof call.args.command === 'string' ? `$ ${subjectOf(call)}\n` : ''
  const text = prompt + outputOf(call)
  return text && <Output text={text} />
}
