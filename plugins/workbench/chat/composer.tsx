import { ArrowUp, FileText, Folder, Square, X } from 'lucide-react'
import {
  type ChangeEvent,
  type ClipboardEvent,
  type KeyboardEvent,
  memo,
  type ReactNode,
  type RefObject,
  useLayoutEffect,
  useState,
} from 'react'
import { useStore } from 'zustand'
import { MAX_MESSAGE_CHARS, type Submission, uploadedBytes } from '#sdk'
import {
  type AnswerDock,
  IconButton,
  Notice,
  SegmentedControl,
  Spinner,
  typesOnScreen,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { attach, type DraftFile } from './attachments.ts'
import { useCompletions } from './completions.tsx'
import css from './composer.module.css'
import type { Draft, DraftOwner } from './draft.ts'
import { formatSize } from './file-size.ts'
import { t } from './messages.ts'
import { offeredIn } from './offered-files.ts'
import { useRecall } from './recall.ts'
import { hasContent } from './sender.ts'

type Delivery = Submission['delivery']

interface Props {
  owner: DraftOwner
  draft: Draft
  input: RefObject<HTMLTextAreaElement | null>
  dock: AnswerDock
  running: boolean
  /** A turn or a command is under way. */
  stoppable: boolean
  /** `provider/model` */
  model?: string
  onSend(this: void, delivery: Delivery): void
  onStop(this: void): void
  /** What plugins send along with the message. */
  chips: ReactNode
  /** The pickers of the bottom row. */
  children: ReactNode
}

export function Composer(props: Props): ReactNode {
  const { owner, draft, input, dock, running, stoppable, model, onSend, onStop, chips, children } = props
  const { text, files, problem, reading, sending } = useStore(draft)
  const connected = useStore(useWindow().kernel.connection, ({ state }) => state === 'connected')
  const [delivery, setDelivery] = useState<Delivery>('followup')
  const recall = useRecall(owner, draft)
  const completions = useCompletions(draft, input)
  const hasImages = files.some(({ imageType }) => imageType)
  const viewer = useFeed('models.describe', hasImages && model ? { model } : undefined).value
  const sendable = connected && !reading?.length && hasContent({ text, files })

  useLayoutEffect(() => fitHeight(input.current, text), [input, text])

  function send(): void {
    if (sendable) onSend(running ? delivery : 'followup')
    input.current?.focus()
  }

  function stop(): void {
    onStop()
    input.current?.focus()
  }

  function onChange({ target: { value } }: ChangeEvent<HTMLTextAreaElement>): void {
    if (value.length <= MAX_MESSAGE_CHARS) draft.setState({ text: value })
    else draft.setState({ problem: t('tooLong', { limit: MAX_MESSAGE_CHARS.toLocaleString('en') }) })
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (recall(event) || completions.onKeyDown(event) || dock.onKeyDown(event)) return
    if (event.key !== 'Enter' || event.shiftKey || typesOnScreen()) return
    event.preventDefault()
    send()
  }

  function onPaste(event: ClipboardEvent): void {
    const { types } = event.clipboardData
    const pasted = offeredIn(event.clipboardData)
    // Office programs put a picture of the selection beside its text.
    if (pasted.length === 0 || (types.includes('text/html') && types.includes('text/plain'))) return
    event.preventDefault()
    void attach(draft, pasted)
  }

  const deliveries = (['followup', 'steer'] as const).map((value) => ({
    value,
    label: t(value),
    description: t(`${value}Hint`),
  }))
  const busyPlaceholder = delivery === 'steer' ? 'placeholderSteer' : 'placeholderFollowup'
  return (
    <div className={css.composer}>
      {problem && (
        <Notice tone="error" onDismiss={() => draft.setState({ problem: undefined })}>
          {problem}
        </Notice>
      )}
      {hasImages && viewer && !viewer.input.includes('image') && (
        <Notice tone="warning">{t('textOnly', { model: viewer.name ?? viewer.id })}</Notice>
      )}
      <div className={css.box}>
        {completions.list && <div className={css.completions}>{completions.list}</div>}
        <div className={css.context}>{chips}</div>
        {files.length > 0 && (
          <ul className={css.chips}>
            {files.map((file) => (
              <Chip key={file.id} file={file} draft={draft} />
            ))}
          </ul>
        )}
        <textarea
          ref={input}
          className={css.input}
          rows={1}
          aria-label={t('message')}
          placeholder={t(dock.reachable ? 'placeholderAsked' : running ? busyPlaceholder : 'placeholder')}
          spellCheck={false}
          value={text}
          onChange={onChange}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
          {...completions.inputProps}
        />
        <div className={css.bar}>
          <div className={css.pickers}>{children}</div>
          <div className={css.controls}>
            {Boolean(reading?.length || sending?.some((message) => message.files.length > 0)) && (
              <span className={css.progress}>
                <Spinner label={t('attaching')} />
                {t('attaching')}
              </span>
            )}
            {running && (
              <SegmentedControl<Delivery>
                size="sm"
                label={t('delivery')}
                value={delivery}
                options={deliveries}
                onChange={setDelivery}
              />
            )}
            {stoppable && (
              <IconButton className={css.stop} variant="secondary" icon={Square} label={t('stop')} onClick={stop} />
            )}
            <IconButton
              className={css.send}
              variant="primary"
              icon={ArrowUp}
              label={t('send')}
              disabled={!sendable}
              onClick={send}
            />
          </div>
        </div>
      </div>
    </div>
  )
}

function fitHeight(area: HTMLTextAreaElement | null, text: string): void {
  if (!area) return
  const { scrollTop } = area
  area.style.height = ''
  if (text) area.style.height = `${area.scrollHeight}px`
  area.scrollTop = scrollTop
}

const Chip = memo(function Chip({ file, draft }: { file: DraftFile; draft: Draft }): ReactNode {
  const { name, thumbnail } = file
  function remove(): void {
    draft.setState(({ files }) => ({ files: files.filter((other) => other !== file), problem: undefined }))
  }
  return (
    <li className={css.chip}>
      {thumbnail ? <img src={thumbnail} alt="" /> : 'entries' in file ? <Folder /> : <FileText />}
      <span>{name}</span>
      <small>
        {'entries' in file ? t('fileCount', { count: file.entries.length }) : formatSize(uploadedBytes(file))}
      </small>
      <IconButton size="sm" icon={X} label={t('remove', { name })} onClick={remove} />
    </li>
  )
})
