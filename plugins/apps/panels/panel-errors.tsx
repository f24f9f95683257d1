import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { defineMessages, IconButton, Notice, translate, useWindow } from '#sdk/ui'
import css from './panels.module.css'

const t = defineMessages({
  errors_one: '“{{title}}” has an error',
  errors_other: '“{{title}}” has {{count}} errors',
})

interface Props {
  title: string
  errors: string[]
  /** Only a mark, for the status bar. */
  small: boolean
  onDismiss(this: void): void
}

export function PanelErrors({ title, errors, small, onDismiss }: Props): ReactNode {
  const { workbench } = useWindow()
  if (errors.length === 0) return null
  const heading = t('errors', { title, count: errors.length })
  if (small) {
    const tell = (): void => workbench.notify([heading, ...errors.map(translate)].join('\n'), 'error')
    return <IconButton size="sm" icon={TriangleAlert} label={heading} onClick={tell} />
  }
  return (
    <Notice banner tone="warning" title={heading} onDismiss={onDismiss}>
      {errors.map((error) => (
        <div key={error} className={css.error}>
          {translate(error)}
        </div>
      ))}
    </Notice>
  )
}
