import { Pencil, Trash2 } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react'
import { useStore } from 'zustand'
import { Button, type DiffNoteProps, IconButton, TextArea } from '#sdk/ui'
import { placeOf } from './comment.ts'
import css from './comments.module.css'
import { t } from './messages.ts'
import type { Unsent } from './unsent.ts'

export function NoteView({ unsent, note, isEdited, onEdit }: DiffNoteProps & { unsent: Unsent }): ReactNode {
  const stored = useStore(unsent.comments, (all) => all.find(({ id }) => id === note.id))
  const { side, line, endLine } = note
  const put = (text: string): void => unsent.put({ ...note, text })
  return (
    <div className={css.note} role="group" aria-label={t('comment', { place: placeOf(note) })}>
      <div className={css.head}>
        <span>
          {t(endLine > line ? 'lines' : 'line', { line, endLine })} {side === 'before' && t('before')}
        </span>
        {isEdited ? (
          <Button size="sm" onClick={() => onEdit(false)}>
            {t('finish')}
          </Button>
        ) : (
          <IconButton size="sm" icon={Pencil} label={t('edit')} onClick={() => onEdit(true)} />
        )}
        <IconButton size="sm" icon={Trash2} label={t('remove')} onClick={() => (put(''), onEdit(false))} />
      </div>
      {/* It stands below a whole run of removed lines, which may be far from its own. */}
      {side === 'before' && <div className={css.quote}>{note.code.trim().split('\n')[0]}</div>}
      {isEdited ? (
        <Editor first={stored?.text ?? ''} onChange={put} onDone={() => onEdit(false)} />
      ) : (
        <div className={css.text}>{stored?.text}</div>
      )}
    </div>
  )
}

interface EditorProps {
  first: string
  onChange(this: void, text: string): void
  onDone(this: void): void
}

function Editor({ first, onChange, onDone }: EditorProps): ReactNode {
  const [text, setText] = useState(first)
  const field = useRef<HTMLTextAreaElement>(null)
  useEffect(() => field.current!.focus({ preventScroll: true }), [])

  function onKeyDown(event: KeyboardEvent): void {
    const ends = event.key === 'Escape' || (event.key === 'Enter' && !event.shiftKey)
    if (!ends || event.nativeEvent.isComposing) return
    event.preventDefault()
    event.stopPropagation()
    onDone()
  }

  return (
    <TextArea
      ref={field}
      rows={2}
      aria-label={t('placeholder')}
      placeholder={t('placeholder')}
      value={text}
      onChange={({ target }) => (setText(target.value), onChange(target.value))}
      onKeyDown={onKeyDown}
    />
  )
}
