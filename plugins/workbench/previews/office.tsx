import { FileText } from 'lucide-react'
import { lazy, type ReactNode, Suspense, useState } from 'react'
import type { BridleError } from '#sdk'
import { EmptyState, type FilePreviewProps, Notice, Spinner, translate, useFeed, useLast } from '#sdk/ui'
import { t } from './messages.ts'
import { OfficeText } from './office-text.tsx'
import css from './pages.module.css'

const Pdf = lazy(() => import('./pdf.tsx'))
const Sheets = lazy(() => import('./sheets.tsx'))

const EXPLAINED = ['DOCUMENT_ENCRYPTED', 'DOCUMENT_TOO_LARGE'] as const

/** While a changed file is laid out again, it shows as it was. */
export default function OfficePreview({ cwd, path, version }: FilePreviewProps): ReactNode {
  const [attempt, setAttempt] = useState(0)
  const { value, error } = useFeed('documents.preview', { cwd, path, version: `${version} ${attempt}` })
  const shown = useLast(value?.isStart ? undefined : value) ?? value
  const [dismissed, setDismissed] = useState('')

  if (error?.code === 'NO_RENDERER') return <OfficeText key={version} cwd={cwd} path={path} remedy={error.message} />
  if (error) return <Failure error={error} onRetry={() => setAttempt(attempt + 1)} />
  const waiting = (
    <div className={css.waiting}>
      <Spinner label={t('layingOut')} />
      <span aria-hidden>{t('layingOut')}</span>
    </div>
  )
  if (!shown) return waiting
  const { kind, base64, gaps, notes, isStart } = shown
  const note = gaps.map(translate).join(' ')
  return (
    <div className={css.preview} aria-busy={shown !== value}>
      {note && note !== dismissed && (
        <Notice banner onDismiss={() => setDismissed(note)}>
          {note}
        </Notice>
      )}
      <Suspense fallback={waiting}>
        {kind === 'sheets' ? (
          <Sheets cwd={cwd} path={path} base64={base64} />
        ) : (
          <Pdf
            cwd={cwd}
            path={path}
            base64={base64}
            notes={notes}
            isStart={isStart}
            unit={kind === 'slides' ? 'slide' : 'page'}
          />
        )}
      </Suspense>
    </div>
  )
}

function Failure({ error, onRetry }: { error: BridleError; onRetry(this: void): void }): ReactNode {
  if (error.code === 'DOCUMENT_EMPTY') return <EmptyState icon={FileText} title={t('DOCUMENT_EMPTY')} />
  return (
    <div className={css.failure}>
      <Notice
        tone="error"
        title={t(EXPLAINED.find((code) => code === error.code) ?? 'failed')}
        button={{ label: t('retry'), onClick: onRetry }}
      >
        {error.message}
      </Notice>
    </div>
  )
}
