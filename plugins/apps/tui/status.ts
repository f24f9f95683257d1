import { basename } from 'node:path'
import { compactNumber, dollars } from '#sdk/ui/figures'
import type { Conversation } from './conversation.ts'
import { t } from './messages.ts'
import { accent, dim, inertLine, plain, yellow } from './style.ts'
import { wordsOf } from './transcript.ts'

export const SPINNER_MS = 120
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'
const MAX_LISTED = 5
const MAX_QUEUED_CHARS = 300

/** What stands above the composer: the steps still to do, the waiting messages, and what the agent is at. */
export function activityLines(conversation: Conversation, now: number): string[] {
  const { todos, queue, runningSince, canContinue, canSendNow } = conversation
  const open = todos.filter(({ status }) => status !== 'completed').slice(0, MAX_LISTED)
  const lines = [
    ...open.map(({ content, status }) => (status === 'pending' ? dim : plain)(`☐ ${inertLine(content)}`)),
    ...queue.slice(-MAX_LISTED).map(({ message, target }) => {
      const words = inertLine(wordsOf(message).slice(0, MAX_QUEUED_CHARS))
      return `${accent(t(target === 'next-turn' ? 'queued' : 'steering'))} ${words}`
    }),
  ]
  if (queue.length > 0) lines.push(dim(t('takeBack')))
  if (canSendNow) lines.push(accent(t('sendKeys')))
  if (canContinue) lines.push(accent(t('continueKeys')))
  if (runningSince !== undefined) {
    const frame = SPINNER.charAt(Math.floor(now / SPINNER_MS) % SPINNER.length)
    const seconds = Math.max(0, Math.floor((now - runningSince) / 1000))
    lines.push(`${accent(frame)} ${t('working')} ${dim(`${seconds}s · ${t('workingKeys')}`)}`)
  }
  return ['', ...lines]
}

export function statusLine({ cwd, options: { model, mode, plan }, usage }: Conversation): string {
  const facts = [
    mode && (mode === 'full' ? yellow : dim)(t(mode)),
    plan && accent(t('planning')),
    dim(inertLine(basename(cwd))),
    model && dim(inertLine(model)),
    usage?.contextWindow &&
      dim(t('context', { percent: Math.round((100 * usage.contextTokens) / usage.contextWindow) })),
    usage?.spent.tokens && dim(t('tokens', { tokens: compactNumber(usage.spent.tokens) })),
    usage?.spent.cost && dim(dollars(usage.spent.cost)),
  ]
  return facts.filter(Boolean).join(dim(' · '))
}
