import { LogIn, RefreshCw } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { Badge, Button, Disclosure, Field, Form, Muted, Notice, Select, Stack, TextInput } from '#sdk/ui'
import type { CatalogItem } from './contract.ts'
import { catalogFactsOf, type Protocol, PROTOCOLS, type ProviderEntry } from './entry.ts'
import { defaultKeyName, withModels } from './form-state.ts'
import { HeaderRows } from './header-rows.tsx'
import { KeyField } from './key-field.tsx'
import { t } from './messages.ts'
import { ModelRows } from './model-rows.tsx'
import { SignInDialog } from './sign-in-dialog.tsx'
import css from './ui.module.css'
import { type FormOptions, type ProviderFormState, useProviderForm } from './use-provider-form.ts'

const PROTOCOL_NAMES: Record<Protocol, string> = {
  'openai-completions': 'OpenAI Chat Completions',
  'openai-responses': 'OpenAI Responses',
  'anthropic-messages': 'Anthropic Messages',
  'google-generative-ai': 'Google Gemini',
}

export interface ProviderFormProps extends FormOptions {
  submitLabel: string
  /** For a server on this machine, whose protocol is known and which seldom takes a key. */
  isPreset?: boolean
  onCancel?(this: void): void
}

type Part = { form: ProviderFormState }

export function ProviderForm({ submitLabel, isPreset, onCancel, ...options }: ProviderFormProps): ReactNode {
  const form = useProviderForm(options)
  const { outcome, save, test } = form
  const buttons = useRef<HTMLDivElement>(null)
  // In a low window, the outcome would appear below the edge.
  useEffect(() => void (outcome && buttons.current?.scrollIntoView({ block: 'nearest' })), [outcome])
  return (
    <Form onSubmit={save.run}>
      {options.item ? (
        <CatalogFields form={form} item={options.item} />
      ) : (
        <CustomFields form={form} isNew={options.isNew} isPreset={isPreset} />
      )}
      {outcome && <Notice tone={outcome.tone}>{outcome.text}</Notice>}
      <Stack ref={buttons} direction="row" justify="space-between">
        <Button pending={test.pending} onClick={() => void test.run()}>
          {t('test')}
        </Button>
        <Stack direction="row" gap={2}>
          {onCancel && <Button onClick={onCancel}>{t('cancel')}</Button>}
          <Button type="submit" variant="primary" pending={save.pending}>
            {submitLabel}
          </Button>
        </Stack>
      </Stack>
    </Form>
  )
}

function CatalogFields({ form, item }: Part & { item: CatalogItem }): ReactNode {
  const { values, change } = form
  const { options = [], chain, ownEndpoint, credential } = catalogFactsOf(values) ?? {}
  const given = values.entry.options ?? {}
  return (
    <>
      {ownEndpoint && <BaseUrl form={form} placeholder="https://my-resource.openai.azure.com" />}
      {item.hasSignIn && <SignIn form={form} item={item} />}
      {credential && <Key form={form} placeholder={chain && t('keyOrCloud')} />}
      {options.length > 0 && (
        <div className={css.pair}>
          {options.map((name) => (
            <Field key={name} label={t(name)}>
              <TextInput
                mono
                value={given[name] ?? ''}
                onChange={(event) => edit(form, { options: { ...given, [name]: event.target.value } })}
              />
            </Field>
          ))}
        </div>
      )}
      <Field label={t('model')}>
        <div className={css.withButton}>
          <ModelChoice form={form} />
          {item.hasList && <Discover form={form} size="md" />}
        </div>
      </Field>
      <Advanced form={form}>
        {!ownEndpoint && <BaseUrl form={form} placeholder={item.baseURL} />}
        {credential && <KeyName form={form} label={t('keyName')} hint={t('keyNameHint')} />}
        <ModelRows title={t('ownModels')} rows={values.rows} onChange={(rows) => change({ rows })} />
      </Advanced>
    </>
  )
}

