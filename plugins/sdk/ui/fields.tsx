import { type ComponentProps, createContext, type ReactNode, use, useId } from 'react'
import { classes } from './classes.ts'
import css from './fields.module.css'
import { translate } from '../shared/labels.ts'

/** The props of a control whose value its parent holds. */
export interface Controlled<Value> {
  value: Value
  onChange(this: void, value: Value): void
}

interface ControlAttributes {
  id?: string
  'aria-describedby'?: string
  'aria-invalid'?: boolean
}

/** What ties a control to the `Field` around it. */
export const FieldContext = createContext<ControlAttributes>({})

interface FieldProps {
  label: string
  hint?: ReactNode
  error?: string
  /** One `TextInput`, `TextArea` or `Select`, at any depth. */
  children: ReactNode
}

export function Field({ label, hint, error, children }: FieldProps): ReactNode {
  const id = useId()
  const noteId = error || hint ? `${id}-note` : undefined
  return (
    <div className={css.field}>
      <label className={css.label} htmlFor={id}>
        {label}
      </label>
      <FieldContext value={{ id, 'aria-describedby': noteId, 'aria-invalid': Boolean(error) }}>{children}</FieldContext>
      {noteId && (
        <div id={noteId} className={error ? css.error : css.hint} role={error ? 'alert' : undefined}>
          {translate(error) || hint}
        </div>
      )}
    </div>
  )
}

/** Fields side by side, as many as fit. */
export function FieldRow({ children }: { children: ReactNode }): ReactNode {
  return <div className={css.fieldRow}>{children}</div>
}

export function TextInput({ mono, className, ...rest }: ComponentProps<'input'> & { mono?: boolean }): ReactNode {
  return (
    <input
      className={classes(css.input, mono && css.mono, className)}
      autoComplete="off"
      spellCheck={false}
      {...use(FieldContext)}
      {...rest}
    />
  )
}

export function TextArea({ mono, className, ...rest }: ComponentProps<'textarea'> & { mono?: boolean }): ReactNode {
  return (
    <textarea
      className={classes(css.input, css.area, mono && css.mono, className)}
      rows={3}
      spellCheck={false}
      {...use(FieldContext)}
      {...rest}
    />
  )
}

type InputProps = ComponentProps<typeof TextInput>

interface TextFieldProps
  extends
    Omit<FieldProps, 'children'>,
    Controlled<string>,
    Pick<InputProps, 'mono' | 'type' | 'inputMode' | 'autoComplete' | 'placeholder' | 'maxLength' | 'disabled'> {
  /** Makes it a text of several lines. */
  rows?: number
}

/** A `Field` whose only control is its text. */
export function TextField({ label, hint, error, onChange, ...rest }: TextFieldProps): ReactNode {
  const Control = rest.rows ? TextArea : TextInput
  return (
    <Field label={label} hint={hint} error={error}>
      <Control {...rest} onChange={({ target }) => onChange(target.value)} />
    </Field>
  )
}

type TextBoxProps = Omit<InputProps, 'value' | 'onChange'> & Controlled<string> & { label: string }

/** A line of text with no label in sight: `label` is its accessible name and, unless it has another, its placeholder. */
export function TextBox({ label, onChange, ...rest }: TextBoxProps): ReactNode {
  return (
    <TextInput aria-label={label} placeholder={label} onChange={({ target }) => onChange(target.value)} {...rest} />
  )
}

/** A form that never navigates. */
export function Form({
  onSubmit,
  className,
  ...rest
}: Omit<ComponentProps<'form'>, 'onSubmit'> & { onSubmit(): unknown }): ReactNode {
  return (
    <form
      noValidate
      className={classes(css.form, className)}
      onSubmit={(event) => {
        event.preventDefault()
        event.stopPropagation()
        onSubmit()
      }}
      {...rest}
    />
  )
}
