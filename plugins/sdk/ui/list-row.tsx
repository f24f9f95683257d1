import type { ReactNode } from 'react'
import type { GitChange } from '../features/git.ts'
import css from './list-row.module.css'
import { defineMessages } from '../shared/labels.ts'

const t = defineMessages({
  added: 'Added',
  modified: 'Modified',
  deleted: 'Deleted',
  renamed: 'Renamed',
  untracked: 'Untracked',
  conflicted: 'In conflict',
})

export function splitPath(path: string): { folder: string; name: string } {
  const cut = Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\'))
  return { folder: path.slice(0, Math.max(cut, 0)), name: path.slice(cut + 1) }
}

export function ChangeMark({ change }: { change: GitChange }): ReactNode {
  return (
    <span role="img" className={css.mark} data-change={change} aria-label={t(change)} title={t(change)}>
      {change[0]!.toUpperCase()}
    </span>
  )
}

/** A file in a sidebar's list. Its children are small buttons and marks. */
export function FileRow({
  path,
  onOpen,
  children,
}: {
  path: string
  onOpen(this: void): void
  children?: ReactNode
}): ReactNode {
  const { folder, name } = splitPath(path)
  return (
    <div className={css.row}>
      <button type="button" className={css.file} title={path} onClick={onOpen}>
        {name} <span className={css.folder}>{folder}</span>
      </button>
      {children}
    </div>
  )
}

/** The heading of a group in a sidebar's list. */
export function ListHeading({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className={css.row}>
      <h3 className={css.heading}>{title}</h3>
      {children}
    </div>
  )
}

/** A sidebar's controls, above a list that takes the remaining height. */
export function SidebarBody({ controls, children }: { controls?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className={css.body}>
      {controls && <div className={css.controls}>{controls}</div>}
      <div className={css.list}>{children}</div>
    </div>
  )
}
