import { type ReactNode, useState } from 'react'
import { PERMISSION_MODES, type Preset } from '#sdk'
import {
  type Closable,
  Field,
  FieldRow,
  FormDialog,
  InheritingSelect,
  ModelSelect,
  modeOption,
  SegmentedControl,
  TextArea,
  TextField,
  useAsyncAction,
  useWindow,
} from '#sdk/ui'
import type { PresetOverview } from './contract.ts'
import { t } from './messages.ts'
import { ToolChecklist } from './tool-checklist.tsx'

interface PresetDialogProps extends Closable {
  preset: Preset
  isNew: boolean
  catalog: PresetOverview['tools']
}

interface PartProps {
  draft: Preset
  change(this: void, fields: Partial<Preset>): void
}

export function PresetDialog({ preset, isNew, catalog, onClose }: PresetDialogProps): ReactNode {
  const { kernel } = useWindow()
  const [draft, setDraft] = useState(preset)
  const change = (fields: Partial<Preset>): void => setDraft((now) => ({ ...now, ...fields }))
  const save = useAsyncAction(async () => {
    await kernel.call('presets.save', { preset: draft, isNew })
    onClose()
  })
  return (
    <FormDialog
      title={isNew ? t('create') : t('edit', { id: preset.id })}
      onClose={onClose}
      submitLabel={t('save')}
      submit={save}
    >
      <FieldRow>
        <TextField
          label={t('name')}
          value={draft.id}
          placeholder={t('nameHint')}
          disabled={!isNew}
          onChange={(id) => change({ id })}
        />
        <TextField
          label={t('description')}
          value={draft.description}
          onChange={(description) => change({ description })}
        />
      </FieldRow>
      <FieldRow>
        <Field label={t('model')}>
          <ModelSelect value={draft.model} onChange={(model) => change({ model })} />
        </Field>
        <Field label={t('mode')}>
          <InheritingSelect
            value={draft.mode}
            options={PERMISSION_MODES.map(modeOption)}
            onChange={(mode) => change({ mode })}
          />
        </Field>
      </FieldRow>
      <PromptFields draft={draft} change={change} />
      <ToolChecklist preset={draft} catalog={catalog} onChange={change} />
    </FormDialog>
  )
}

/** One text, which is either added or fixed. A file that has both sends them joined, so that is how they are shown. */
function PromptFields({ draft: { prompt, instructions }, change }: PartProps): ReactNode {
  const kind = prompt === undefined ? 'instructions' : 'fixed'
  const text = [prompt, instructions].filter(Boolean).join('\n\n')
  const set = (as: typeof kind, value: string): void =>
    change(as === 'fixed' ? { prompt: value, instructions: undefined } : { prompt: undefined, instructions: value })
  return (
    <Field label={t('prompt')} hint={t(`${kind}Hint`)}>
      <div>
        <SegmentedControl
          size="sm"
          value={kind}
          options={(['instructions', 'fixed'] as const).map((value) => ({ value, label: t(value) }))}
          onChange={(next) => set(next, text)}
        />
      </div>
      <TextArea rows={3} value={text} onChange={({ target }) => set(kind, target.value)} />
    </Field>
  )
}
