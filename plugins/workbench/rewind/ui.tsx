import { History, Pencil, RefreshCw } from 'lucide-react'
import { type ComponentType, type ReactNode, useState } from 'react'
import type { Context } from '#sdk'
import { addOverlay, IconButton, Menu, useFeed, useWindow } from '#sdk/ui'
import { EditDialog, openFork, RetryDialog, RewindDialog, type RewindProps } from './dialogs.tsx'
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

  function Retry({ sessionId, seq }: { sessionId: string; seq: number }): ReactNode {
    const { actions, workbench } = useWindow()
    // Every answer has this button, so the models are asked for only once the user has come to it.
    const [near, setNear] = useState(false)
    const current = useFeed('sessions.options', near ? { sessionId } : undefined).value?.model
    const models = useFeed('models.names', near ? {} : undefined).value ?? []

    /** It asks only if there is something to decide. */
    async function retry(model: string): Promise<void> {
      const message = await kernel.call('rewind.question', { sessionId, seq })
      const point = await kernel.call('rewind.point', { sessionId, messageId: message.id })
      if (point.files === 0 && !point.running)
        return openFork({ kernel, actions, workbench }, { sessionId, message }, { model })
      show((onClose) => <RetryDialog {...{ sessionId, message, point, model, onClose }} />)
    }

    const items = models.map((model) => ({
      label: model,
      description: model === current ? t('sameModel') : undefined,
      onSelect: () => void retry(model).catch(workbench.report),
    }))
    const trigger = (
      <IconButton
        size="sm"
        icon={RefreshCw}
        label={t('retry')}
        onPointerEnter={() => setNear(true)}
        onFocus={() => setNear(true)}
        onClick={() => setNear(true)}
      />
    )
    return <Menu trigger={trigger} groups={[{ label: t('retry'), items }]} />
  }

  slots.add('messageAction', { id: 'rewind', view: Actions })
  slots.add('answerAction', { id: 'retry', view: Retry })
}
