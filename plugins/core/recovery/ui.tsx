import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Badge, Code, defineMessages, Muted, Stack } from '#sdk/ui'

export const name = 'recovery'
export const inject = ['slots']

const t = defineMessages({
  en: {
    done: 'Done',
    'done.hint': 'The file has the change.',
    'not-done': 'Not done',
    'not-done.hint': 'The file is as it was.',
    unknown: 'Outcome unknown',
    'unknown.hint': 'It was cut off, and is not run again. Check what it did.',
    asking: 'Waiting for approval',
    'asking.hint': 'Continue asks again.',
    'not-started': 'Changed nothing',
    'not-started.hint': 'Continue runs it.',
    'under-way': 'Under way',
    'under-way.hint': 'Continue picks it up where it was.',
  },
  zh: {
    done: '已完成',
    'done.hint': '改动已写入文件。',
    'not-done': '未完成',
    'not-done.hint': '文件保持原样。',
    unknown: '结果未知',
    'unknown.hint': '执行中被打断，不会自动重跑，请检查它的影响。',
    asking: '等待批准',
    'asking.hint': '继续后会再次询问。',
    'not-started': '未产生改动',
    'not-started.hint': '继续后会执行。',
    'under-way': '进行到一半',
    'under-way.hint': '继续后会从中断处接着做。',
  },
})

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
