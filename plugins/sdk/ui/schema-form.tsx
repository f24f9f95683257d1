import { RotateCcw } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Json, JsonObject } from '../messages.ts'
import { IconButton } from './button.tsx'
import { Select, Switch } from './choices.tsx'
import { Notice } from './feedback.tsx'
import { TextInput } from './fields.tsx'
import { useAsyncAction } from './hooks.ts'
import { Row } from './layout.tsx'
import { currentLanguage, defineMessages, translate } from '../shared/labels.ts'

const t = defineMessages({
  reset: 'Reset: {{label}}',
  notANumber: '“{{text}}” is not a number.',
  notJson: '“{{text}}” is not JSON.',
})

/** JSON Schema, with `zh` for a foreign plugin's title in Chinese. */
interface SchemaNode {
  type?: string
  title?: string
  zh?: string
  description?: string
  default?: Json
  enum?: string[]
  items?: SchemaNode
  properties?: Record<string, SchemaNode>
}

export function schemaTitleOf({ title, zh }: SchemaNode, fallback: string): string {
  return (currentLanguage() === 'zh' ? zh : undefined) ?? translate(title) ?? fallback
}

interface SchemaFormProps {
  schema: SchemaNode
  /** What the user has set. */
  values: JsonObject
  /** In place of the schema's own. */
  defaults?: JsonObject
  /** Shown under a field's title, before its key. */
  keyPrefix?: string
  /** No value means the default. What it throws is shown at the field. */
  onChange(this: void, field: string, value: Json | undefined): unknown
}

/** A `Row` for each field of an object's schema. Each is saved as it is changed. */
export function SchemaForm(form: SchemaFormProps): ReactNode {
  return Object.entries(form.schema.properties ?? {}).map(([field, node]) => (
    <SchemaField key={field} {...form} field={field} node={node} />
  ))
}

function SchemaField(props: SchemaFormProps & { field: string; node: SchemaNode }): ReactNode {
  const { field, node, values, defaults, keyPrefix, onChange } = props
  const label = schemaTitleOf(node, field)
  const save = useAsyncAction((read: () => Json | undefined) => onChange(field, read()))
  const hint = keyPrefix === undefined ? node.description : keyPrefix + field
  return (
    <Row label={label} description={save.error ? <Notice tone="error">{save.error}</Notice> : hint}>
      {field in values && (
        <IconButton
          size="sm"
          icon={RotateCcw}
          label={t('reset', { label })}
          onClick={() => void save.run(() => undefined)}
        />
      )}
      <Control
        label={label}
        node={node}
        value={values[field] ?? defaults?.[field] ?? node.default}
        onChange={(read) => void save.run(read)}
      />
    </Row>
  )
}

/** Whether it is typed as plain text. Anything else is typed as JSON. */
function isTyped(node: SchemaNode): boolean {
  return ['string', 'number', 'integer'].includes((node.type === 'array' ? node.items : node)?.type ?? '')
}

function parseJson(text: string): Json {
  try {
    return JSON.parse(text)
  } catch {
    throw new Error(t('notJson', { text }))
  }
}

/** An empty field means the default. */
function parse(text: string, node: SchemaNode): Json | undefined {
  const { type, items } = node
  if (text.trim() === '') return undefined
  if (!isTyped(node)) return parseJson(text)
  if (type === 'string') return text
  if (type === 'array')
    return text
      .split(/[,，]/)
      .map((item) => item.trim())
      .filter(Boolean)
      .map((item) => parse(item, items!)!)
  const number = Number(text.normalize('NFKC'))
  if (Number.isFinite(number)) return number
  throw new Error(t('notANumber', { text }))
}

interface ControlProps {
  label: string
  node: SchemaNode
  value: Json | undefined
  /** `read` throws if what was typed makes no value. */
  onChange(this: void, read: () => Json | undefined): void
}

function Control({ label, node, value, onChange }: ControlProps): ReactNode {
  if (node.type === 'boolean')
    return <Switch label={label} checked={value === true} onChange={(on) => onChange(() => on)} />
  if (node.enum?.every((each) => each && typeof each === 'string')) {
    const options = node.enum.map((each) => ({ value: each, label: each }))
    return (
      <Select label={label} value={value as string} options={options} onChange={(chosen) => onChange(() => chosen)} />
    )
  }
  const typed = isTyped(node)
  const text = typed ? [value ?? ''].flat().join(', ') : (JSON.stringify(value) ?? '')
  return (
    <TextInput
      key={text}
      aria-label={label}
      mono={!typed}
      placeholder={typed ? undefined : 'JSON'}
      size={node.type === 'number' || node.type === 'integer' ? 10 : 28}
      defaultValue={text}
      onBlur={({ target }) => target.value !== text && onChange(() => parse(target.value, node))}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
    />
  )
}
