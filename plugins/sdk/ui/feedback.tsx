import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert, X } from 'lucide-react'
import type { ReactNode } from 'react'
import type { FeedState } from './hooks.ts'
import { drawButton, IconButton, type PlacedButton, Spinner } from './button.tsx'
import { classes } from './classes.ts'
import css from './feedback.module.css'
import { t } from './kit-messages.ts'
import { translate } from '../shared/labels.ts'

export type Tone = 'info' | 'success' | 'warning' | 'error'

const ICONS: Record<Tone, LucideIcon> = { info: Info, success: CircleCheck, warning: TriangleAlert, error: CircleAlert }

interface NoticeProps {
  tone?: Tone
  title?: string
  /** Small controls of its own, before the button. */
  action?: ReactNode
  /** The way on, at the end. */
  button?: PlacedButton | false
  /** Gives it a cross. */
  onDismiss?(this: void): void
  /** Edge to edge, for the `banner` slot. */
  banner?: boolean
  /** Plain text is put in the user's language, so an error of the kernel can be given as it is. */
  children?: ReactNode
}

export function Notice({ tone = 'info', title, action, button, onDismiss, banner, children }: NoticeProps): ReactNode {
  const Icon = ICONS[tone]
  return (
    <div
      className={classes(css.notice, banner && css.banner)}
      data-tone={tone}
      role={tone === 'error' ? 'alert' : 'status'}
    >
      <Icon />
      <div className={css.message}>
        {title && <div className={css.title}>{title}</div>}
        {translate(children)}
      </div>
      {(action || button || onDismiss) && (
        <div className={css.action}>
          {action}
          {button && drawButton(button)}
          {onDismiss && <IconButton size="sm" icon={X} label={t('dismiss')} onClick={onDismiss} />}
        </div>
      )}
    </div>
  )
}

/** What stands for a value until it has come: a spinner, or why it will not come. */
export function LoadState({ value, error }: FeedState<unknown>): ReactNode {
  return error ? <Notice tone="error">{error.message}</Notice> : value === undefined && <Spinner />
}

export function Badge({ tone = 'neutral', children }: { tone?: Tone | 'neutral'; children: ReactNode }): ReactNode {
  return (
    <span className={css.badge} data-tone={tone}>
      {children}
    </span>
  )
}

interface EmptyStateProps {
  icon?: LucideIcon
  title: string
  /** What to do next. */
  description?: ReactNode
  action?: ReactNode
}

export function EmptyState({ icon: Icon, title, description, action }: EmptyStateProps): ReactNode {
  return (
    <div className={css.empty}>
      {Icon && <Icon className={css.emptyIcon} />}
      <div className={css.emptyTitle}>{title}</div>
      {description && <div className={css.emptyDescription}>{translate(description)}</div>}
      {action && <div className={css.emptyAction}>{action}</div>}
    </div>
  )
}
