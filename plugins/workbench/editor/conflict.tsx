import { createPatch } from 'diff'
import { type ReactNode, useState } from 'react'
import { useStore } from 'zustand'
import { Button, Dialog, DiffView, Notice, splitPath, Stack, useAsyncAction, useWindow } from '#sdk/ui'
import type { Editors, EditorsState } from './editors.ts'
import { t } from './messages.ts'
import type { OpenFile } from './open-file.ts'

const DIFF_TIMEOUT_MS = 1000
const MAX_NAMED_SPANS = 8

export function ConflictNotice({ editors, file }: { editors: Editors; file: OpenFile }): ReactNode {
  const { report } = useWindow().workbench
  const { disk, model, overlaps = [] } = useStore(file.state)
  const [patch, setPatch] = useState<string>()
  const count = overlaps.reduce((sum, [first, last]) => sum + last - first + 1, 0)
  const spans = overlaps.map(([first, last]) => (first === last ? first : `${first}–${last}`))
  const lines = spans.slice(0, MAX_NAMED_SPANS).join(', ') + (spans.length > MAX_NAMED_SPANS ? ', …' : '')

  const buttons = (
    <Stack direction="row" gap={2} wrap>
      {disk?.kind === 'text' && model && (
        <Button
          size="sm"
          onClick={() =>
            setPatch(createPatch('', disk.text, model.getValue(), '', '', { timeout: DIFF_TIMEOUT_MS }) ?? '')
          }
        >
          {t('compare')}
        </Button>
      )}
      <Button size="sm" onClick={() => void file.discardConflicting()}>
        {t('discardMine')}
      </Button>
      <Button size="sm" onClick={() => void editors.saveMine(file).catch(report)}>
        {t('saveMine')}
      </Button>
    </Stack>
  )
  return (
    <>
      <Notice banner tone="warning">
        <Stack gap={2}>
          <span>{t(disk?.kind === 'missing' ? 'deleted' : 'conflict')}</span>
          {overlaps.length > 0 && <span>{t('overlap', { count, lines })}</span>}
          {buttons}
        </Stack>
      </Notice>
      {patch !== undefined && (
        <Dialog size="lg" title={t('compareTitle', { ...file.place })} onClose={() => setPatch(undefined)}>
          {patch ? <DiffView patch={patch} /> : t('tooDifferent')}
        </Dialog>
      )}
    </>
  )
}

export function CloseDialog({ file, answer }: NonNullable<EditorsState['closing']>): ReactNode {
  const close = useAsyncAction(async (save: boolean) => {
    await (save ? file.save() : file.discard())
    answer(true)
  })
  const footer = (
    <>
      <Button onClick={() => answer(false)}>{t('cancel')}</Button>
      <Button onClick={() => void close.run(false)}>{t('dontSave')}</Button>
      <Button variant="primary" pending={close.pending} onClick={() => void close.run(true)}>
        {t('save')}
      </Button>
    </>
  )
  return (
    <Dialog
      size="sm"
      title={t('closeTitle', { name: splitPath(file.place.path).name })}
      footer={footer}
      onClose={() => answer(false)}
    >
      {close.error && <Notice tone="error">{close.error}</Notice>}
    </Dialog>
  )
}