function CustomFields({ form, isNew, isPreset }: Part & { isNew: boolean; isPreset?: boolean }): ReactNode {
  const { values, change, found = [] } = form
  const unused = found.filter(({ id }) => !values.rows.some(({ model }) => model.id === id))
  const identity = (
    <div className={css.pair}>
      <Field label={t('providerId')} hint={t('providerIdHint')}>
        <TextInput
          mono
          disabled={!isNew}
          placeholder="my-gateway"
          value={values.id}
          onChange={(event) => change({ id: event.target.value })}
        />
      </Field>
      <Field label={t('protocol')}>
        <Select
          value={values.entry.api}
          options={PROTOCOLS.map((value) => ({ value, label: PROTOCOL_NAMES[value] }))}
          onChange={(api) => edit(form, { api })}
        />
      </Field>
    </div>
  )
  const key = <Key form={form} placeholder={t('keyOptional')} />
  return (
    <>
      {!isPreset && identity}
      <BaseUrl form={form} placeholder="https://example.com/v1" />
      {!isPreset && key}
      <ModelRows title={t('models')} rows={values.rows} onChange={(rows) => change({ rows })}>
        <Discover form={form} size="sm" />
      </ModelRows>
      {unused.length > 0 && (
        <Select
          label={t('addFound')}
          placeholder={t('addFound')}
          value={undefined}
          options={unused.map(({ id }) => ({ value: id, label: id }))}
          onChange={(picked) =>
            change(
              withModels(
                values,
                unused.filter(({ id }) => id === picked),
              ),
            )
          }
        />
      )}
      {form.choices.length > 1 && (
        <Field label={t(isNew ? 'modelToUse' : 'modelToTest')}>
          <ModelChoice form={form} />
        </Field>
      )}
      <Advanced form={form}>
        {isPreset && identity}
        {isPreset && key}
        <KeyName form={form} label={t('keyName')} hint={t('keyNameHint')} />
      </Advanced>
    </>
  )
}

function edit({ values, change }: ProviderFormState, changes: ProviderEntry): void {
  change({ entry: { ...values.entry, ...changes } })
}

function Advanced({ form: { values, key, change }, children }: Part & { children: ReactNode }): ReactNode {
  return (
    <Disclosure summary={t('advanced')}>
      <Stack gap={4} className={css.advanced}>
        {children}
        <HeaderRows
          rows={values.headers}
          isKept={key.store === 'keychain'}
          onChange={(headers) => change({ headers })}
        />
      </Stack>
    </Disclosure>
  )
}

function BaseUrl({ form, placeholder }: Part & { placeholder?: string }): ReactNode {
  return (
    <Field label={t('baseUrl')}>
      <TextInput
        mono
        placeholder={placeholder}
        value={form.values.entry.baseURL ?? ''}
        onChange={(event) => edit(form, { baseURL: event.target.value })}
      />
    </Field>
  )
}

function Key({ form, placeholder }: Part & { placeholder?: string }): ReactNode {
  const { name = '', source, keychain } = form.key
  const hint = source === 'environment' ? t('keyFromEnvironment', { name }) : t('variableHint', { name })
  return (
    <KeyField
      name={name}
      source={source}
      keychain={keychain}
      value={form.values.key}
      placeholder={placeholder}
      onChange={(key) => form.change({ key })}
      place={form.place}
      onPlaceChange={form.setPlace}
      variableField={<KeyName form={form} label={t('variableName')} hint={hint} />}
    />
  )
}

function KeyName({ form, label, hint }: Part & { label: string; hint: string }): ReactNode {
  return (
    <Field label={label} hint={hint}>
      <TextInput
        mono
        placeholder={defaultKeyName(form.values)}
        value={form.values.entry.credential ?? ''}
        onChange={(event) => edit(form, { credential: event.target.value })}
      />
    </Field>
  )
}

function ModelChoice({ form: { change, choices, chosen } }: Part): ReactNode {
  const options = choices.map(({ id, name }) => ({ value: id, label: name ?? id }))
  return <Select value={chosen} options={options} onChange={(id) => change({ chosen: id })} />
}

function Discover({ form: { discover }, size }: Part & { size: 'sm' | 'md' }): ReactNode {
  return (
    <Button size={size} icon={RefreshCw} pending={discover.pending} onClick={() => void discover.run()}>
      {t('discover')}
    </Button>
  )
}

function SignIn({ form: { isSignedIn, key }, item }: Part & { item: CatalogItem }): ReactNode {
  const [isOpen, setOpen] = useState(false)
  return (
    <Stack direction="row" wrap>
      <Button icon={LogIn} onClick={() => setOpen(true)}>
        {t(isSignedIn ? 'signInAgain' : 'signIn')}
      </Button>
      {isSignedIn && <Badge tone="success">{t('auth.signed-in')}</Badge>}
      {key.store === 'memory' && <Muted>{t('signInUntilQuit')}</Muted>}
      {isOpen && <SignInDialog item={item} store={key.store} onClose={() => setOpen(false)} />}
    </Stack>
  )
}
