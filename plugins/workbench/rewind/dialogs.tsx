import { type ReactNode, useState } from 'react'
import type { Message } from '#sdk'
import { Checkbox, type Closable, FormDialog, RadioGroup, TextField, useAsyncAction, useWindow } from '#sdk/ui'
import type { RewindPoint } from './index.ts'
import { t } from './messages.ts'

export interface RewindProps extends Closable {
  sessionId: string
  message: Message
  point: RewindPoint
}

interface Wish {
  files: boolean
  fork: boolean
  text?: string
}

interface FrameProps extends RewindProps {
  title: string
  description: string
  submitLabel: string
  /** Absent while there is nothing to confirm. */
  wish?: Wish
  children: ReactNode
}

/** The files go first. If that is cancelled or fails, the dialog stays, with what was typed in it. */
function Frame({ sessionId, message, point, wish, ...dialog }: FrameProps): ReactNode {
  const { kernel, actions } = useWindow()
  const undoFiles = (): Promise<boolean> =>
    new Promise((onEnd) => actions.run('checkpoints.revert', { sessionId, direction: 'undo', since: point.seq, onEnd }))
  const rewind = useAsyncAction(async () => {
    const { files, fork, text } = wish!
    if (files && !(await undoFiles())) return
    if (fork) actions.run('chat.open', await kernel.call('rewind.fork', { sessionId, messageId: message.id, text }))
    dialog.onClose()
  })
  return <FormDialog size="md" submit={rewind} disabled={!wish} {...dialog} />
}

export function RewindDialog(props: RewindProps): ReactNode {
  const count = props.point.files
  const disabled = count === 0
  const [what, setWhat] = useState<'both' | 'files' | 'conversation'>(disabled ? 'conversation' : 'both')
  const wish = { files: what !== 'conversation', fork: what !== 'files' }
  return (
    <Frame {...props} title={t('rewind')} description={t('rewindHint')} submitLabel={t('confirmRewind')} wish={wish}>
      <RadioGroup<typeof what>
        label={t('rewind')}
        value={what}
        onChange={setWhat}
        options={[
          { value: 'both', label: t('both'), disabled },
          {
            value: 'files',
            label: t('files'),
            disabled,
            description: disabled ? t('noFiles') : t('filesHint', { count }),
          },
          { value: 'conversation', label: t('conversation'), description: t('forkHint') },
        ]}
      />
    </Frame>
  )
}

export function EditDialog(props: RewindProps): ReactNode {
  const { content } = props.message
  const count = props.point.files
  const typed = content.flatMap((block) => (block.type === 'text' && !block.fileName ? [block.text] : []))
  const attached = content.length - typed.length
  const [text, setText] = useState(typed.join('\n'))
  const [files, setFiles] = useState(count > 0)
  const wish = text.trim() || attached > 0 ? { files, fork: true, text } : undefined
  return (
    <Frame {...props} title={t('edit')} description={t('forkHint')} submitLabel={t('resend')} wish={wish}>
      <TextField
        label={t('text')}
        hint={attached > 0 && t('attached', { count: attached })}
        rows={6}
        value={text}
        onChange={setText}
      />
      {count > 0 && (
        <Checkbox label={t('alsoFiles')} description={t('filesHint', { count })} checked={files} onChange={setFiles} />
      )}
    </Frame>
  )
}
