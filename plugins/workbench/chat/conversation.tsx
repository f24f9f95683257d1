import { CircleAlert } from 'lucide-react'
import { type ReactNode, useEffect, useMemo } from 'react'
import { useStore } from 'zustand'
import { EmptyState, Notice, Spinner, useSlot, useWindow } from '#sdk/ui'
import css from './chat.module.css'
import { t } from './messages.ts'
import { RowList, type RowListProps } from './row-list.tsx'
import { createTranscript } from './transcript.ts'

interface ConversationProps extends Omit<RowListProps, 'transcript'> {
  /** The message to start at, instead of the end. */
  seq?: number
  /** What stands for a session that has nothing to show. */
  empty: ReactNode
}

export function Conversation({ seq, empty, ...props }: ConversationProps): ReactNode {
  const { sessionId, running } = props
  const { kernel } = useWindow()
  const chatRows = useSlot('chatRow')
  const transcript = useMemo(() => {
    const shownTypes = new Set(chatRows.map(({ type }) => type))
    return createTranscript(kernel, { sessionId, shownTypes }, (draw) => requestAnimationFrame(draw))
  }, [kernel, sessionId, chatRows])
  useEffect(() => transcript.follow(seq), [transcript, seq])
  const { rows, error } = useStore(transcript.state)

  if (!rows?.length) {
    if (error) return <EmptyState icon={CircleAlert} title={t('unreadable')} description={error} />
    return rows && !running ? (
      empty
    ) : (
      <div className={css.loading}>
        <Spinner />
      </div>
    )
  }
  return (
    <>
      {error && (
        <Notice banner tone="error" title={t('unreadable')}>
          {error}
        </Notice>
      )}
      <RowList {...props} transcript={transcript} />
    </>
  )
}
