import { Ellipsis, Pencil, Plus, Trash2, Users } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  ConfirmDialog,
  IconButton,
  ListHeading,
  Menu,
  Notice,
  Spinner,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { t } from './messages.ts'
import { RoomDialog } from './room-dialog.tsx'
import css from './rooms.module.css'
import type { RoomRow } from './rpc.ts'

export function RoomList(): ReactNode {
  const { value: rooms, error } = useFeed('rooms.list', {})
  const [creating, setCreating] = useState(false)
  return (
    <section className={css.rooms} aria-label={t('rooms')}>
      <ListHeading title={t('rooms')}>
        <IconButton size="sm" icon={Plus} label={t('new')} onClick={() => setCreating(true)} />
      </ListHeading>
      {error && <Notice tone="error">{error.message}</Notice>}
      {rooms?.length === 0 && <p className={css.none}>{t('none')}</p>}
      <ul>
        {rooms?.map((room) => (
          <RoomItem key={room.id} room={room} />
        ))}
      </ul>
      {creating && <RoomDialog onClose={() => setCreating(false)} />}
    </section>
  )
}

function RoomItem({ room }: { room: RoomRow }): ReactNode {
  const services = useWindow()

  const inFront = useWorkbench(({ sessionId }) => sessionId === room.id)
  const [dialog, setDialog] = useState<'edit' | 'delete'>()
  const close = (): void => setDialog(undefined)
  const items = [
    { label: t('edit'), icon: Pencil, disabled: room.running, onSelect: () => setDialog('edit') },
    { label: t('delete'), icon: Trash2, danger: true, onSelect: () => setDialog('delete') },
  ]
  return (
    <li className={css.room} data-selected={inFront}>
      <button
        type="button"
        aria-current={inFront}
        title={room.cwd}
        onClick={() => services.actions.run('chat.open', { cwd: room.cwd, sessionId: room.id })}
      >
        <Users />
        <span>{room.name}</span>
      </button>
      {room.running && <Spinner />}
      <Menu
        align="end"
        groups={[{ items }]}
        trigger={<IconButton className={css.more} size="sm" icon={Ellipsis} label={t('more', { name: room.name })} />}
      />
      {dialog === 'edit' && <RoomDialog id={room.id} onClose={close} />}
      {dialog === 'delete' && (
        <ConfirmDialog
          danger
          title={t('deleteTitle', { name: room.name })}
          description={t('deleteHint')}
          confirmLabel={t('delete')}
          onConfirm={() => services.kernel.call('sessions.delete', { sessionId: room.id })}
          onClose={close}
        />
      )}
    </li>
  )
}
