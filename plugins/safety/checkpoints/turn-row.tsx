import { ChevronRight, GitBranch, Redo2, Undo2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type CheckpointGap, deletedForGood, isExpectedGap, type RevertRequest, type TurnChanges } from '#sdk'
import { Badge, Button, Disclosure, Muted, Notice, splitPath, Stack, useAsyncAction, useFeed } from '#sdk/ui'
import css from './checkpoints.module.css'
import { t } from './messages.ts'
import { Paged } from './paged.tsx'
import type { Reverter } from './reverter.ts'
import { StateDiff } from './state-diff.tsx'

const FILES_AT_FIRST = 6

/** What a turn changed, in one line that has the way back and any warning. */
export function TurnRow({
  sessionId,
  turn,
  revert,
}: { sessionId: string; turn: number } & Pick<Reverter, 'revert'>): ReactNode {
  const { value, error } = useFeed('checkpoints.turn', { sessionId, turn })
  const reverting = useAsyncAction((direction: RevertRequest['direction']) => revert({ sessionId, turn, direction }))
  const [open, setOpen] = useState(false)
  if (error) return <Notice tone="error">{error.message}</Notice>
  if (!value) return null

  const { files, repositories, gaps } = value
  const expected = gaps.every(isExpectedGap)
  const isPending = gaps.some(({ reason }) => reason === 'pending')
  const gone = deletedForGood(gaps)
  const loss = gone.length > 0 && <Notice tone="info">{t('gone', { paths: gone.join(', ') })}</Notice>
  if (files.length + repositories.length === 0 && !isPending) {
    if (gaps.every(({ reason }) => reason === 'background')) return null
    if (expected)
      return (
        loss || (
          <Disclosure summary={t('onlyIgnored')}>
            <Gaps gaps={gaps} />
          </Disclosure>
        )
      )
    return (
      <Notice tone="warning" title={t('cannotUndo')}>
        <Gaps gaps={gaps} />
      </Notice>
    )
  }

  const count = files.length
  const withGit = count > 0 ? t('changedWithGit', { count }) : t('changedGit')
  const title = repositories.length > 0 ? withGit : count > 0 ? t('changed', { count }) : t('notListed')
  const parts = [...files, ...repositories]
  const canUndo = isPending || parts.some(({ undone }) => !undone)
  const canRedo = parts.some(({ undone, rejected }) => undone && !(rejected && canUndo))
  const directions = (['undo', 'redo'] as const).filter((direction) => (direction === 'undo' ? canUndo : canRedo))
  return (
    <section className={css.turn} aria-label={title}>
      <div className={css.heading}>
        <button type="button" className={css.toggle} aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight />
          <span className={css.title}>{title}</span> {!expected && <Badge tone="warning">{t('cannotUndoAll')}</Badge>}
          {parts.some(({ undone }) => undone) && <Badge>{t(canUndo ? 'partlyUndone' : 'undone')}</Badge>}
          <span className={css.names}>
            {!open &&
              files
                .slice(0, FILES_AT_FIRST)
                .map(({ path }) => splitPath(path).name)
                .join(', ')}
          </span>
        </button>
        {/* Keyed by place, so that the focus stays on the button as Undo turns into Redo. */}
        {directions.map((direction, place) => (
          <Button
            key={place}
            variant="ghost"
            size="sm"
            icon={direction === 'undo' ? Undo2 : Redo2}
            pending={reverting.pending}
            onClick={() => void reverting.run(direction)}
          >
            {t(direction)}
          </Button>
        ))}
      </div>
      {open && (
        <div className={css.files}>
          <Paged items={files} first={FILES_AT_FIRST} draw={(file) => <FileLine key={file.path} file={file} />} />
          {repositories.map(({ path, undone }) => (
            <div key={path} className={css.repository}>
              <GitBranch />
              <span className={css.path} data-undone={undone}>
                {path}
              </span>
              <span className={css.remark}>{t('repository')}</span>
              {undone && <Badge>{t('undone')}</Badge>}
            </div>
          ))}
          <Disclosure defaultOpen={!expected} summary={t('notCovered')}>
            <Gaps gaps={gaps} note={t('neverCovered')} />
          </Disclosure>
        </div>
      )}
      {loss && <div className={css.loss}>{loss}</div>}
    </section>
  )
}

function FileLine({
  file: { path, before, after, undone, contested },
}: {
  file: TurnChanges['files'][number]
}): ReactNode {
  const summary = (
    <>
      <span className={css.path} data-undone={undone}>
        {path}
      </span>{' '}
      {!(before && after) && <span className={css.remark}>{t(after ? 'added' : 'deleted')}</span>}{' '}
      {contested && !undone && <Badge>{t('contested')}</Badge>} {undone && <Badge>{t('undone')}</Badge>}
    </>
  )
  return (
    <Disclosure summary={summary}>
      <div className={css.details}>
        <StateDiff before={before} after={after} />
      </div>
    </Disclosure>
  )
}

function Gaps({ gaps, note }: { gaps: CheckpointGap[]; note?: string }): ReactNode {
  const lines = [...new Set(gaps.map((gap) => t(gap.reason, 'path' in gap ? { path: gap.path } : { ...gap })))]
  return (
    <Stack gap={0} className={css.gaps}>
      <Paged items={lines} first={FILES_AT_FIRST} draw={(line) => <Muted key={line}>{line}</Muted>} />
      {note && <Muted>{note}</Muted>}
    </Stack>
  )
}
