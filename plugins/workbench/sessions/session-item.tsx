import { Archive, ArchiveRestore, Ellipsis, MessageCircleQuestion, PanelTop, Pencil, Trash2 } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import type { SessionRow } from '#sdk'
import {
  ConfirmDialog,
  currentLanguage,
  IconButton,
  Menu,
  type MenuItem,
  Spinner,
  TextInput,
  useRequest,
  useSlot,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { t } from './messages.ts'
import css from './sessions.module.css'

const UNITS = [
  ['year', 525_600],
  ['week', 10_080],
  ['day', 1440],
  ['hour', 60],
  ['minute', 1],
] as const

function ageOf(time: number, now: number): string {
  const minutes = (now - time) / 60_000
  const [unit, size] = UNITS.find(([, length]) => minutes >= length) ?? []
  if (!unit || !size) return t('now')
  return Math.floor(minutes / size).toLocaleString(currentLanguage(), { style: 'unit', unit, unitDisplay: 'narrow' })
}

interface ItemProps {
  session: SessionRow
  /** For the user's answer. */
  waiting: boolean
  now: number
}

function Mark({ session, waiting, now }: ItemProps): ReactNode {
  if (waiting) return <MessageCircleQuestion className={css.waiting} aria-hidden={false} aria-label={t('waiting')} />
  return session.status === 'running' ? <Spinner label={t('running')} /> : ageOf(session.updatedAt, now)
}

export function SessionItem({ session, waiting, now }: ItemProps): ReactNode {
  const { id: sessionId, archived } = session
  const { actions, kernel } = useWindow()
  const request = useRequest()
  const selected = useWorkbench((state) => state.sessionId === sessionId)
  const [doing, setDoing] = useState<'rename' | 'delete'>()
  const opener = useRef<HTMLButtonElement>(null)
  const added = useSlot('sessionAction').map((entry) => ({
    label: entry.label(),
    icon: entry.icon,
    onSelect: () => entry.run(sessionId),
  }))
  const title = session.title || t('untitled')

  function rename(typed: string): void {
    setDoing(undefined)
    if (typed && typed !== session.title) request('sessions.rename', { sessionId, title: typed })
  }

  function renameByKey(typed: string): void {
    flushSync(() => rename(typed))
    opener.current?.focus()
  }

  if (doing === 'rename') {
    return (
      <li>
        <TitleEditor title={session.title} onLeave={rename} onKey={renameByKey} />
      </li>
    )
  }

  const items: MenuItem[] = [
    { label: t('newTab'), icon: PanelTop, onSelect: () => actions.run('chat.open', { sessionId, newTab: true }) },
    { label: t('rename'), icon: Pencil, onSelect: () => setDoing('rename') },
    {
      label: t(archived ? 'unarchive' : 'archive'),
      icon: archived ? ArchiveRestore : Archive,
      onSelect: () => request('sessions.archive', { sessionId, archived: !archived }),
    },
  ]
  const remove: MenuItem = { label: t('delete'), icon: Trash2, danger: true, onSelect: () => setDoing('delete') }
  return (
    <li className={css.item} data-selected={selected}>
      <button
        ref={opener}
        type="button"
        className={css.open}
        title={title}
        aria-current={selected}
        onClick={({ ctrlKey, metaKey }) => actions.run('chat.open', { sessionId, newTab: ctrlKey || metaKey })}
        onKeyDown={({ key }) => key === 'F2' && setDoing('rename')}
      >
        {title}
      </button>
      <span className={css.mark}>
        <Mark session={session} waiting={waiting} now={now} />
      </span>
      <Menu
        trigger={<IconButton className={css.more} size="sm" icon={Ellipsis} label={t('actions')} />}
        groups={[{ items }, { items: added }, { items: [remove] }]}
      />
      {doing === 'delete' && (
        <ConfirmDialog
          danger
          title={t('deleteTitle')}
          description={t('deleteWarning', { title })}
          confirmLabel={t('delete')}
          onConfirm={() => kernel.call('sessions.delete', { sessionId })}
          onClose={() => setDoing(undefined)}
        />
      )}
    </li>
  )
}

interface TitleEditorProps {
  title: string
  /** The editor lost the focus. */
  onLeave(this: void, title: string): void
  /** Enter gives what was typed, and Escape the title as it was. */
  onKey(this: void, title: string): void
}

function TitleEditor({ title, onLeave, onKey }: TitleEditorProps): ReactNode {
  const input = useRef<HTMLInputElement>(null)
  useEffect(() => {
    input.current?.focus()
    input.current?.select()
  }, [])

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>): void {
    if (event.key !== 'Enter' && event.key !== 'Escape') return
    // Or the same Enter would press the button that gets the focus next.
    event.preventDefault()
    onKey(event.key === 'Enter' ? event.currentTarget.value.trim() : title)
  }

  return (
    <TextInput
      ref={input}
      aria-label={t('title')}
      defaultValue={title}
      onKeyDown={onKeyDown}
      onBlur={({ target }) => onLeave(target.value.trim())}
    />
  )
}
