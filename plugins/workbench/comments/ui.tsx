import { MessageSquareText, SendHorizontal } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useStore } from 'zustand'
import type { Context } from '#sdk'
import { Button, type Closable, type ComposerProps, Dialog, Notice, Stack, useAsyncAction } from '#sdk/ui'
import { type Comment, inOrder } from './comment.ts'
import css from './comments.module.css'
import { t } from './messages.ts'
import { NoteView } from './note-view.tsx'
import { Unsent } from './unsent.ts'

export const name = 'comments'
export const inject = ['slots', 'actions', 'workbench', 'kernel']

export function apply(ctx: Context): void {
  const { slots, actions, workbench } = ctx
  const unsent = new Unsent(ctx)
  ctx.effect(() => unsent.followFolder())
  const send = (): Promise<void> => unsent.send(workbench.state.getState().sessionId)

  function SendButton(): ReactNode {
    const count = useStore(unsent.comments, ({ length }) => length)
    return (
      count > 0 && (
        <Button size="sm" variant="primary" icon={SendHorizontal} onClick={() => void send().catch(workbench.report)}>
          {t('send', { count })}
        </Button>
      )
    )
  }

  function Chip(composer: ComposerProps): ReactNode {
    const count = useStore(unsent.comments, ({ length }) => length)
    const [isOpen, setOpen] = useState(false)
    return (
      <>
        {count > 0 && (
          <Button size="sm" icon={MessageSquareText} onClick={() => setOpen(true)}>
            {t('count', { count })}
          </Button>
        )}
        {isOpen && <AllComments unsent={unsent} {...composer} onClose={() => setOpen(false)} />}
      </>
    )
  }

  slots.add('diffNotes', {
    id: name,
    notes: unsent.comments,
    view: (props): ReactNode => <NoteView unsent={unsent} {...props} />,
    heading: SendButton,
  })
  slots.add('composerChip', { id: name, order: 20, view: Chip })
  actions.register({ id: 'comments.send', label: () => t('sendAll'), run: send })
}

function AllComments({
  unsent,
  sessionId,
  options,
  onClose,
}: ComposerProps & Closable & { unsent: Unsent }): ReactNode {
  const comments = useStore(unsent.comments)
  const [edited, setEdited] = useState<Comment>()
  const send = useAsyncAction(() => unsent.send(sessionId, options).then(onClose))
  const footer = (
    <Button variant="primary" pending={send.pending} disabled={comments.length === 0} onClick={() => void send.run()}>
      {t('send', { count: comments.length })}
    </Button>
  )
  return (
    <Dialog title={t('title')} description={t('lead')} footer={footer} onClose={onClose}>
      <Stack gap={3}>
        {inOrder([...comments.filter(({ id }) => id !== edited?.id), ...(edited ? [edited] : [])]).map((comment) => (
          <div key={comment.id}>
            <div className={css.place}>{comment.path}</div>
            <NoteView
              unsent={unsent}
              note={comment}
              isEdited={comment === edited}
              onEdit={(isOn) => setEdited(isOn ? comment : undefined)}
            />
          </div>
        ))}
        {send.error && <Notice tone="error">{send.error}</Notice>}
      </Stack>
    </Dialog>
  )
}
