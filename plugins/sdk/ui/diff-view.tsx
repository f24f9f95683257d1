import { Fragment, type ReactNode, useMemo, useRef, useState } from 'react'
import { translateNotes } from '../shared/diff-notes.ts'
import { moveByArrows } from './arrow-keys.ts'
import { Button } from './button.tsx'
import { classes } from './classes.ts'
import css from './code.module.css'
import { type DiffLine, diffLines } from './diff-lines.ts'
import { type DiffSides, PlusButton, useDiffNotes } from './diff-notes.tsx'
import { t } from './kit-messages.ts'
import { ScrollBox } from './scroll-box.tsx'

const LINES_AT_ONCE = 400
const SIGNS = { added: '+', removed: '−', context: '' }

interface DiffViewProps {
  patch: string
  /** The file that it changes. With it, the user can comment on lines. */
  path?: string
  maxHeight?: number | string
  className?: string
  /** Scrolls past the unchanged lines at its top, where they would leave the first change out of sight. */
  startsAtChange?: boolean
}

type CodeLine = Exclude<DiffLine, { kind: 'hunk' | 'note' }>

const isCode = (line: DiffLine): line is CodeLine => line.kind !== 'hunk' && line.kind !== 'note'

function sidesOf(lines: DiffLine[]): DiffSides {
  const sides: DiffSides = { before: [], after: [] }
  for (const { before, after, text } of lines.filter(isCode)) {
    if (before) sides.before[before - 1] = text
    if (after) sides.after[after - 1] = text
  }
  return sides
}

/** The room for it may shrink, so this holds until the user scrolls. */
function keepFirstChangeInSight(box: HTMLElement | null): (() => void) | undefined {
  if (!box) return undefined
  const resizing = new ResizeObserver(() => showFirstChange(box))
  resizing.observe(box)
  for (const type of ['wheel', 'keydown', 'pointerdown'])
    box.addEventListener(type, () => resizing.disconnect(), { passive: true })
  return () => resizing.disconnect()
}

function showFirstChange(box: HTMLElement): void {
  const changed = box.querySelector('[data-kind=added], [data-kind=removed]')
  if (!changed) return
  // A replaced line needs its replacement in sight too.
  const last = box.querySelector('[data-kind=added]') ?? changed
  const { top, bottom } = box.getBoundingClientRect()
  const hidden = last.getBoundingClientRect().bottom + box.clientTop - bottom
  box.scrollTop += Math.min(hidden, changed.getBoundingClientRect().top - top - box.clientTop)
}

/** A unified diff. A long one is drawn a part at a time. */
export function DiffView({ patch, path, maxHeight = 360, className, startsAtChange }: DiffViewProps): ReactNode {
  const lines = useMemo(() => diffLines(translateNotes(patch)), [patch])
  const [shown, setShown] = useState(LINES_AT_ONCE)
  const sides = useMemo(() => sidesOf(lines), [lines])
  const opener = useRef<Element | null>(null)
  const { placed, add } = useDiffNotes(path, sides, () => (opener.current as HTMLElement | null)?.focus())

  function comment({ before, after }: CodeLine): void {
    opener.current = document.activeElement
    add!(after ? 'after' : 'before', after ?? before!, after ?? before!)
  }

  return (
    <ScrollBox
      ref={startsAtChange ? keepFirstChangeInSight : undefined}
      className={classes(css.box, className)}
      style={{ maxHeight }}
      label={t('changes')}
      onKeyDown={add && ((event) => moveByArrows(event, `.${css.box}, .${css.plus}`))}
    >
      {add && (
        <div className={css.keysHint}>
          <span>{t('commentKeys')}</span>
        </div>
      )}
      {lines.length === 0 && <div className={css.note}>{t('noChanges')}</div>}
      {lines.slice(0, shown).map((line, index) => (
        <Fragment key={index}>
          <Line line={line} onComment={add && comment} />
          {placed
            .filter((note) => isCode(line) && line[note.side] === note.line)
            .map(({ id, content }) => (
              <div key={id} className={css.comment}>
                {content}
              </div>
            ))}
        </Fragment>
      ))}
      {lines.length > shown && (
        <Button className={css.more} variant="ghost" size="sm" onClick={() => setShown(shown + LINES_AT_ONCE)}>
          {t('moreLines', { count: Math.min(LINES_AT_ONCE, lines.length - shown) })}
        </Button>
      )}
    </ScrollBox>
  )
}

function Line({ line, onComment }: { line: DiffLine; onComment?: (line: CodeLine) => void }): ReactNode {
  switch (line.kind) {
    case 'hunk':
    case 'note':
      return <div className={css[line.kind]}>{line.text}</div>
    default:
      return (
        <div className={css.line} data-kind={line.kind}>
          <span className={css.gutter}>{line.before}</span>
          <span className={css.gutter}>{line.after}</span>
          {onComment && <PlusButton line={line.after ?? line.before!} onClick={() => onComment(line)} />}
          <span className={css.sign}>{SIGNS[line.kind]}</span>
          <span className={css.source}>{line.text}</span>
        </div>
      )
  }
}
