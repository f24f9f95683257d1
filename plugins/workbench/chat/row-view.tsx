import { FileText } from 'lucide-react'
import { memo, type ReactNode, useState } from 'react'
import type { Message } from '#sdk'
import {
  AttachmentImage,
  Button,
  CodeBlock,
  CopyButton,
  Dialog,
  Disclosure,
  ErrorBoundary,
  Markdown,
  SlotViews,
} from '#sdk/ui'
import { CallLine, type Folding } from './call-line.tsx'
import { Ending } from './ending.tsx'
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
        <RowContent {...props} />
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
      return <Answer row={row} {...folding} />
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
  const text = message.content
    .flatMap((block) => (block.type === 'text' && !block.fileName ? [block.text] : []))
    .join('\n')
  const folded = !open && text.length > FOLDED_MESSAGE_CHARS
  const attachments = message.content.flatMap((block, index) => {
    if (block.type === 'image') return [<AttachmentImage key={index} attachment={block.attachment} height={96} />]
    return block.type === 'text' && block.fileName
      ? [<AttachedText key={index} name={block.fileName} text={block.text} />]
      : []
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
      <Button icon={FileText} onClick={() => setShown(true)}>
        {name}
      </Button>
      {shown && (
        <Dialog size="lg" title={name} onClose={() => setShown(false)}>
          <CodeBlock wrap code={text} language={name.split('.').at(-1)} />
        </Dialog>
      )}
    </>
  )
}

function Answer({
  row: { reasoning, text, state },
  open = false,
  onOpenChange,
}: { row: AnswerRow } & Folding): ReactNode {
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
            </div>
          )}
        </div>
      )}
    </>
  )
}
