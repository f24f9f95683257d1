import { History, Pencil } from 'lucide-react'
import type { ComponentType, ReactNode } from 'react'
import type { Context } from '#sdk'
import { addOverlay, IconButton, useWindow } from '#sdk/ui'
import { EditDialog, RewindDialog, type RewindProps } from './dialogs.tsx'
import { t } from './messages.ts'

export const name = 'rewind'
export const inject = ['slots', 'kernel']

export function apply(ctx: Context): void {
  const { kernel, slots } = ctx
  // Kept outside the message's row, which is unmounted when it scrolls out of sight.
  const show = addOverlay(slots, name)

  function Actions({ sessionId, message }: Pick<RewindProps, 'sessionId' | 'message'>): ReactNode {
    const { report } = useWindow().workbench
    function open(View: ComponentType<RewindProps>): void {
      kernel
        .call('rewind.point', { sessionId, messageId: message.id })
        .then((point) => show((onClose) => <View {...{ sessionId, message, point, onClose }} />), report)
    }
    return (
      <>
        <IconButton size="sm" icon={Pencil} label={t('edit')} onClick={() => open(EditDialog)} />
        <IconButton size="sm" icon={History} label={t('rewind')} onClick={() => open(RewindDialog)} />
      </>
    )
  }

  slots.add('messageAction', { id: 'rewind', view: Actions })
}
