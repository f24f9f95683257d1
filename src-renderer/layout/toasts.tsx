import type { ReactNode } from 'react'
import { useStore } from 'zustand'
import { Notice } from '#sdk/ui'
import type { Shell } from '../services/workbench.ts'
import css from './layout.module.css'

export function Toasts({ shell }: { shell: Shell }): ReactNode {
  const toasts = useStore(shell.state, (state) => state.toasts)
  return (
    <div className={css.toasts} aria-live="polite">
      {toasts.map(({ id, message, tone }) => (
        <Notice key={id} tone={tone} onDismiss={() => shell.dismiss(id)}>
          {message}
        </Notice>
      ))}
    </div>
  )
}
