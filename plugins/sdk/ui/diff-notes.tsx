// What the two diff views share in order to show notes at their lines.
import { Plus } from 'lucide-react'
import { type FocusEvent, type ReactNode, useState, useSyncExternalStore } from 'react'
import { defineMessages } from '../shared/labels.ts'
import { lineOfQuote, MAX_QUOTED_CHARS } from '../shared/quoted-lines.ts'
import type { DiffNote } from '../window/slots.ts'
import { ErrorBoundary } from './boundary.tsx'
import css from './code.module.css'
import { useSlot } from './hooks.ts'

const t = defineMessages({ comment: 'Comment on line {{line}}' })

const NONE: readonly DiffNote[] = []
const never = () => (): void => {}

/** The lines that a diff shows of each text. A line's index is its number less one. */
export type DiffSides = Record<DiffNote['side'], (string | undefined)[]>

export interface PlacedNote {
  id: string
  side: DiffNote['side']
  /** The last of its lines, where they are now. */
  line: number
  isEdited: boolean
  content: ReactNode
}

export interface DiffNotes {
  placed: PlacedNote[]
  /** Absent where no plugin takes notes. */
  add?(this: void, side: DiffNote['side'], line: number, endLine: number): void
}

/** `onLeave` gives the focus a place once a note is written. */
export function useDiffNotes(path: string | undefined, sides: DiffSides, onLeave: () => void): DiffNotes {
  const [taker] = useSlot('diffNotes')
  const all = useSyncExternalStore(taker?.notes.subscribe ?? never, () => taker?.notes.getState() ?? NONE)
  const [edited, setEdited] = useState<DiffNote>()
  if (!taker || path === undefined) return { placed: [] }

  const View = taker.view
  const others = all.filter((note) => note.path === path && note.id !== edited?.id)
  const placed = [...others, ...(edited?.path === path ? [edited] : [])].flatMap((note) => {
    const { id, side } = note
    const isEdited = note === edited
    const line = lineOfQuote(note, sides[side]) ?? (isEdited ? note.line : undefined)
    if (!line) return []
    const endLine = line + note.endLine - note.line
    function onEdit(isOn: boolean): void {
      setEdited(isOn ? note : undefined)
      if (!isOn) onLeave()
    }
    // A note is done once the focus moves on, though not to another window.
    function onBlur({ currentTarget, relatedTarget }: FocusEvent): void {
      if (isEdited && relatedTarget && !currentTarget.contains(relatedTarget)) setEdited(undefined)
    }
    const content = (
      <div onBlur={onBlur}>
        <ErrorBoundary name={taker.id}>
          <View note={{ ...note, line, endLine }} isEdited={isEdited} onEdit={onEdit} />
        </ErrorBoundary>
      </div>
    )
    return [{ id, side, line: endLine, isEdited, content }]
  })

  function add(side: DiffNote['side'], line: number, endLine: number): void {
    const code = sides[side]
      .slice(line - 1, endLine)
      .join('\n')
      .slice(0, MAX_QUOTED_CHARS)
    setEdited({ id: Math.random().toString(36).slice(2), path: path!, side, line, endLine, code })
  }
  return { placed, add }
}

/** Beside the line under the mouse. Tab passes over it, and the arrow keys reach it. */
export function PlusButton({ line, onClick }: { line: number; onClick(this: void): void }): ReactNode {
  return (
    <button type="button" className={css.plus} tabIndex={-1} aria-label={t('comment', { line })} onClick={onClick}>
      <Plus />
    </button>
  )
}
