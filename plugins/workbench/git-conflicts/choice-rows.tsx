import type { editor } from 'monaco-editor/editor.js'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import { Button, Tooltip } from '#sdk/ui'
import css from './conflicts.module.css'
import { take } from './editing.ts'
import type { Conflict } from './markers.ts'
import { t } from './messages.ts'

export const CHOICES = ['ours', 'theirs', 'both'] as const

const ROW_HEIGHT = 30
/** Around the conflict at the cursor, so that a file with thousands stays quick. */
const REACH = 50

interface ChoiceRowsProps {
  view: editor.ICodeEditor
  conflicts: Conflict[]
  current: number
}

/** Buttons above each conflict. They float over empty zones, whose own content the keyboard could not reach. */
export function ChoiceRows({ view, conflicts, current }: ChoiceRowsProps): ReactNode {
  const [layer] = useState(() => Object.assign(document.createElement('div'), { className: css.layer }))
  useEffect(() => {
    const widget = { getId: () => 'conflicts', getDomNode: () => layer, getPosition: () => null }
    view.addOverlayWidget(widget)
    return () => view.removeOverlayWidget(widget)
  }, [view, layer])

  const first = Math.max(current - REACH, 0)
  const rows = conflicts.slice(first, first + 2 * REACH).map(({ start }, index) => {
    const number = first + index + 1
    return (
      <ChoiceRow key={number} view={view} line={start} label={t('position', { number, count: conflicts.length })} />
    )
  })
  return createPortal(rows, layer)
}

function ChoiceRow({ view, line, label }: { view: editor.ICodeEditor; line: number; label: string }): ReactNode {
  const row = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const { style } = row.current!
    const place = (top: number): unknown =>
      Object.assign(style, { top: `${top}px`, left: `${view.getLayoutInfo().contentLeft}px` })
    const zone = {
      afterLineNumber: line - 1,
      heightInPx: ROW_HEIGHT,
      domNode: document.createElement('div'),
      onDomNodeTop: place,
    }
    let id = ''
    view.changeViewZones((zones) => void (id = zones.addZone(zone)))
    return () => view.changeViewZones((zones) => zones.removeZone(id))
  }, [view, line, label])

  const modifier = /Mac/.test(navigator.platform) ? '⌘' : 'Ctrl+'
  return (
    <div ref={row} role="group" aria-label={label} className={css.choices} style={{ height: ROW_HEIGHT }}>
      {CHOICES.map((choice, index) => (
        <Tooltip key={choice} text={`${modifier}${index + 1}`}>
          <Button size="sm" onClick={() => take(view, choice, line)}>
            {t(choice)}
          </Button>
        </Tooltip>
      ))}
    </div>
  )
}
