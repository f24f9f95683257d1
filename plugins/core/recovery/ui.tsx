import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Badge, Code, Muted, Notice, Stack, useFeed, useProjection } from '#sdk/ui'
import { t } from './messages.ts'

export const name = 'recovery'
export const inject = ['slots']

const TONES = {
  done: 'success',
  'not-done': 'neutral',
  unknown: 'warning',
  asking: 'info',
  'not-started': 'neutral',
  'under-way': 'info',
} as const
/** True only until the next turn, after which the call's own row says what became of it. */
const UNTIL_CONTINUE = ['asking', 'not-started', 'under-way']
const MAX_SUBJECT_CHARS = 120

export function apply(ctx: Context): void {
  ctx.slots.add('chatRow', { id: 'recovery', type: 'recovery/report', view: Report })
  ctx.slots.add('chatDock', { id: 'runs-elsewhere', order: 29, view: RunsElsewhere })
}

function RunsElsewhere({ sessionId }: { sessionId: string }): ReactNode {
  return useFeed('recovery.runsElsewhere', { sessionId }).value && <Notice>{t('elsewhere')}</Notice>
}

function Report({ sessionId, event }: { sessionId: string; event: SessionEvent }): ReactNode {
  const awaiting = useProjection(sessionId, 'awaitingContinue') === event.seq
  const calls = (event as SessionEvent<'recovery/report'>).data.calls.filter(
    ({ outcome }) => awaiting || !UNTIL_CONTINUE.includes(outcome),
  )
  if (calls.length === 0) return null
  return (
    <Stack gap={2}>
      {calls.map(({ name: tool, subject = tool, outcome }, index) => (
        <Stack key={index} direction="row" gap={2} wrap>
          <Badge tone={TONES[outcome]}>{t(outcome)}</Badge>
          <Code>{subject.length > MAX_SUBJECT_CHARS ? `${subject.slice(0, MAX_SUBJECT_CHARS)}…` : subject}</Code>
          <Muted>{t(`${outcome}.hint`)}</Muted>
        </Stack>
      ))}
    </Stack>
  )
}
