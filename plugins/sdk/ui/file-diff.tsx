import { ArrowDown, ArrowUp, FileQuestion, FileText, MessageSquarePlus } from 'lucide-react'
import type { editor } from 'monaco-editor/editor.js'
import { type ReactNode, Suspense, useMemo, useState } from 'react'
import { type FileComparison, MAX_COMPARED_BYTES } from '../shared/comparison.ts'
import { IconButton, Spinner } from './button.tsx'
import { Badge, EmptyState, Notice } from './feedback.tsx'
import css from './file-diff.module.css'
import { useSlot, useWindow } from './hooks.ts'
import { defineMessages } from '../shared/labels.ts'
import { commentOnSelection } from './diff-editor-notes.tsx'
import { type DiffBar, DiffEditor } from './diff-editor.tsx'
import { useDiffNotes } from './diff-notes.tsx'

export type { DiffBar }

const t = defineMessages({
  diff: 'Diff of {{path}}',
  previous: 'Previous change',
  next: 'Next change',
  comment: 'Comment on the selected lines',
  open: 'Open the file',
  added: 'New file',
  deleted: 'Deleted file',
  same: 'The text is the same. Only the name, line endings, encoding or permissions differ.',
  binary: 'A binary file has no lines to compare',
  'too-large': 'This file is over {{mib}} MiB, too large to compare',
  pruned: 'The saved copies were deleted to free space, so this can no longer be shown or reverted',
  special: 'A link, folder or submodule has no lines to compare',
})

interface FileDiffProps {
  path: string
  comparison: FileComparison
  bars?: DiffBar[]
  /** Between the heading and the diff. */
  notice?: ReactNode
  /** Small buttons for the whole file. */
  children?: ReactNode
}

/** A tab's worth of diff: a heading, then Monaco's diff view or the reason why there is none. */
export function FileDiff({ path, comparison, bars = [], notice, children }: FileDiffProps): ReactNode {
  const { actions } = useWindow()
  const [view, setView] = useState<editor.IStandaloneDiffEditor>()
  const texts = comparison.kind === 'text' ? comparison : undefined
  const [before, after] = [texts?.before, texts?.after].map((text) => text?.replaceAll(/\r\n?/g, '\n'))
  const sides = useMemo(() => ({ before: before?.split('\n') ?? [], after: after?.split('\n') ?? [] }), [before, after])
  const notes = useDiffNotes(path, sides, () => view?.getModifiedEditor().focus())
  const [taker] = useSlot('diffNotes')
  return (
    <section className={css.diff} aria-label={t('diff', { path })} tabIndex={-1}>
      <div className={css.heading}>
        <span className={css.path} title={path}>
          {path}
        </span>
        {texts && before === undefined && <Badge tone="success">{t('added')}</Badge>}
        {texts && after === undefined && <Badge tone="error">{t('deleted')}</Badge>}
        <div className={css.buttons}>
          {taker && <taker.heading />}
          {children}
          {view && notes.add && (
            <IconButton
              size="sm"
              icon={MessageSquarePlus}
              label={t('comment')}
              onClick={() => commentOnSelection(view, notes)}
            />
          )}
          {view && (
            <>
              <IconButton size="sm" icon={ArrowUp} label={t('previous')} onClick={() => view.goToDiff('previous')} />
              <IconButton size="sm" icon={ArrowDown} label={t('next')} onClick={() => view.goToDiff('next')} />
            </>
          )}
          {(!texts || after !== undefined) && (
            <IconButton
              size="sm"
              icon={FileText}
              label={t('open')}
              onClick={() => actions.run('file.open', { path })}
            />
          )}
        </div>
      </div>
      {notice}
      {texts && before === after && <Notice banner>{t('same')}</Notice>}
      {comparison.kind === 'text' ? (
        <Suspense fallback={<Spinner />}>
          <DiffEditor
            key={path}
            path={path}
            before={before ?? ''}
            after={after ?? ''}
            bars={bars}
            notes={notes}
            onView={setView}
          />
        </Suspense>
      ) : (
        <EmptyState icon={FileQuestion} title={t(comparison.kind, { mib: MAX_COMPARED_BYTES / 1024 / 1024 })} />
      )}
    </section>
  )
}
