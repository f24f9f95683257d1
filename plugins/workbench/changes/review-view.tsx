import { Check, CircleCheck, Redo2, Undo2 } from 'lucide-react'
import { type MouseEvent, type ReactNode } from 'react'
import { codeOf } from '#sdk'
import {
  Badge,
  Button,
  type DiffBar,
  EmptyState,
  FileDiff,
  LoadState,
  type MainViewProps,
  Muted,
  Notice,
  splitPath,
  Stack,
  type Tab,
  useAsyncAction,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { useDecide } from './decisions.ts'
import type { FileRef } from './index.ts'
import { t } from './messages.ts'
import { RevertedHunks } from './reverted-hunks.tsx'
import type { FileReview } from './review.ts'
import { StateBadge } from './state-badge.tsx'

export const REVIEW_VIEW = 'review'

export function reviewTab(ref: FileRef): Tab {
  const { sessionId, turn, path } = ref
  const { name } = splitPath(path)
  const title = turn ? t('turnTitle', { name, turn }) : t('sessionTitle', { name })
  const id = `${REVIEW_VIEW}:${sessionId}:${turn ?? ''}:${path}`
  return { id, view: REVIEW_VIEW, params: ref, title, hint: path, preview: true }
}

export function ReviewView({ params, visible }: MainViewProps): ReactNode {
  const file = params as FileRef
  const { value, error } = useFeed('changes.file', visible ? file : undefined)
  if (value === undefined) return <LoadState error={error} />
  if (!value)
    return (
      <>
        <RevertedHunks file={file} />
        <EmptyState icon={CircleCheck} title={t('nothingLeft')} description={t('nothingLeftHint')} />
      </>
    )
  return <Review file={file} review={value} />
}

function Review({ file, review }: { file: FileRef; review: FileReview }): ReactNode {
  const { kernel } = useWindow()
  const { path, state, comparison, hunks, version = '' } = review
  const decide = useDecide()
  const decideHunk = useAsyncAction(async (keep: boolean, id: string, next: HTMLElement) => {
    try {
      await (keep
        ? kernel.call('changes.keepHunk', { ...file, id })
        : kernel.call('changes.revertHunk', { ...file, id, version }))
    } catch (error) {
      const code = codeOf(error)
      throw code === 'FS_STALE' || code === 'SESSION_BUSY' ? new Error(t(code)) : error
    }
    next.focus()
  })

  /** After a key, the focus moves to the next Keep and never to a Revert. After a click, nothing may scroll. */
  function press(keep: boolean, id: string, { currentTarget, detail }: MouseEvent<HTMLElement>): void {
    // The second half of a double click would hit whichever button has moved under the pointer.
    if (decideHunk.pending || detail > 1) return
    const section = currentTarget.closest('section')!
    const following = hunks!.slice(hunks!.findIndex((hunk) => hunk.id === id) + 1).find((hunk) => hunk.state === 'open')
    const next = detail === 0 && following && section.querySelector<HTMLElement>(`[data-hunk="${following.id}"] button`)
    void decideHunk.run(keep, id, next || section)
  }

  function keepFile({ currentTarget }: MouseEvent<HTMLElement>): void {
    currentTarget.closest('section')!.focus()
    decide('keep', file, [path])
  }

  const bars = hunks?.map(({ id, line, state: hunkState }, index): DiffBar => ({
    key: id,
    line,
    content: (
      <Stack
        direction="row"
        gap={1}
        role="group"
        aria-label={t('hunk', { number: index + 1, total: hunks.length })}
        data-hunk={id}
      >
        {hunkState === 'kept' && <Badge tone="success">{t('kept')}</Badge>}
        {hunkState === 'open' && (
          <Button size="sm" icon={Check} onClick={(event) => press(true, id, event)}>
            {t('keep')}
          </Button>
        )}
        {hunkState === 'gone' ? (
          <Muted>{t('gone')}</Muted>
        ) : (
          <Button size="sm" icon={Undo2} onClick={(event) => press(false, id, event)}>
            {t('revert')}
          </Button>
        )}
      </Stack>
    ),
  }))

  const notice = (
    <>
      {decideHunk.error && (
        <Notice banner tone="error">
          {decideHunk.error}
        </Notice>
      )}
      {state !== 'reverted' && <RevertedHunks file={file} />}
      {review.changedSince && <Notice banner>{t('changedSince')}</Notice>}
      {!hunks && <Notice banner>{t('tooMany')}</Notice>}
    </>
  )
  const reverted = state === 'reverted'
  return (
    <FileDiff path={path} comparison={comparison} bars={bars} notice={notice}>
      {state === 'open' ? (
        <Button size="sm" icon={Check} onClick={keepFile}>
          {t('keepFile')}
        </Button>
      ) : (
        <StateBadge file={file} state={state} />
      )}
      <Button
        size="sm"
        icon={reverted ? Redo2 : Undo2}
        disabled={comparison.kind === 'pruned'}
        onClick={() => decide(reverted ? 'redo' : 'undo', file, [path])}
      >
        {t(reverted ? 'restoreFile' : 'revertFile')}
      </Button>
    </FileDiff>
  )
}
