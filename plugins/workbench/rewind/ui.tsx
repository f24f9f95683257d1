import { History, Pencil } from 'lucide-react'
import type { ComponentType, ReactNode } from 'react'
import { createStore, useStore } from 'zustand'
import type { Context } from '#sdk'
import { IconButton, useReport } from '#sdk/ui'
import { EditDialog, RewindDialog, type RewindProps } from './dialogs.tsx'
import { t } from './messages.ts'

export const name = 'rewind'
export const inject = ['slots', 'kernel']

type Opened = Omit<RewindProps, 'onClose'> & { view: ComponentType<RewindProps> }

export function apply(ctx: Context): void {
  const { kernel, slots } = ctx
  // Kept outside the message's row, which is unmounted when it scrolls out of sight.
  const opened = createStore<Opened | undefined>(() => undefined)

  function Actions({ sessionId, message }: Pick<Opened, 'sessionId' | 'message'>): ReactNode {
    const report = useReport()
    function open(view: Opened['view']): void {
      kernel
        .call('rewind.point', { sessionId, messageId: message.id })
        .then((point) => opened.setState({ sessionId, message, point, view }, true), report)
    }
    return (
      <>
        <IconButton size="sm" icon={Pencil} label={t('edit')} onClick={() => open(EditDialog)} />
        <IconButton size="sm" icon={History} label={t('rewind')} onClick={() => open(RewindDialog)} />
      </>
    )
  }

  function Overlay(): ReactNode {
    const current = useStore(opened)
    if (!current) return null
    const { view: View, ...props } = current
    return <View {...props} onClose={() => opened.setState(undefined, true)} />
  }

  slots.add('messageAction', { id: 'rewind', view: Actions })
  slots.add('overlay', { id: 'rewind', view: Overlay })
}
