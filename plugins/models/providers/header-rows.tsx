import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, Checkbox, IconButton, Muted, Stack, TextInput } from '#sdk/ui'
import { type HeaderRow, holdsSecret, toHeaderRow } from './form-state.ts'
import { t } from './messages.ts'
import css from './ui.module.css'

interface HeaderRowsProps {
  rows: HeaderRow[]
  /** Whether there is a keychain to keep secrets in. */
  isKept: boolean
  onChange(this: void, rows: HeaderRow[]): void
}

export function HeaderRows({ rows, isKept, onChange }: HeaderRowsProps): ReactNode {
  return (
    <fieldset className={css.rows}>
      <legend>{t('headers')}</legend>
      {rows.map((row, index) => {
        const change = (changes: Partial<HeaderRow>): void => onChange(rows.with(index, { ...row, ...changes }))
        return (
          <fieldset key={row.key} className={css.headerRow} aria-label={t('headerNumber', { number: index + 1 })}>
            <TextInput
              mono
              aria-label={t('headerName')}
              placeholder={t('headerName')}
              value={row.name}
              onChange={(event) => change({ name: event.target.value })}
            />
            <TextInput
              mono
              type={holdsSecret(row) ? 'password' : 'text'}
              autoComplete="new-password"
              aria-label={t('headerValue')}
              placeholder={t('headerValue')}
              value={row.value}
              onChange={(event) => change({ value: event.target.value })}
            />
            <Checkbox label={t('secret')} checked={holdsSecret(row)} onChange={(isSecret) => change({ isSecret })} />
            <IconButton
              size="sm"
              icon={X}
              label={t('removeHeader')}
              onClick={() => onChange(rows.toSpliced(index, 1))}
            />
          </fieldset>
        )
      })}
      {rows.length > 0 && <Muted>{t(isKept ? 'secretsToKeychain' : 'secretsToMemory')}</Muted>}
      <Stack direction="row">
        <Button size="sm" icon={Plus} onClick={() => onChange([...rows, toHeaderRow(['', ''])])}>
          {t('addHeader')}
        </Button>
      </Stack>
    </fieldset>
  )
}
