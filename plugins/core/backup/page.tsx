import { type ReactNode, useState } from 'react'
import {
  Button,
  ConfirmDialog,
  currentLanguage,
  Form,
  formatTime,
  Muted,
  Notice,
  Row,
  Section,
  SegmentedControl,
  splitPath,
  Stack,
  TextBox,
  TextInput,
  useAsyncAction,
  useFeed,
  useRequest,
  useWindow,
} from '#sdk/ui'
import type { BackupReport } from '#sdk'
import type { BackupStatus } from './index.ts'
import { t } from './messages.ts'

export function BackupsPage(): ReactNode {
  const { value, error } = useFeed('backups.status', {})
  if (!value) return error && <Notice tone="error">{error.message}</Notice>
  return (
    <>
      <Schedule {...value} />
      <Saved {...value} />
    </>
  )
}

function Schedule({ every, keep, folder }: BackupStatus): ReactNode {
  const request = useRequest()
  const set = (key: string, value: string | undefined): void =>
    request('settings.set', { path: ['backup', key], value })
  const periods = (['day', 'week', 'never'] as const).map((value) => ({ value, label: t(value) }))
  return (
    <Section title={t('schedule')} description={t('scheduleHint')}>
      <Row label={t('every')} description={t('everyHint', { count: keep })}>
        <SegmentedControl
          label={t('every')}
          value={every}
          options={periods}
          onChange={(value) => set('every', value)}
        />
      </Row>
      <Row label={t('folder')} description={t('folderHint')}>
        <TextInput
          key={folder}
          mono
          size={36}
          aria-label={t('folder')}
          defaultValue={folder}
          onBlur={({ target }) => target.value !== folder && set('folder', target.value.trim() || undefined)}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
        />
      </Row>
    </Section>
  )
}

function Saved({ backups }: BackupStatus): ReactNode {
  const { kernel } = useWindow()
  const [made, setMade] = useState<BackupReport>()
  const [typed, setTyped] = useState('')
  const [chosen, choose] = useState<string>()
  const create = useAsyncAction(async () => {
    setMade(undefined)
    setMade(await kernel.call('backups.create', {}))
  })
  const now = { label: t('now'), pending: create.pending, onClick: () => void create.run() }
  return (
    <Section title={t('saved')} button={now}>
      {create.error && <Notice tone="error">{create.error}</Notice>}
      {made && (
        <Notice tone={made.notes.length > 0 ? 'warning' : 'success'} title={t('wrote', { file: made.file })}>
          {made.notes.join(' ')}
        </Notice>
      )}
      {backups.length === 0 && <Muted>{t('none')}</Muted>}
      {backups.map(({ file, time, bytes }) => {
        const when = formatTime(time)
        const [amount, unit] = bytes < 1e6 ? [bytes / 1e3, 'kilobyte'] : [bytes / 1e6, 'megabyte']
        const size = amount.toLocaleString(currentLanguage(), { style: 'unit', unit, maximumSignificantDigits: 2 })
        return (
          <Row key={file} label={when} description={`${splitPath(file).name} · ${size}`}>
            <Button size="sm" aria-label={t('restoreOf', { time: when })} onClick={() => choose(file)}>
              {t('restore')}
            </Button>
          </Row>
        )
      })}
      <Row label={t('other')}>
        {/* Windows copies a path with quotes around it. */}
        <Form onSubmit={() => choose(typed.trim().replace(/^(["'])(.*)\1$/, '$2'))}>
          <Stack direction="row" gap={2}>
            <TextBox mono size={26} label={t('path')} placeholder="~/bridle.tar.gz" value={typed} onChange={setTyped} />
            <Button type="submit" disabled={!typed.trim()}>
              {t('restore')}
            </Button>
          </Stack>
        </Form>
      </Row>
      {chosen && (
        <ConfirmDialog
          danger
          title={t('confirm')}
          description={t('warning', { file: chosen })}
          confirmLabel={t('restore')}
          onConfirm={() => kernel.call('backups.restore', { file: chosen })}
          onClose={() => choose(undefined)}
        />
      )}
    </Section>
  )
}
