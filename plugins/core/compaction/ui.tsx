import { FoldVertical } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context, type SessionEvent, textOf } from '#sdk'
import { compactNumber, defineMessages, Disclosure, Markdown, Muted, Spinner, Stack } from '#sdk/ui'

export const name = 'compaction'
export const inject = ['slots']

const t = defineMessages({
  working: 'Summarising the conversation…',
  summary_one: 'Summarised {{count}} message ({{before}} → {{after}} tokens)',
  summary_other: 'Summarised {{count}} messages ({{before}} → {{after}} tokens)',
  trim_one: 'Trimmed {{count}} tool result ({{before}} → {{after}} tokens)',
  trim_other: 'Trimmed {{count}} tool results ({{before}} → {{after}} tokens)',
  summaryHint: 'The model now reads this in place of the earlier messages. The log keeps them all.',
  trimHint: 'The model now reads only the two ends of these results. The log keeps them whole.',
})

export function apply(ctx: Context): void {
  ctx.slots.add('chatRow', { id: 'compacting', type: 'compaction/start', view: Working })
  ctx.slots.add('chatRow', { id: 'compacted', type: 'context/replace', view: Compacted })
}

function Working({ latest }: { latest: boolean }): ReactNode {
  return (
    latest && (
      <Stack direction="row" gap={2}>
        <Spinner />
        <Muted>{t('working')}</Muted>
      </Stack>
    )
  )
}

function Compacted({ event }: { event: SessionEvent }): ReactNode {
  const { spans, report } = (event as SessionEvent<'context/replace'>).data
  if (!report) return null
  const { kind, count, before, after } = report
  const summary = (
    <Stack direction="row" gap={2}>
      <FoldVertical size={14} />
      {t(kind, { count, before: compactNumber(before), after: compactNumber(after) })}
    </Stack>
  )
  return (
    <Disclosure summary={summary}>
      <Stack gap={2}>
        <Muted>{t(`${kind}Hint`)}</Muted>
        {kind === 'summary' && <Markdown text={textOf(spans.flatMap(({ message }) => message.content))} />}
      </Stack>
    </Disclosure>
  )
}
