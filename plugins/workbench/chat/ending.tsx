import { CircleStop } from 'lucide-react'
import type { ReactNode } from 'react'
import { controlFor, type FailureCode, type TurnEndReason } from '#sdk'
import { Button, Notice, SlotViews, useSlot, useAsyncAction, useWindow } from '#sdk/ui'
import { t } from './messages.ts'
import css from './rows.module.css'

type Heading = Parameters<typeof t>[0]

/** The gist of a failure, above the kernel's explanation. */
const HEADINGS: Partial<Record<string, Heading>> = {
  AUTH: 'endAuth',
  QUOTA: 'endQuota',
  RATE_LIMIT: 'endBusy',
  SERVER: 'endBusy',
  NETWORK: 'endUnreachable',
  TIMEOUT: 'endUnreachable',
  INCOMPLETE: 'endUnreachable',
  CONTEXT_WINDOW_EXCEEDED: 'endTooLong',
  EMPTY_ANSWER: 'endEmpty',
  BAD_ENDPOINT: 'endMisconfigured',
  NO_ADAPTER: 'endMisconfigured',
} satisfies Partial<Record<FailureCode, Heading>>

/** How a turn ended, if not by finishing, and the way on from there. */
export function Ending({
  sessionId,
  reason,
  resumable,
}: {
  sessionId: string
  reason: TurnEndReason
  resumable: boolean
}): ReactNode {
  const { kernel, actions } = useWindow()
  const ownEndings = useSlot('turnEnding')
  const { report } = useWindow().workbench
  const control = controlFor(reason)
  const resume = useAsyncAction(async () => control && kernel.call(control, { sessionId }).catch(report))

  function resumeButton(label: 'retry' | 'continue'): ReactNode {
    if (!resumable) return undefined
    return (
      <Button size="sm" pending={resume.pending} onClick={() => void resume.run()}>
        {t(label)}
      </Button>
    )
  }

  switch (reason.kind) {
    case 'completed':
      return null
    case 'aborted':
      return (
        <div className={css.stopped}>
          <CircleStop />
          {t('endAborted')}
          {resumeButton('continue')}
        </div>
      )
    case 'error': {
      const heading = HEADINGS[reason.error.code ?? ''] ?? 'endError'
      const remedies = resumable && (
        <>
          {(heading === 'endAuth' || heading === 'endMisconfigured') && (
            <Button size="sm" onClick={() => actions.run('settings.open', { page: 'models' })}>
              {t('modelSettings')}
            </Button>
          )}
          {resumeButton('retry')}
        </>
      )
      return (
        <Notice tone="error" title={t(heading)} action={remedies}>
          {reason.error.message}
        </Notice>
      )
    }
    case 'blocked':
      if (ownEndings.some(({ id }) => id === reason.code)) {
        return (
          <SlotViews
            slot="turnEnding"
            props={{ sessionId, reason, resumable }}
            filter={({ id }) => id === reason.code}
          />
        )
      }
      return (
        <Notice tone="warning" title={t('endBlocked')} action={resumeButton('retry')}>
          {reason.reason}
        </Notice>
      )
    case 'max-tokens':
    case 'interrupted':
      return (
        <Notice tone="warning" action={resumeButton('continue')}>
          {t(reason.kind === 'interrupted' ? 'endInterrupted' : 'endMaxTokens')}
        </Notice>
      )
  }
}
