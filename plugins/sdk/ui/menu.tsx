import { Check, type LucideIcon } from 'lucide-react'
import { DropdownMenu } from 'radix-ui'
import { type MouseEvent, type ReactElement, type ReactNode, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import { classes } from './classes.ts'
import { t } from './kit-messages.ts'
import css from './menu.module.css'

export interface MenuItem {
  label: string
  description?: string
  icon?: LucideIcon
  /** True or false makes the item one of a set of choices. */
  checked?: boolean
  danger?: boolean
  disabled?: boolean
  /** Runs once the menu has closed and given the focus back, so it may move the focus on. */
  onSelect(): void
}

export interface MenuGroup {
  label?: string
  items: MenuItem[]
}

interface MenuProps {
  /** A `Button`, `IconButton` or `PickerButton`. */
  trigger: ReactElement
  /** Empty groups are left out. */
  groups: MenuGroup[]
  side?: 'top' | 'bottom'
  align?: 'start' | 'end'
  /** With this, it is open from the start. */
  onClosed?(this: void): void
}

/** Gives its children a menu at the pointer. `groups` is asked as it opens. */
export function ContextMenu({
  groups,
  children,
}: {
  groups(this: void, event: MouseEvent): MenuGroup[]
  children: ReactNode
}): ReactNode {
  const [shown, setShown] = useState<{ left: number; top: number; groups: MenuGroup[]; opener: Element | null }>()

  function open(event: MouseEvent): void {
    if (event.defaultPrevented) return
    event.preventDefault()
    setShown({ left: event.clientX, top: event.clientY, groups: groups(event), opener: document.activeElement })
  }

  function closed(): void {
    setShown(undefined)
    if (shown?.opener instanceof HTMLElement) shown.opener.focus()
  }

  const anchor = shown && (
    <span aria-label={t('actions')} style={{ position: 'fixed', left: shown.left, top: shown.top }} />
  )
  return (
    <>
      <div style={{ display: 'contents' }} onContextMenu={open}>
        {children}
      </div>
      {anchor &&
        createPortal(
          <Menu key={`${shown.left},${shown.top}`} trigger={anchor} groups={shown.groups} onClosed={closed} />,
          document.body,
        )}
    </>
  )
}

export function Menu({ trigger, groups, side = 'bottom', align = 'start', onClosed }: MenuProps): ReactNode {
  const selected = useRef<MenuItem>(undefined)

  function runSelected(): void {
    const item = selected.current
    selected.current = undefined
    onClosed?.()
    queueMicrotask(() => item?.onSelect())
  }

  return (
    <DropdownMenu.Root modal={false} defaultOpen={Boolean(onClosed)}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className={css.popup}
          side={side}
          align={align}
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={runSelected}
          loop
        >
          {groups
            .filter(({ items }) => items.length > 0)
            .map(({ label, items }, groupIndex) => (
              <DropdownMenu.Group key={groupIndex} className={css.group} aria-label={label}>
                {label && <DropdownMenu.Label className={css.heading}>{label}</DropdownMenu.Label>}
                {items.map((item, index) => (
                  <Item key={index} item={item} onSelect={() => (selected.current = item)} />
                ))}
              </DropdownMenu.Group>
            ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  )
}

function Item({ item, onSelect }: { item: MenuItem; onSelect(this: void): void }): ReactNode {
  const { label, description, icon: Icon, checked, danger, disabled } = item
  const choice = checked === undefined ? {} : { role: 'menuitemradio', 'aria-checked': checked }
  return (
    <DropdownMenu.Item
      className={classes(css.item, danger && css.danger)}
      textValue={label}
      disabled={disabled}
      onSelect={onSelect}
      {...choice}
    >
      {Icon && <Icon />}
      <span className={css.text}>
        {label}
        {description && <span className={css.description}>{description}</span>}
      </span>
      {checked !== undefined && <Check className={checked ? css.checked : css.unchecked} />}
    </DropdownMenu.Item>
  )
}
