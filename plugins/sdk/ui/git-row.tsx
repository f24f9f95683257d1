import type { ReactNode } from 'react'
import css from './git-row.module.css'

interface GitRowProps {
  title: string
  /** The second line. */
  detail: ReactNode
  current?: boolean
  onOpen(this: void): void
  /** Small buttons and marks. */
  children?: ReactNode
}

/** A branch, a commit or a stash in a sidebar's list. */
export function GitRow({ title, detail, current, onOpen, children }: GitRowProps): ReactNode {
  return (
    <div className={css.row}>
      <button type="button" className={css.open} title={title} aria-current={current || undefined} onClick={onOpen}>
        <span className={css.title}>{title}</span> <span className={css.detail}>{detail}</span>
      </button>
      {children}
    </div>
  )
}
