import { Copy, Layers, Pencil, Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { type Context, describeProblem, type Preset } from '#sdk'
import {
  Code,
  ConfirmDialog,
  IconButton,
  LoadState,
  Notice,
  presetOption,
  Row,
  Section,
  Stack,
  translate,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { t } from './messages.ts'
import { PresetDialog } from './preset-dialog.tsx'

export const name = 'presets'
export const inject = ['slots']

export function apply(ctx: Context): void {
  ctx.slots.add('settingsPage', {
    id: 'presets',
    order: 25,
    icon: Layers,
    label: () => t('presets'),
    view: PresetsPage,
  })
}

function PresetsPage(): ReactNode {
  const { kernel } = useWindow()
  const { value, error } = useFeed('presets.overview', {})
  const [editing, setEditing] = useState<{ preset: Preset; isNew: boolean }>()
  const [deleting, setDeleting] = useState<string>()
  if (!value) return <LoadState error={error} />
  const { folder, builtIn, own, broken, tools } = value

  const create = (preset: Preset): void => setEditing({ preset, isNew: true })
  const remove = (id: string): ReactNode => (
    <IconButton icon={Trash2} size="sm" label={t('delete', { id })} onClick={() => setDeleting(id)} />
  )

  function row(preset: Preset): ReactNode {
    const { label, description = '' } = presetOption(preset)
    const { id } = preset
    const isOwn = own.includes(preset)
    return (
      <Row key={id} label={label} description={description}>
        {isOwn && (
          <IconButton
            icon={Pencil}
            size="sm"
            label={t('edit', { id })}
            onClick={() => setEditing({ preset, isNew: false })}
          />
        )}
        <IconButton
          icon={Copy}
          size="sm"
          label={t('duplicate', { id: label })}
          onClick={() => create({ ...preset, id: `${id}-copy`, description })}
        />
        {isOwn && remove(id)}
      </Row>
    )
  }

  return (
    <Stack gap={8}>
      <Section
        title={t('own')}
        description={
          <>
            {t('ownHint')} <Code>{folder}</Code>
          </>
        }
        button={{ label: t('create'), size: 'md', icon: Plus, onClick: () => create({ id: '', description: '' }) }}
      >
        {broken.map(({ id, problems }) => (
          <Notice key={id} tone="error" title={t('broken', { id })} action={remove(id)}>
            {problems.map((problem, index) => (
              <div key={index}>{translate(describeProblem(problem))}</div>
            ))}
          </Notice>
        ))}
        {own.length + broken.length === 0 && <Row label={t('none')} description={t('noneHint')} />}
        {own.map(row)}
      </Section>
      <Section title={t('builtIn')}>{builtIn.map(row)}</Section>
      {editing && <PresetDialog {...editing} catalog={tools} onClose={() => setEditing(undefined)} />}
      {deleting && (
        <ConfirmDialog
          danger
          title={t('delete', { id: deleting })}
          description={t('deleteHint')}
          confirmLabel={t('confirmDelete')}
          onConfirm={() => kernel.call('presets.delete', { id: deleting })}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </Stack>
  )
}
