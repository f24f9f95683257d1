import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, Checkbox, IconButton, Stack, TextInput } from '#sdk/ui'
import { DEFAULT_CONTEXT_WINDOW, type ModelEntry } from './entry.ts'
import { type ModelRow, parseTokens, toRow } from './form-state.ts'
import { t } from './messages.ts'
import css from './ui.module.css'

export interface ModelRowsProps {
  title: string
  rows: ModelRow[]
  onChange(this: void, rows: ModelRow[]): void
  /** Beside "Add model". */
  children?: ReactNode
}

export function ModelRows({ title, rows, onChange, children }: ModelRowsProps): ReactNode {
  return (
    <fieldset className={css.rows}>
      <legend>{title}</legend>
      {rows.length > 0 && (
        <div className={css.captions} aria-hidden>
          <span>{t('modelId')}</span>
          <span>{t('contextWindow')}</span>
        </div>
      )}
      {rows.map((row, index) => (
        <Row
          key={row.key}
          row={row}
          label={t('modelNumber', { number: index + 1 })}
          onChange={(changed) => onChange(rows.with(index, changed))}
          onRemove={() => onChange(rows.toSpliced(index, 1))}
        />
      ))}
      <Stack direction="row" gap={2} wrap>
        <Button size="sm" icon={Plus} onClick={() => onChange([...rows, toRow({ id: '' })])}>
          {t('addModel')}
        </Button>
        {children}
      </Stack>
    </fieldset>
  )
}

interface RowProps {
  row: ModelRow
  label: string
  onChange(this: void, row: ModelRow): void
  onRemove(this: void): void
}

function Row({ row, label, onChange, onRemove }: RowProps): ReactNode {
  const { model, window } = row
  const change = (changes: Partial<ModelEntry>): void => onChange({ ...row, model: { ...model, ...changes } })
  return (
    <fieldset className={css.row} aria-label={label}>
      <TextInput
        mono
        aria-label={t('modelId')}
        value={model.id}
        onChange={(event) => change({ id: event.target.value })}
      />
      <TextInput
        mono
        aria-label={t('contextWindow')}
        aria-invalid={Number.isNaN(parseTokens(window))}
        placeholder={String(DEFAULT_CONTEXT_WINDOW)}
        value={window}
        onChange={(event) => onChange({ ...row, window: event.target.value })}
      />
      <Checkbox
        label={t('images')}
        checked={model.input?.includes('image') ?? false}
        onChange={(on) => change({ input: on ? ['text', 'image'] : ['text'] })}
      />
      <Checkbox
        label={t('thinking')}
        checked={model.reasoning ?? false}
        onChange={(reasoning) => change({ reasoning })}
      />
      <IconButton size="sm" icon={X} label={t('removeModel')} onClick={onRemove} />
    </fieldset>
  )
}
