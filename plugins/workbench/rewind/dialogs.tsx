import { type ReactNode, useState } from 'react'
import { type Message, typedTextOf } from '#sdk'
import {
  Checkbox,
  type Closable,
  FormDialog,
  Notice,
  RadioGroup,
  TextField,
  useAsyncAction,
  useWindow,
  type WindowServices,
} from '#sdk/ui'
import { attachmentsOf } from './attachments.ts'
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
  model?: string
}

interface FrameProps extends RewindProps {
  title: string
  description: string
  submitLabel: string
  /** Absent while there is nothing to confirm. */
  wish?: Wish
  children: ReactNode
}

/** Makes the fork and shows it. A message that is not sent again goes back into the composer. */
export async function openFork(
  { kernel, actions, workbench }: Pick<WindowServices, 'kernel' | 'actions' | 'workbench'>,
  { sessionId, message }: Pick<RewindProps, 'sessionId' | 'message'>,
  { text, model }: Pick<Wish, 'text' | 'model'>,
): Promise<void> {
  const place = await kernel.call('rewind.fork', { sessionId, messageId: message.id, text, model })
  if (text !== undefined || model !== undefined) return actions.run('chat.open', place)
  const reading = attachmentsOf({ kernel, workbench }, sessionId, message).map((each) =>
    each.catch((error: unknown) => void workbench.report(error)),
  )
  const files = (await Promise.all(reading)).filter((file) => file !== undefined)
  actions.run('chat.open', { ...place, text: typedTextOf(message), files })
}

/** The turn stops, and the files go next. If that is cancelled or fails, the dialog stays, with what was typed in it. */
function Frame({ sessionId, message, point, wish, children, ...dialog }: FrameProps): ReactNode {
  const { kernel, actions, workbench } = useWindow()
  const undoFiles = (): Promise<boolean> =>
    new Promise((onEnd) => actions.run('checkpoints.revert', { sessionId, direction: 'undo', since: point.seq, onEnd }))
  const rewind = useAsyncAction(async () => {
    await kernel.call('rewind.stop', { sessionId })
    if (wish!.files && !(await undoFiles())) return
    if (wish!.fork) await openFork({ kernel, actions, workbench }, { sessionId, message }, wish!)
    dialog.onClose()
  })
  return (
    <FormDialog size="md" submit={rewind} disabled={!wish} {...dialog}>
      {children}
      {point.running && <Notice tone="warning">{t('stopsTurn')}</Notice>}
    </FormDialog>
  )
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
          { value: 'both', label: t('both'), description: t('bothHint'), disabled },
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
  const attached = content.filter((block) => block.type !== 'text' || block.fileName).length
  const [text, setText] = useState(typedTextOf(props.message))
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

export function RetryDialog({ model, ...props }: RewindProps & { model: string }): ReactNode {
  const count = props.point.files
  const [files, setFiles] = useState(count > 0)
  const wish = { files, fork: true, model }
  return (
    <Frame
      {...props}
      title={t('retryWith', { model })}
      description={t('forkHint')}
      submitLabel={t('resend')}
      wish={wish}
    >
      {count > 0 && (
        <Checkbox label={t('alsoFiles')} description={t('filesHint', { count })} checked={files} onChange={setFiles} />
      )}
    </Frame>
  )
}
