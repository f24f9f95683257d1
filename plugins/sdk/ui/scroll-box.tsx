import type { ComponentProps, ReactNode } from 'react'

/** A box that scrolls. It takes the focus, so that the keyboard can scroll it too. */
export function ScrollBox({ label, ...rest }: ComponentProps<'div'> & { label?: string }): ReactNode {
  // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex, jsx-a11y/prefer-tag-over-role
  return <div role="group" aria-label={label} tabIndex={0} {...rest} />
}
