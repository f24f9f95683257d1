import { Check, ChevronDown } from 'lucide-react'
import {
  Checkbox as CheckboxPrimitive,
  RadioGroup as Radio,
  Select as SelectPrimitive,
  Switch as SwitchPrimitive,
} from 'radix-ui'
import { type KeyboardEvent, type ReactNode, use, useId } from 'react'
import css from './choices.module.css'
import { FieldContext } from './fields.tsx'
import menu from './menu.module.css'

export interface Option<Value extends string> {
  /** Not empty. */
  value: Value
  label: string
  description?: string
  disabled?: boolean
}

interface ChoiceProps<Value extends string> {
  value: Value | undefined
  options: readonly Option<Value>[]
  onChange(this: void, value: Value): void
  /** The accessible name. A `Select` inside a `Field` needs none. */
  label?: string
}

export function Select<Value extends string>(props: ChoiceProps<Value> & { placeholder?: string }): ReactNode {
  const { value, options, onChange, label, placeholder } = props
  return (
    <SelectPrimitive.Root value={value ?? ''} onValueChange={onChange}>
      <SelectPrimitive.Trigger className={css.select} aria-label={label} {...use(FieldContext)}>
        <SelectPrimitive.Value placeholder={placeholder} />
        <ChevronDown />
      </SelectPrimitive.Trigger>
      <SelectPrimitive.Portal>
        <SelectPrimitive.Content className={menu.popup} position="popper" sideOffset={4} collisionPadding={8}>
          <SelectPrimitive.Viewport>
            {options.map((option) => (
              <SelectPrimitive.Item
                key={option.value}
                className={menu.item}
                value={option.value}
                disabled={option.disabled}
              >
                <span className={menu.text}>
                  <SelectPrimitive.ItemText>{option.label}</SelectPrimitive.ItemText>
                  {option.description && <span className={menu.description}>{option.description}</span>}
                </span>
                <SelectPrimitive.ItemIndicator asChild>
                  <Check />
                </SelectPrimitive.ItemIndicator>
              </SelectPrimitive.Item>
            ))}
          </SelectPrimitive.Viewport>
        </SelectPrimitive.Content>
      </SelectPrimitive.Portal>
    </SelectPrimitive.Root>
  )
}

/** As a native radio button does. */
function submitOnEnter({ key, currentTarget }: KeyboardEvent): void {
  if (key !== 'Enter') return
  const controls = [...(currentTarget.closest('form')?.elements ?? [])]
  controls.find((each): each is HTMLButtonElement => each.matches('button[type=submit]'))?.click()
}

export function RadioGroup<Value extends string>({ value, options, onChange, label }: ChoiceProps<Value>): ReactNode {
  const id = useId()
  return (
    <Radio.Root
      className={css.radios}
      onKeyDown={submitOnEnter}
      value={value ?? ''}
      onValueChange={(next) => onChange(next as Value)}
      aria-label={label}
    >
      {options.map((option, index) => (
        <Labelled key={option.value} id={`${id}-${index}`} label={option.label} description={option.description}>
          <Radio.Item id={`${id}-${index}`} className={css.radio} value={option.value} disabled={option.disabled} />
        </Labelled>
      ))}
    </Radio.Root>
  )
}

/** A few short options side by side. A description becomes the option's title. */
export function SegmentedControl<Value extends string>(props: ChoiceProps<Value> & { size?: 'sm' | 'md' }): ReactNode {
  const { value, options, onChange, label, size = 'md' } = props
  return (
    <Radio.Root
      className={css.segments}
      data-size={size}
      value={value ?? ''}
      onValueChange={(next) => onChange(next as Value)}
      aria-label={label}
    >
      {options.map((option) => (
        <Radio.Item
          key={option.value}
          className={css.segment}
          value={option.value}
          disabled={option.disabled}
          title={option.description}
        >
          {option.label}
        </Radio.Item>
      ))}
    </Radio.Root>
  )
}

interface ToggleProps {
  label: string
  description?: string
  checked: boolean
  onChange(this: void, checked: boolean): void
  disabled?: boolean
}

export function Checkbox({ label, description, checked, onChange, disabled }: ToggleProps): ReactNode {
  const id = useId()
  return (
    <Labelled id={id} label={label} description={description}>
      <CheckboxPrimitive.Root
        id={id}
        className={css.checkbox}
        checked={checked}
        onCheckedChange={(next) => onChange(next === true)}
        disabled={disabled}
      >
        <CheckboxPrimitive.Indicator asChild>
          <Check />
        </CheckboxPrimitive.Indicator>
      </CheckboxPrimitive.Root>
    </Labelled>
  )
}

/** For the control of a `Row`, which shows the words: here `label` is only the accessible name. */
export function Switch({ label, checked, onChange }: Omit<ToggleProps, 'description' | 'disabled'>): ReactNode {
  return (
    <SwitchPrimitive.Root className={css.switch} aria-label={label} checked={checked} onCheckedChange={onChange}>
      <SwitchPrimitive.Thumb className={css.thumb} />
    </SwitchPrimitive.Root>
  )
}

function Labelled({
  id,
  label,
  description,
  children,
}: {
  id: string
  label: string
  description?: string
  children: ReactNode
}): ReactNode {
  return (
    <div className={css.labelled}>
      {children}
      <label htmlFor={id} className={menu.text}>
        {label}
        {description && <span className={menu.description}>{description}</span>}
      </label>
    </div>
  )
}
