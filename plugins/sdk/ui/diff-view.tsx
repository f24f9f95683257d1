import { type ReactNode, useMemo, useState } from 'react'
import { translateNotes } from '../shared/diff-notes.ts'
import { Button } from './button.tsx'
import css from './code.module.css'
import { type DiffLine, diffLines } from './diff-lines.ts'
import { t } from './kit-messages.ts'
import { ScrollBox } from './scroll-box.tsx'

const LINES_AT_ONCE = 400
const SIGNS = { added: '+', removed: '−', context: '' }

/** A unified diff. A long one is drawn a part at a time. */
export function DiffView({ patch, maxHeight = 360 }: { patch: string; maxHeight?: number | string }): ReactNode {
  const lines = useMemo(() => diffLines(translateNotes(patch)), [patch])
  const [shown, setShown] = useState(LINES_AT_ONCE)
  return (
    <ScrollBox className={css.box} style={{ maxHeight }} label={t('changes')}>
      {lines.length === 0 && <div className={css.note}>{t('noChanges')}</div>}
      {lines.slice(0, shown).map((line, index) => (
        <Line key={index} line={line} />
      ))}
      {lines.length > shown && (
        <Button className={css.more} variant="ghost" size="sm" onClick={() => setShown(shown + LINES_AT_ONCE)}>
          {t('moreLines', { count: Math.min(LINES_AT_ONCE, lines.length - shown) })}
        </Button>
      )}
    </ScrollBox>
  )
}

function Line({ line }: { line: DiffLine }): ReactNode {
  switch (line.kind) {
    case 'hunk':
    case 'note':
      return <div className={css[line.kind]}>{line.text}</div>
    default:
      return (
        <div className={css.line} data-kind={line.kind}>
          <span className={css.gutter}>{line.before}</span>
          <span className={css.gutter}>{line.after}</span>
          <span className={css.sign}>{SIGNS[line.kind]}</span>
          <span className={css.source}>{line.text}</span>
        </div>
      )
  }
}
