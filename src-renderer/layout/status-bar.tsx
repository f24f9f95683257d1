import type { ReactNode } from 'react'
import { SlotViews, StatusItem, useSlot, useWorkbench } from '#sdk/ui'
import type { Shell } from '../services/workbench.ts'
import { Later } from './later.tsx'
import css from './layout.module.css'

export function StatusBar({ shell }: { shell: Shell }): ReactNode {
  const panels = useSlot('bottomPanel')
  const hasFolder = useWorkbench(({ cwd }) => cwd !== undefined)
  const shown = useWorkbench(({ bottomPanel }) => bottomPanel)
  return (
    <footer data-area="status" className={css.statusBar}>
      <Later>
        <div className={css.statusItems}>
          <SlotViews slot="statusBar" props={{}} filter={({ side }) => side === 'left'} />
        </div>
        <div className={css.statusItems}>
          <SlotViews slot="statusBar" props={{}} filter={({ side }) => side === 'right'} />
          {hasFolder &&
            panels.map(({ id, label }) => (
              <StatusItem key={id} aria-pressed={id === shown} onClick={() => shell.toggle('bottomPanel', id)}>
                {label()}
              </StatusItem>
            ))}
        </div>
      </Later>
    </footer>
  )
}
