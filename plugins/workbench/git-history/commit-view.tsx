import { type ReactNode, useState } from 'react'
import { Virtuoso } from 'react-virtuoso'
import {
  ChangeMark,
  CopyButton,
  EmptyState,
  FileDiff,
  FileRow,
  formatTime,
  LoadState,
  type MainViewProps,
  Notice,
  useCall,
  useWorkbench,
} from '#sdk/ui'
import type { CommitFile } from './commits.ts'
import css from './history.module.css'
import { t } from './messages.ts'

const ROW_HEIGHT = 26
/** The half row shows that there are more. */
const MAX_ROWS = 6.5

export function CommitView({ params }: MainViewProps): ReactNode {
  const cwd = useWorkbench((state) => state.cwd) ?? ''
  const { hash, stash } = params as { hash: string; stash: boolean }
  const { value: commit, error } = useCall('history.commit', { cwd, hash, stash })
  const [chosen, setChosen] = useState(0)
  if (!commit) return <LoadState error={error} />

  const { subject, body, author, time, files, fileCount, isMerge } = commit
  const row = (index: number, { path, change }: CommitFile): ReactNode => (
    <div className={css.file} aria-current={index === chosen || undefined}>
      <FileRow path={path} onOpen={() => setChosen(index)}>
        <ChangeMark change={change} />
      </FileRow>
    </div>
  )
  const file = files[chosen]
  return (
    <div className={css.commit}>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- A long message scrolls. */}
      <div className={css.message} tabIndex={0}>
        <h2 className={css.subject}>{subject}</h2>
        <div className={css.facts}>
          {[author, formatTime(time), isMerge && t('merge'), hash.slice(0, 7)].filter(Boolean).join(' · ')}
          <CopyButton text={hash} label={t('copy')} />
        </div>
        {body && <p className={css.body}>{body}</p>}
      </div>
      {fileCount > files.length && (
        <Notice banner tone="warning">
          {t('truncated', { shown: files.length, count: fileCount })}
        </Notice>
      )}
      {file ? (
        <>
          <section className={css.files} aria-label={t('files')}>
            <Virtuoso
              tabIndex={-1}
              style={{ height: Math.min(files.length, MAX_ROWS) * ROW_HEIGHT }}
              data={files}
              itemContent={row}
            />
          </section>
          <div className={css.diff}>
            <CommitDiff cwd={cwd} file={file} />
          </div>
        </>
      ) : (
        <EmptyState title={t('noFiles')} />
      )}
    </div>
  )
}

function CommitDiff({ cwd, file: { path, from, before, after } }: { cwd: string; file: CommitFile }): ReactNode {
  const { value, error } = useCall('history.diff', { cwd, path, before, after })
  if (!value) return <LoadState error={error} />
  return <FileDiff path={path} comparison={value} notice={from && <Notice banner>{t('renamed', { from })}</Notice>} />
}
