import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { classes, useSlot } from '#sdk/ui'
import type { Folding } from './call-line.tsx'
import css from './rows.module.css'
import { type Run, summaryOf } from './runs.ts'

export function RunLine({ run, open = false, onOpenChange }: { run: Run } & Folding): ReactNode {
  const views = useSlot('toolView')
  return (
    <div className={css.row} data-row="run" data-nested={run.nested || undefined}>
      <button
        type="button"
        className={classes(css.call, css.run)}
        aria-expanded={open}
        onClick={() => onOpenChange(!open)}
      >
        <ChevronRight className={css.chevron} />
        <span className={css.tally}>{summaryOf(run.calls, views)}</span>
      </button>
    </div>
  )
}
