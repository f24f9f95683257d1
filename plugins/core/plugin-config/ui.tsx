import { Puzzle, RotateCcw } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context, Json } from '#sdk'
import {
  currentLanguage,
  defineMessages,
  IconButton,
  Muted,
  Notice,
  Row,
  Section,
  Select,
  Switch,
  TextInput,
  useAsyncAction,
  useFeed,
  useWindow,
} from '#sdk/ui'
import type { PluginOptions } from './index.ts'

export const name = 'plugin-config'
export const inject = ['slots']

const t = defineMessages({
  en: {
    options: 'Plugin options',
    hint: 'Saved under “plugins” in settings.yaml. A change applies as soon as no turn is running.',
    reset: 'Reset: {{label}}',
    inFile: 'Edit this in settings.yaml',
    notANumber: '“{{text}}” is not a number.',
  },
  zh: {
    options: '插件选项',
    hint: '保存在 settings.yaml 的 “plugins” 下。没有任务在运行时，更改立即生效。',
    reset: '重置：{{label}}',
    inFile: '请在 settings.yaml 中编辑',
    notANumber: '“{{text}}”不是数字。',
  },
})

/** JSON Schema, with `zh` as the title in Chinese. */
interface Node {
  type?: string
  title?: string
  zh?: string
  enum?: string[]
  items?: Node
  properties?: Record<string, Node>
}

export function apply(ctx: Context): void {
  ctx.slots.add('settingsPage', {
    id: 'plugin-options',
    order: 90,
    icon: Puzzle,
    label: () => t('options'),
    view: Page,
  })
}

function titleOf({ title, zh }: Node, fallback: string): string {
  return (currentLanguage() === 'zh' ? zh : undefined) ?? title ?? fallback
}

function Page(): ReactNode {
  const { value = [], error } = useFeed('plugins.options', {})
  if (error) return <Notice tone="error">{error.message}</Notice>
  return (
    <>
      <Muted>{t('hint')}</Muted>
      {value.map((plugin) => (
        <Section key={plugin.id} title={titleOf(plugin.schema as Node, plugin.id)}>
          {Object.entries((plugin.schema as Node).properties ?? {}).map(([key, node]) => (
            <Option key={key} plugin={plugin} field={key} node={node} />
          ))}
        </Section>
      ))}
    </>
  )
}

function Option({
  plugin: { id, defaults, overrides },
  field,
  node,
}: {
  plugin: PluginOptions
  field: string
  node: Node
}): ReactNode {
  const { kernel } = useWindow()
  const label = titleOf(node, field)
  const save = useAsyncAction((read: () => Json | undefined) =>
    kernel.call('settings.set', { path: ['plugins', id, field], value: read() }),
  )
  return (
    <Row label={label} description={save.error ? <Notice tone="error">{save.error}</Notice> : `${id}.${field}`}>
      {field in overrides && (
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
        value={overrides[field] ?? defaults[field]}
        onChange={(read) => void save.run(read)}
      />
    </Row>
  )
}

/** An empty field means the default. */
function parse(text: string, { type }: Node): Json | undefined {
  if (text.trim() === '') return undefined
  if (type === 'string') return text
  if (type === 'array')
    return text
      .split(/[,，]/)
      .map((item) => item.trim())
      .filter(Boolean)
  const number = Number(text.normalize('NFKC'))
  if (Number.isFinite(number)) return number
  throw new Error(t('notANumber', { text }))
}

interface ControlProps {
  label: string
  node: Node
  value: Json | undefined
  /** `read` throws if what was typed makes no value. */
  onChange(this: void, read: () => Json | undefined): void
}

function Control({ label, node, value, onChange }: ControlProps): ReactNode {
  if (node.type === 'boolean')
    return <Switch label={label} checked={value === true} onChange={(on) => onChange(() => on)} />
  if (node.enum) {
    const options = node.enum.map((each) => ({ value: each, label: each }))
    return (
      <Select label={label} value={value as string} options={options} onChange={(chosen) => onChange(() => chosen)} />
    )
  }
  const typed = ['string', 'number', 'integer'].includes((node.type === 'array' ? node.items : node)?.type ?? '')
  if (!typed) return <Muted>{t('inFile')}</Muted>
  const text = [value ?? ''].flat().join(', ')
  return (
    <TextInput
      key={text}
      aria-label={label}
      size={node.type === 'number' || node.type === 'integer' ? 10 : 28}
      defaultValue={text}
      onBlur={({ target }) => target.value !== text && onChange(() => parse(target.value, node))}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
    />
  )
}
