import { FileText, Folder } from 'lucide-react'
import { memo, type ReactNode, useState } from 'react'
import { type Message, type StoredFile, typedTextOf } from '#sdk'
import {
  AttachmentImage,
  Button,
  CodeBlock,
  CopyButton,
  Dialog,
  Disclosure,
  downloadBytes,
  ErrorBoundary,
  LinkSession,
  Markdown,
  readAttached,
  SlotViews,
  Tooltip,
  useAsyncAction,
  useWindow,
} from '#sdk/ui'
import { CallLine, type Folding } from './call-line.tsx'
import { Ending } from './ending.tsx'
import { formatSize } from './file-size.ts'
import { t } from './messages.ts'
import css from './rows.module.css'
import type { AnswerRow, Row } from '#sdk/shared/rows'

const FOLDED_MESSAGE_CHARS = 1500

interface RowViewProps {
  sessionId: string
  row: Row
  latest: boolean
  /** Nothing follows the row, and the agent is idle. */
  resumable: boolean
  /** Absent until the user has opened or closed the row. */
  open?: boolean
  onOpenChange(this: void, key: string, open: boolean): void
}

export const RowView = memo(function RowView(props: RowViewProps): ReactNode {
  return (
    <div
      className={css.row}
      data-row={props.row.kind}
      data-nested={props.row.kind === 'call' ? props.row.nested : undefined}
    >
      <ErrorBoundary name={props.row.key}>
        <LinkSession value={props.sessionId}>
          <RowContent {...props} />
        </LinkSession>
      </ErrorBoundary>
    </div>
  )
})

function RowContent({ sessionId, row, latest, resumable, open, onOpenChange }: RowViewProps): ReactNode {
  const folding: Folding = { open, onOpenChange: (next) => onOpenChange(row.key, next) }
  switch (row.kind) {
    case 'user':
      return <UserMessage sessionId={sessionId} message={row.message} {...folding} />
    case 'answer':
      return <Answer sessionId={sessionId} row={row} {...folding} />
    case 'call':
      return <CallLine call={row.call} {...folding} />
    case 'ending':
      return <Ending sessionId={sessionId} reason={row.reason} resumable={resumable} />
    case 'event':
      return (
        <SlotViews
          slot="chatRow"
          props={{ sessionId, event: row.event, latest }}
          filter={({ type }) => type === row.event.type}
        />
      )
  }
}

function UserMessage({
  sessionId,
  message,
  open,
  onOpenChange,
}: { sessionId: string; message: Message } & Folding): ReactNode {
  const text = typedTextOf(message)
  const folded = !open && text.length > FOLDED_MESSAGE_CHARS
  const attachments = message.content.flatMap((block, index) => {
    if (block.type === 'image') return [<AttachmentImage key={index} attachment={block.attachment} height={96} />]
    if (block.type !== 'text' || !block.fileName) return []
    if (block.stored)
      return [<AttachedFile key={index} sessionId={sessionId} name={block.fileName} stored={block.stored} />]
    return [<AttachedText key={index} name={block.fileName} text={block.text} />]
  })
  return (
    <div className={css.user}>
      {attachments.length > 0 && <div className={css.attachments}>{attachments}</div>}
      {text && <div className={css.bubble}>{folded ? `${text.slice(0, FOLDED_MESSAGE_CHARS)}…` : text}</div>}
      {folded && (
        <Button variant="ghost" size="sm" aria-expanded={false} onClick={() => onOpenChange(true)}>
          {t('showAll')}
        </Button>
      )}
      <div className={css.messageActions}>
        <SlotViews slot="messageAction" props={{ sessionId, message }} />
      </div>
    </div>
  )
}

function AttachedText({ name, text }: { name: string; text: string }): ReactNode {
  const [shown, setShown] = useState(false)
  return (
    <>
      <Button className={css.file} icon={FileText} onClick={() => setShown(true)}>
        <span>{name}</span>
      </Button>
      {shown && (
        <Dialog size="lg" title={name} onClose={() => setShown(false)}>
          <CodeBlock wrap code={text} language={name.split('.').at(-1)} />
        </Dialog>
      )}
    </>
  )
}

function AttachedFile({
  sessionId,
  name,
  stored: { path, size, files },
}: {
  sessionId: string
  name: string
  stored: StoredFile
}): ReactNode {
  const { kernel, workbench } = useWindow()
  async function save(): Promise<void> {
    const bytes = await readAttached({ kernel, workbench }, sessionId, { name, path })
    downloadBytes(files === undefined ? name : `${name}.zip`, bytes)
  }
  const saving = useAsyncAction(() => save().catch(workbench.report))
  return (
    <Tooltip text={t('saveCopy')}>
      <Button
        className={css.file}
        icon={files === undefined ? FileText : Folder}
        pending={saving.pending}
        onClick={() => void saving.run()}
      >
        <span>{name}</span> <small>{files === undefined ? formatSize(size) : t('fileCount', { count: files })}</small>
      </Button>
    </Tooltip>
  )
}

function Answer({
  sessionId,
  row: { reasoning, text, state, seq },
  open = false,
  onOpenChange,
}: { sessionId: string; row: AnswerRow } & Folding): ReactNode {
  const streaming = state === 'streaming'
  return (
    <>
      {reasoning.trim() && (
        <Disclosure summary={t(streaming && !text ? 'thinking' : 'reasoning')} open={open} onOpenChange={onOpenChange}>
          <div className={css.reasoning}>
            <Markdown text={reasoning} streaming={streaming} />
          </div>
        </Disclosure>
      )}
      {text.trim() && (
        <div className={css.answer}>
          <Markdown text={text} streaming={streaming} />
          {state === 'final' && (
            <div className={css.answerActions}>
              <CopyButton text={text} label={t('copyAnswer')} />
              {seq !== undefined && <SlotViews slot="answerAction" props={{ sessionId, seq }} />}
            </div>
          )}
        </div>
      )}
    </>
  )
}
