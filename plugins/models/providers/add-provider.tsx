import { type ReactNode, useEffect, useState } from 'react'
import { messageOf } from '#sdk'
import { Field, Notice, SegmentedControl, Select, Spinner, Stack, useFeed, useWindow } from '#sdk/ui'
import type { CatalogItem } from './contract.ts'
import type { ProviderEntry, ProviderRef } from './entry.ts'
import { t } from './messages.ts'
import { ProviderForm, type ProviderFormProps } from './provider-form.tsx'

const KINDS = ['deepseek', 'catalog', 'local', 'custom'] as const
type Kind = (typeof KINDS)[number]

const LOCAL_SERVERS = {
  ollama: { name: 'Ollama', api: 'openai-completions', baseURL: 'http://127.0.0.1:11434/v1' },
  lmstudio: { name: 'LM Studio', api: 'openai-completions', baseURL: 'http://127.0.0.1:1234/v1' },
} as const satisfies Record<string, ProviderEntry>
type LocalId = keyof typeof LOCAL_SERVERS

type Ending = Pick<ProviderFormProps, 'submitLabel' | 'onSaved' | 'onCancel'>

/** The ways in, each ending in the same form. */
export function AddProvider(ending: Ending): ReactNode {
  const [kind, setKind] = useState<Kind>('deepseek')
  const [catalogId, setCatalogId] = useState<string>()
  const [localId, setLocalId] = useState<LocalId>('ollama')
  const { items, error } = useCatalog()
  const providers = useFeed('models.providers', {})

  /** One that is set up already is edited, so that nothing in its entry is lost. */
  function formFor(fresh: ProviderRef, isPreset?: boolean): ReactNode {
    if (!providers.value) return <Pending error={providers.error?.message} />
    const saved = providers.value.find(({ id, isSaved }) => isSaved && id === fresh.id)
    const initial = saved ?? fresh
    const item = initial.entry.api ? undefined : items?.find(({ id }) => id === initial.id)
    if (!initial.entry.api && !item) return <Pending error={error} />
    return (
      <ProviderForm
        key={`${kind}:${fresh.id}`}
        initial={initial}
        item={item}
        isNew={!saved}
        isPreset={isPreset}
        {...ending}
      />
    )
  }

  return (
    <Stack gap={4}>
      <SegmentedControl<Kind>
        label={t('kind')}
        value={kind}
        onChange={setKind}
        options={KINDS.map((value) => ({ value, label: t(`kind.${value}`) }))}
      />
      {kind === 'deepseek' && formFor({ id: 'deepseek', entry: {} })}
      {kind === 'catalog' && (
        <Field label={t('provider')} error={error}>
          <Select
            placeholder={t('chooseProvider')}
            value={catalogId}
            onChange={setCatalogId}
            options={(items ?? []).map(({ id, name }) => ({ value: id, label: name }))}
          />
        </Field>
      )}
      {kind === 'catalog' && catalogId && formFor({ id: catalogId, entry: {} })}
      {kind === 'local' && (
        <Field label={t('localServer')}>
          <Select<LocalId>
            value={localId}
            onChange={setLocalId}
            options={Object.entries(LOCAL_SERVERS).map(([id, { name }]) => ({ value: id as LocalId, label: name }))}
          />
        </Field>
      )}
      {kind === 'local' && formFor({ id: localId, entry: LOCAL_SERVERS[localId] }, true)}
      {kind === 'custom' && formFor({ id: '', entry: { api: 'openai-completions' } })}
    </Stack>
  )
}

export function EditProvider({ provider, ...ending }: Ending & { provider: ProviderRef }): ReactNode {
  const { items, error } = useCatalog()
  if (provider.entry.api) return <ProviderForm initial={provider} isNew={false} {...ending} />
  const item = items?.find(({ id }) => id === provider.id)
  return item ? <ProviderForm initial={provider} item={item} isNew={false} {...ending} /> : <Pending error={error} />
}

export function Pending({ error }: { error?: string }): ReactNode {
  return error ? <Notice tone="error">{error}</Notice> : <Spinner />
}

function useCatalog(): { items?: CatalogItem[]; error?: string } {
  const { kernel } = useWindow()
  const [state, setState] = useState<ReturnType<typeof useCatalog>>({})
  useEffect(() => {
    kernel.call('models.catalog', {}).then(
      (items) => setState({ items }),
      (error: unknown) => setState({ error: messageOf(error) }),
    )
  }, [kernel])
  return state
}
