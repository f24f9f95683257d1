import { History } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Bot } from '#sdk'
import {
  Badge,
  Button,
  type Closable,
  Dialog,
  EmptyState,
  LoadState,
  Markdown,
  Muted,
  Stack,
  type Tone,
  translate,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { describeTime } from './describe.ts'
import { t } from './messages.ts'
import { MAX_COUNTED, type Routine, type Run, type RunState } from './routine.ts'
import css from './routines.module.css'

const LATE_MS = 2 * 60_000

const TONES: Record<RunState, Tone> = {
  running: 'info',
  waiting: 'warning',
  done: 'success',
  failed: 'error',
  stopped: 'warning',
  interrupted: 'warning',
}

export function RunBadge({ state }: { state: RunState }): ReactNode {
  return <Badge tone={TONES[state]}>{t(`state.${state}`)}</Badge>
}

function originOf({ count, dueAt, startedAt }: Run, timeZone: string): string | undefined {
  const time = describeTime(dueAt, timeZone)
  if (count === 0) return t('manual')
  if (count > 1) return t(count < MAX_COUNTED ? 'merged' : 'mergedMany', { count, time })
  return startedAt - dueAt > LATE_MS ? t('late', { time }) : undefined
}

export function HistoryDialog({ bot, routine, onClose }: Closable & { bot: Bot; routine: Routine }): ReactNode {
  const { actions } = useWindow()
  const { value: runs, error } = useFeed('routines.history', { id: routine.id })

  function openChat(): void {
    onClose()
    actions.run('chat.open', { cwd: bot.cwd, sessionId: bot.sessionId })
  }

  const footer = <Button onClick={openChat}>{t('openChat')}</Button>
  return (
    <Dialog title={t('historyOf', { name: routine.name })} size="lg" onClose={onClose} footer={footer}>
      <LoadState value={runs} error={error} />
      {runs?.length === 0 && <EmptyState icon={History} title={t('noRuns')} description={t('noRunsHint')} />}
      <ol className={css.runs}>
        {runs?.map((run) => (
          <li key={run.id}>
            <Stack direction="row" gap={2} wrap>
              <span className={css.words}>{describeTime(run.startedAt, routine.timeZone)}</span>
              <RunBadge state={run.state} />
              <Muted>{originOf(run, routine.timeZone)}</Muted>
            </Stack>
            {(run.state === 'waiting' || run.state === 'interrupted') && <Muted>{t(`${run.state}Hint`)}</Muted>}
            {run.text && <Markdown text={run.state === 'done' ? run.text : translate(run.text)} />}
          </li>
        ))}
      </ol>
    </Dialog>
  )
}
