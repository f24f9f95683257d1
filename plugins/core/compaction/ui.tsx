import { FoldVertical } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context, type SessionEvent, textOf } from '#sdk'
import {
  Button,
  compactNumber,
  defineMessages,
  Disclosure,
  Markdown,
  Muted,
  Spinner,
  Stack,
  useArmed,
  useFeed,
  useProjection,
  useRequest,
} from '#sdk/ui'

export const name = 'compaction'
export const inject = ['slots']

/** The row of a finished summary arrives just after the news that the work is over. */
const RESULT_LAG_MS = 500

const t = defineMessages({
  working: 'Summarising the conversation…',
  stop: 'Stop',
  unfinished: 'The summary was not finished. Nothing was changed.',
  summary_one: 'Summarised {{count}} message ({{before}} → {{after}} tokens)',
  summary_other: 'Summarised {{count}} messages ({{before}} → {{after}} tokens)',
  trim_one: 'Trimmed {{count}} tool result ({{before}} → {{after}} tokens)',
  trim_other: 'Trimmed {{count}} tool results ({{before}} → {{after}} tokens)',
  summaryHint: 'The model now reads this in place of the earlier messages. The log keeps them all.',
  trimHint: 'The model now reads only the two ends of these results. The log keeps them whole.',
})

export function apply(ctx: Context): void {
  ctx.slots.add('chatRow', { id: 'compacting', type: 'compaction/start', view: Begun })
  ctx.slots.add('chatRow', { id: 'compacted', type: 'context/replace', view: Compacted })
}

function Begun({ sessionId, latest }: { sessionId: string; latest: boolean }): ReactNode {
  return latest && <Progress sessionId={sessionId} />
}

function Progress({ sessionId }: { sessionId: string }): ReactNode {
  const request = useRequest()
  const working = useFeed('compaction.working', { sessionId }).value
  const inTurn = useProjection(sessionId, 'progress')?.open
  if (!working) return working === false && inTurn === false && <Unfinished />
  return (
    <Stack direction="row" gap={2}>
      <Spinner />
      <Muted>{t('working')}</Muted>
      {inTurn === false && (
        <Button size="sm" onClick={() => request('agent.cancel', { sessionId })}>
          {t('stop')}
        </Button>
      )}
    </Stack>
  )
}

function Unfinished(): ReactNode {
  return useArmed(RESULT_LAG_MS) && <Muted>{t('unfinished')}</Muted>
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
