import { Check, type LucideIcon } from 'lucide-react'
import { DropdownMenu } from 'radix-ui'
import { type ReactElement, type ReactNode, useRef } from 'react'
import { classes } from './classes.ts'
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

export interface MenuProps {
  /** A `Button`, `IconButton` or `PickerButton`. */
  trigger: ReactElement
  /** Empty groups are left out. */
  groups: MenuGroup[]
  side?: 'top' | 'bottom'
  align?: 'start' | 'end'
}

export function Menu({ trigger, groups, side = 'bottom', align = 'start' }: MenuProps): ReactNode {
  const selected = useRef<MenuItem>(undefined)

  function runSelected(): void {
    const item = selected.current
    selected.current = undefined
    queueMicrotask(() => item?.onSelect())
  }

  return (
    <DropdownMenu.Root modal={false}>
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
