import type { ReactNode } from 'react'
import { useStore } from 'zustand'
import { Button, Menu, Notice, useWindow } from '#sdk/ui'
import { t } from './messages.ts'
import type { OpenFile } from './open-file.ts'

const ENCODINGS =
  'UTF-8 GBK GB18030 Big5 Shift_JIS EUC-JP EUC-KR windows-1252 windows-1250 windows-1251 UTF-16LE UTF-16BE'

export function EncodingMenu({ file }: { file: OpenFile }): ReactNode {
  const { report } = useWindow().workbench
  const { disk, dirty } = useStore(file.state)
  if (disk?.kind !== 'text') return null
  const reopen = (encoding?: string) => (): void => void file.reopenIn(encoding).catch(report)
  const named = ENCODINGS.split(' ').map((name) => ({
    label: name,
    checked: name === disk.encoding,
    disabled: dirty,
    onSelect: reopen(name),
  }))
  const groups = [
    { label: t(dirty ? 'saveFirst' : 'reopenIn'), items: named },
    { items: [{ label: t('guessEncoding'), disabled: dirty, onSelect: reopen() }] },
  ]
  const trigger = (
    <Button size="sm" variant="ghost" aria-label={t('encoding', { name: disk.encoding })}>
      {disk.encoding}
    </Button>
  )
  return <Menu trigger={trigger} groups={groups} align="end" />
}

export function UnsureEncodingNotice({ file }: { file: OpenFile }): ReactNode {
  const { report } = useWindow().workbench
  const { disk, dirty, unsure } = useStore(file.state)
  if (!unsure || !dirty || disk?.kind !== 'text') return null
  const { encoding: name } = disk
  const save = (): void =>
    void file
      .reopenIn(name)
      .then(() => file.save())
      .catch(report)
  return (
    <Notice banner tone="warning" button={{ label: t('saveIn', { name }), onClick: save }}>
      {t('onlyGuessed', { name })}
    </Notice>
  )
}
