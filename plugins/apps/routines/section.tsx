import { Ellipsis, History, Pencil, Play, Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Bot } from '#sdk'
import {
  type Closable,
  ConfirmDialog,
  IconButton,
  LoadState,
  Menu,
  Muted,
  Row,
  Section,
  Switch,
  useFeed,
  useRequest,
  useWindow,
} from '#sdk/ui'
import { describeTime, describeTiming } from './describe.ts'
import { Editor, type Opening } from './editor.tsx'
import { HistoryDialog, RunBadge } from './history.tsx'
import { StartAtLogin } from './login.tsx'
import { t } from './messages.ts'
import { isOpen, type RoutineRow } from './routine.ts'

export function SavingEditor({ opening, onClose }: Closable & { opening: Opening & { id?: string } }): ReactNode {
  const { kernel } = useWindow()
  return (
    <Editor
      opening={opening}
      onSave={(draft) => kernel.call('routines.save', { id: opening.id, draft })}
      onClose={onClose}
    />
  )
}

export function RoutinesSection({ bot }: { bot: Bot }): ReactNode {
  const { value: routines, error } = useFeed('routines.list', { botId: bot.id })
  const [adding, setAdding] = useState(false)
  const add = { label: t('add'), icon: Plus, onClick: () => setAdding(true) }
  return (
    <Section title={t('routines')} description={t('hint')} button={add}>
      <LoadState value={routines} error={error} />
      {routines?.map((routine) => (
        <RoutineItem key={routine.id} bot={bot} routine={routine} />
      ))}
      {routines && (routines.length === 0 ? <Muted>{t('none')}</Muted> : <StartAtLogin />)}
      {adding && (
        <SavingEditor
          opening={{ botId: bot.id, name: '', prompt: '', schedule: { kind: 'cron', cron: '0 9 * * *' } }}
          onClose={() => setAdding(false)}
        />
      )}
    </Section>
  )
}

function outlookOf({ paused, cursor: { nextAt }, timeZone }: RoutineRow): string {
  if (paused) return t('paused')
  return nextAt === undefined ? t('over') : t('next', { time: describeTime(nextAt, timeZone) })
}

function RoutineItem({ bot, routine }: { bot: Bot; routine: RoutineRow }): ReactNode {
  const { kernel } = useWindow()
  const request = useRequest()
  const [dialog, setDialog] = useState<'edit' | 'history' | 'remove'>()
  const close = (): void => setDialog(undefined)
  const { id, name, paused, cursor, lastRun } = routine

  const label = (
    <>
      {name}
      {lastRun && <RunBadge state={lastRun.state} />}
    </>
  )
  const items = [
    { label: t('edit'), icon: Pencil, onSelect: () => setDialog('edit') },
    { label: t('remove'), icon: Trash2, danger: true, onSelect: () => setDialog('remove') },
  ]
  return (
    <Row label={label} description={`${describeTiming(routine)} · ${outlookOf(routine)}`}>
      {(paused || cursor.nextAt !== undefined) && (
        <Switch
          label={t('active', { name })}
          checked={!paused}
          onChange={(active) => request('routines.pause', { id, paused: !active })}
        />
      )}
      <IconButton
        size="sm"
        icon={Play}
        label={t('runNow')}
        pending={isOpen(lastRun)}
        onClick={() => request('routines.run', { id })}
      />
      <IconButton size="sm" icon={History} label={t('history')} onClick={() => setDialog('history')} />
      <Menu
        align="end"
        trigger={<IconButton size="sm" icon={Ellipsis} label={t('more', { name })} />}
        groups={[{ items }]}
      />
      {dialog === 'edit' && <SavingEditor opening={routine} onClose={close} />}
      {dialog === 'history' && <HistoryDialog bot={bot} routine={routine} onClose={close} />}
      {dialog === 'remove' && (
        <ConfirmDialog
          danger
          title={t('remove')}
          description={t('removeHint', { name })}
          confirmLabel={t('remove')}
          onConfirm={() => kernel.call('routines.delete', { id })}
          onClose={close}
        />
      )}
    </Row>
  )
}
