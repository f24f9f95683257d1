import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Badge, defineMessages, DiffView, Muted, Notice, patchOfDivergence, Stack } from '#sdk/ui'

export const name = 'replay'
export const inject = ['slots']

const t = defineMessages({
  replay: 'Replay',
  turn: 'Turn {{turn}} of {{turns}}. The answers come from a recording, not a model. The tools really ran.',
  stopped: 'The recorded turn goes no further.',
  matched_one: 'The replay matched the recording, in {{count}} answer.',
  matched_other: 'The replay matched the recording, in all {{count}} answers.',
  diverged: 'The replay diverged at step {{step}} of the recording',
  otherResult: 'Its tool call {{place}}, {{name}}, gave another result.',
  otherEnding: 'The turn ended another way.',
  legend: '− recorded, + this run',
})

export function apply(ctx: Context): void {
  ctx.slots.add('chatRow', { id: 'replay-turn', type: 'replay/turn', view: TurnLabel })
  ctx.slots.add('chatRow', { id: 'replay-end', type: 'replay/end', view: Verdict })
  ctx.slots.add('turnEnding', { id: 'REPLAY_STOPPED', view: () => <Muted>{t('stopped')}</Muted> })
  // The verdict that follows says it all.
  ctx.slots.add('turnEnding', { id: 'REPLAY_DIVERGED', view: () => null })
}

function TurnLabel({ event }: { event: SessionEvent }): ReactNode {
  return (
    <Stack direction="row" gap={2}>
      <Badge tone="info">{t('replay')}</Badge>
      <Muted>{t('turn', (event as SessionEvent<'replay/turn'>).data)}</Muted>
    </Stack>
  )
}

function Verdict({ event }: { event: SessionEvent }): ReactNode {
  const { steps, divergence } = (event as SessionEvent<'replay/end'>).data
  if (!divergence) return <Notice tone="success">{t('matched', { count: steps })}</Notice>
  return (
    <Stack gap={2}>
      <Notice tone="warning" title={t('diverged', { step: divergence.step })}>
        {divergence.call ? t('otherResult', divergence.call) : t('otherEnding')}
      </Notice>
      <DiffView patch={patchOfDivergence(divergence)} />
      <Muted>{t('legend')}</Muted>
    </Stack>
  )
}
