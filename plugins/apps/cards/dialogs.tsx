import { Library, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useStore } from 'zustand'
import type { Card, CardContent, CardRef, LibraryEntry } from '#sdk'
import {
  Button,
  type Closable,
  CodeBlock,
  ConfirmDialog,
  Dialog,
  EmptyState,
  formatTime,
  IconButton,
  Muted,
  Notice,
  Row,
  SegmentedControl,
  Select,
  Spinner,
  Stack,
  useAsyncAction,
  useCall,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { keyOf } from './board.ts'
import { useCard } from './card-view.tsx'
import css from './cards.module.css'
import { useCardPlaces } from './card-places.ts'
import { ExportDialog } from './export-dialog.tsx'
import { t } from './messages.ts'

export function CardDialogs(): ReactNode {
  const { state } = useCardPlaces()
  const dialog = useStore(state, (now) => now.dialog)
  const onClose = (): void => state.setState({ dialog: undefined })
  if (!dialog) return null
  if (dialog.kind === 'library') return <LibraryDialog onClose={onClose} />
  if (dialog.kind === 'export') return <ExportDialog card={dialog.card} onClose={onClose} />
  return <PageDialog kind={dialog.kind} card={dialog.card} onClose={onClose} />
}

function PageDialog({
  kind,
  card: ref,
  onClose,
}: Closable & { kind: 'source' | 'versions'; card: CardRef }): ReactNode {
  const { card } = useCard(ref)
  if (!card) return null
  if (kind === 'versions') return <VersionsDialog sessionId={ref.sessionId} card={card} onClose={onClose} />
  return (
    <Dialog size="lg" title={card.title} onClose={onClose}>
      <CodeBlock wrap code={card.html} language="html" />
    </Dialog>
  )
}

function VersionsDialog({ sessionId, card, onClose }: Closable & { sessionId: string; card: Card }): ReactNode {
  const { kernel } = useWindow()
  const { frames } = useCardPlaces()
  const { id, versions, data, state } = card
  const [seq, setSeq] = useState(versions.at(-2) ?? versions[0]!)
  const [view, setView] = useState<'preview' | 'code'>('preview')
  const { value: [event] = [], error } = useCall('sessions.page', { sessionId, before: seq + 1, limit: 1 })
  const html = (event?.data as CardContent | undefined)?.html
  const restore = useAsyncAction(async () => {
    await kernel.call('cards.restore', { sessionId, id, seq })
    onClose()
  })
  const labelOf = (each: number): string =>
    t(each === versions.at(-1) ? 'present' : 'version', { number: versions.indexOf(each) + 1 })
  const failure = restore.error ?? error?.message

  const footer = (
    <Button
      variant="primary"
      disabled={seq === versions.at(-1)}
      pending={restore.pending}
      onClick={() => void restore.run()}
    >
      {t('restore')}
    </Button>
  )
  return (
    <Dialog size="lg" title={card.title} onClose={onClose} footer={footer}>
      <Stack>
        <Stack direction="row" justify="space-between">
          <Stack direction="row">
            <div>
              <Select
                label={t('versionLabel')}
                value={String(seq)}
                options={versions.toReversed().map((each) => ({ value: String(each), label: labelOf(each) }))}
                onChange={(value) => setSeq(Number(value))}
              />
            </div>
            {event && <Muted>{formatTime(event.time)}</Muted>}
          </Stack>
          <SegmentedControl<typeof view>
            label={t('viewLabel')}
            value={view}
            options={(['preview', 'code'] as const).map((value) => ({ value, label: t(value) }))}
            onChange={(next) => setView(next)}
          />
        </Stack>
        {failure && <Notice tone="error">{failure}</Notice>}
        {view === 'code' ? (
          <CodeBlock wrap code={html ?? ''} language="html" maxHeight="46vh" />
        ) : (
          <div className={css.preview}>
            {html !== undefined && (
              <frames.Frame
                fill
                id={`version:${keyOf({ sessionId, id })}/${seq}`}
                title={labelOf(seq)}
                {...{ html, data, state }}
                onFile={(path) => kernel.call('cards.file', { sessionId, id, path })}
              />
            )}
          </div>
        )}
      </Stack>
    </Dialog>
  )
}

function LibraryDialog({ onClose }: Closable): ReactNode {
  const { kernel, workbench, actions } = useWindow()
  const { value: entries, error } = useFeed('cards.library', {})
  const [doomed, setDoomed] = useState<LibraryEntry>()
  const insert = useAsyncAction(async (key: string) => {
    const { cwd = '', sessionId: inFront } = workbench.state.getState()
    const sessionId = inFront ?? (await kernel.call('sessions.create', { cwd })).id
    await kernel.call('cards.insert', { sessionId, key })
    const added = await kernel.call('cards.latest', { sessionId })
    onClose()
    actions.run('chat.open', { sessionId, seq: inFront ? added?.versions[0] : undefined })
  })
  const failure = insert.error ?? error?.message

  return (
    <Dialog title={t('library')} onClose={onClose}>
      {failure && <Notice tone="error">{failure}</Notice>}
      {!entries && !error && <Spinner />}
      {entries?.length === 0 && (
        <EmptyState icon={Library} title={t('emptyLibrary')} description={t('emptyLibraryHint')} />
      )}
      {entries?.map((entry) => (
        <Row key={entry.key} label={entry.title} description={formatTime(entry.savedAt)}>
          <Button size="sm" disabled={insert.pending} onClick={() => void insert.run(entry.key)}>
            {t('insert')}
          </Button>
          <IconButton
            size="sm"
            icon={Trash2}
            label={t('discardNamed', { title: entry.title })}
            onClick={() => setDoomed(entry)}
          />
        </Row>
      ))}
      {doomed && (
        <ConfirmDialog
          danger
          title={t('discardNamed', { title: doomed.title })}
          description={t('discardHint')}
          confirmLabel={t('discard')}
          onConfirm={() => kernel.call('cards.discard', { key: doomed.key })}
          onClose={() => setDoomed(undefined)}
        />
      )}
    </Dialog>
  )
}
