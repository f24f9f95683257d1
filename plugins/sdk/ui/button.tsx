import { Check, ChevronDown, Copy, LoaderCircle, type LucideIcon } from 'lucide-react'
import { Tooltip as Primitive } from 'radix-ui'
import { type ComponentProps, type ReactElement, type ReactNode, useEffect, useState } from 'react'
import css from './button.module.css'
import { classes } from './classes.ts'
import { t } from './kit-messages.ts'

type Side = 'top' | 'right' | 'bottom' | 'left'

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'secondary' | 'ghost' | 'danger'
  size?: 'sm' | 'md'
  icon?: LucideIcon
  /** Shows a spinner and ignores presses, but keeps the focus. */
  pending?: boolean
}

export function Button(props: ButtonProps): ReactNode {
  const { variant = 'secondary', size = 'md', icon: Icon, pending, className, children, onClick, ...rest } = props
  return (
    <button
      type="button"
      className={classes(css.button, css[variant], css[size], className)}
      aria-disabled={pending || undefined}
      onClick={pending ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {pending ? <LoaderCircle className={css.spin} /> : Icon && <Icon />}
      {children}
    </button>
  )
}

/** A button in words, for a part of the kit that gives it a place. It is small unless it says otherwise. */
export type PlacedButton = Omit<ButtonProps, 'children'> & { label: string }

export function drawButton({ label, ...rest }: PlacedButton): ReactNode {
  return (
    <Button size="sm" {...rest}>
      {label}
    </Button>
  )
}

interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  icon: LucideIcon
  /** Its accessible name and its tooltip. */
  label: string
  tooltipSide?: Side
}

export function IconButton({ label, tooltipSide, className, ...rest }: IconButtonProps): ReactNode {
  return (
    <Tooltip text={label} side={tooltipSide}>
      <Button variant="ghost" aria-label={label} className={classes(css.square, className)} {...rest} />
    </Tooltip>
  )
}

/** The quiet trigger of a `Menu` that shows the present choice, as in the composer. */
export function PickerButton({ children, className, ...rest }: ButtonProps): ReactNode {
  return (
    <Button variant="ghost" size="sm" className={classes(css.picker, className)} {...rest}>
      <span className={css.choice}>{children}</span>
      <ChevronDown />
    </Button>
  )
}

const COPIED_MS = 1500

export function CopyButton({ text, label = t('copy') }: { text: string; label?: string }): ReactNode {
  const [copied, setCopied] = useState(false)
  useEffect(() => {
    if (!copied) return
    const timer = setTimeout(() => setCopied(false), COPIED_MS)
    return () => clearTimeout(timer)
  }, [copied])
  return (
    <IconButton
      size="sm"
      icon={copied ? Check : Copy}
      label={copied ? t('copied') : label}
      onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(true))}
    />
  )
}

export function Tooltip({ text, side, children }: { text: string; side?: Side; children: ReactElement }): ReactNode {
  return (
    <Primitive.Provider delayDuration={500} disableHoverableContent>
      <Primitive.Root>
        {/* Focus alone opens nothing: an open tooltip would take the Escape that is meant for its dialog. */}
        <Primitive.Trigger asChild onFocus={(event) => event.preventDefault()}>
          {children}
        </Primitive.Trigger>
        <Primitive.Portal>
          <Primitive.Content className={css.tooltip} side={side} sideOffset={6} collisionPadding={8}>
            {text}
          </Primitive.Content>
        </Primitive.Portal>
      </Primitive.Root>
    </Primitive.Provider>
  )
}

export function Spinner({ label = t('loading') }: { label?: string }): ReactNode {
  return (
    <output className={css.spinner} aria-label={label}>
      <LoaderCircle className={css.spin} />
    </output>
  )
}
