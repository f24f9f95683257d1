import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Badge, Code, Muted, Stack } from '#sdk/ui'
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
const MAX_SUBJECT_CHARS = 120

export function apply(ctx: Context): void {
  ctx.slots.add('chatRow', { id: 'recovery', type: 'recovery/report', view: Report })
}

function Report({ event }: { event: SessionEvent }): ReactNode {
  const { calls } = (event as SessionEvent<'recovery/report'>).data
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
