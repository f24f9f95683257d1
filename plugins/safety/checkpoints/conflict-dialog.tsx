import { type ReactNode, useState } from 'react'
import type { Conflict } from '#sdk'
import { Button, Dialog, Muted, SegmentedControl, Stack } from '#sdk/ui'
import css from './checkpoints.module.css'
import { t } from './messages.ts'
import { Paged } from './paged.tsx'
import type { Question } from './reverter.ts'
import { StateDiff } from './state-diff.tsx'

const CONFLICTS_AT_FIRST = 10
const FILES_AT_FIRST = 3

const isProbable = ({ cause }: Conflict): boolean => cause === 'unsure'
const countOf = (conflicts: Conflict[]): number => conflicts.reduce((sum, { files }) => sum + (files?.length ?? 1), 0)

/** A file starts as kept unless it is probably the agent's, so that confirming without reading loses nothing. */
export function ConflictDialog({ direction, conflicts, certain, answer }: Question): ReactNode {
  const [restored, setRestored] = useState(conflicts.filter(isProbable))
  const options = (['keep', direction] as const).map((value) => ({ value, label: t(value) }))

  function draw(conflict: Conflict): ReactNode {
    const { path, cause, current, target, isRepository, files } = conflict
    const isFile = !isRepository && !files
    const others = restored.filter((each) => each !== conflict)
    return (
      <Stack key={path} gap={2}>
        <Stack direction="row" justify="space-between">
          <Stack gap={0}>
            <span className={css.path}>{path}</span>
            <Muted>{t(cause)}</Muted>
            {isFile && !(current && target) && <Muted>{t(current ? 'wouldDelete' : 'isGone')}</Muted>}
            {isRepository && <Muted>{t('repositoryChoice')}</Muted>}
            {isRepository && (cause === 'since' || cause === 'during') && <Muted>{t('repositoryKeep')}</Muted>}
          </Stack>
          <div className={css.choice}>
            <SegmentedControl
              size="sm"
              label={path}
              options={options}
              value={restored.includes(conflict) ? direction : 'keep'}
              onChange={(choice) => setRestored(choice === direction ? [...others, conflict] : others)}
            />
          </div>
        </Stack>
        {isFile && <StateDiff before={current} after={target} />}
        {files && (
          <Stack gap={0}>
            <Paged items={files} first={FILES_AT_FIRST} draw={(file) => <Muted key={file}>{file}</Muted>} />
          </Stack>
        )}
      </Stack>
    )
  }

  const hasFiles = conflicts.some(({ isRepository }) => !isRepository)
  const count = countOf(conflicts)
  const [reverted, kept] = [certain + countOf(restored), count - countOf(restored)]
  const title = conflicts.every(isProbable) ? 'probable' : 'conflicts'
  // What may be the user's comes first, so that a long list does not hide it.
  const ordered = conflicts.toSorted((a, b) => Number(isProbable(a)) - Number(isProbable(b)))
  const restoresAll = restored.length === conflicts.length
  const footer = (
    <>
      {conflicts.length > 1 && (
        <Button variant="ghost" onClick={() => setRestored(restoresAll ? [] : conflicts)}>
          {t(restoresAll ? 'keepAll' : 'restoreAll')}
        </Button>
      )}
      <Button onClick={() => answer()}>{t('cancel')}</Button>
      <Button variant="primary" onClick={() => answer(restored)}>
        {reverted === 0
          ? t('keepEverything')
          : t(`${direction}${kept > 0 ? 'Some' : 'All'}`, { count: reverted, kept })}
      </Button>
    </>
  )
  return (
    <Dialog
      size="lg"
      title={hasFiles ? t(title, { count }) : t('repositoryConflict')}
      description={hasFiles ? t('conflictHint') : undefined}
      footer={footer}
      onClose={() => answer()}
    >
      <Stack gap={5}>
        <Paged items={ordered} first={CONFLICTS_AT_FIRST} draw={draw} />
        {certain > 0 && <Muted>{t('certain', { count: certain })}</Muted>}
      </Stack>
    </Dialog>
  )
}
