import type { ReactNode } from 'react'
import type { CredentialSource, KeychainStatus } from '#sdk'
import { Disclosure, Field, Notice, SegmentedControl, Stack, TextInput, translate } from '#sdk/ui'
import { t } from './messages.ts'

export type KeyPlace = 'memory' | 'environment'

export interface KeyFieldProps {
  /** The key's name, and where one of that name is now. */
  name: string
  source?: CredentialSource
  keychain?: KeychainStatus
  value: string
  placeholder?: string
  onChange(this: void, key: string): void
  /** What the user chose in place of a missing keychain. */
  place: KeyPlace
  onPlaceChange(this: void, place: KeyPlace): void
  /** Stands in for the key when it is to come from the environment. */
  variableField: ReactNode
}

/** Write-only: a saved key is known to exist, and nothing more. */
export function KeyField(props: KeyFieldProps): ReactNode {
  const { name, source, keychain, value, placeholder, onChange, place, onPlaceChange, variableField } = props
  const missing = keychain?.available === false ? keychain : undefined
  if (source === 'environment' && !(missing && place === 'environment'))
    return <Notice tone="success">{t('keyFromEnvironment', { name })}</Notice>

  return (
    <>
      {missing && (
        <Notice tone="warning" title={t('noKeychain')}>
          <Stack gap={2} align="start">
            <Disclosure summary={t('why')}>{translate(missing.reason)}</Disclosure>
            <SegmentedControl
              size="sm"
              label={t('keyPlace')}
              value={place}
              onChange={onPlaceChange}
              options={[
                { value: 'memory', label: t('untilQuit') },
                { value: 'environment', label: t('variable') },
              ]}
            />
          </Stack>
        </Notice>
      )}
      {missing && place === 'environment' ? (
        variableField
      ) : (
        <Field label={t('apiKey')} hint={t(missing ? 'keyToMemory' : 'keyToKeychain')}>
          <TextInput
            type="password"
            autoComplete="new-password"
            value={value}
            placeholder={source ? t('keyKept') : placeholder}
            onChange={(event) => onChange(event.target.value)}
          />
        </Field>
      )}
    </>
  )
}
