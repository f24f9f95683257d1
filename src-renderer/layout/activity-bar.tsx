import type { ReactNode } from 'react'
import { ErrorBoundary, IconButton, type SlotEntry, useSlot, useWorkbench } from '#sdk/ui'
import { t } from '../messages.ts'
import type { Shell } from '../services/workbench.ts'
import css from './layout.module.css'

export function ActivityBar({ shell }: { shell: Shell }): ReactNode {
  const entries = useSlot('activityBar')
  return (
    <nav data-area="activities" className={css.activityBar} aria-label={t('activities')}>
      {['top', 'bottom'].map((end) => (
        <div key={end} className={css.activities}>
          {entries
            .filter(({ placement = 'top' }) => placement === end)
            .map((entry) => (
              <ErrorBoundary key={entry.id} name={entry.id}>
                <Activity shell={shell} entry={entry} />
              </ErrorBoundary>
            ))}
        </div>
      ))}
    </nav>
  )
}

function Activity({ shell, entry }: { shell: Shell; entry: SlotEntry<'activityBar'> }): ReactNode {
  const hasFolder = useWorkbench(({ cwd }) => cwd !== undefined)
  const shown = useWorkbench(({ sidebar }) => sidebar === entry.id)
  const behaviour = entry.run
    ? { onClick: () => entry.run?.() }
    : { onClick: () => shell.toggle('sidebar', entry.id), disabled: !hasFolder, 'aria-pressed': hasFolder && shown }
  return (
    <IconButton className={css.activity} icon={entry.icon} label={entry.label()} tooltipSide="right" {...behaviour} />
  )
}
