import { useState } from 'react'
import { CREDENTIAL_NAME, type CredentialSource, type CredentialStore, type KeychainStatus } from '#sdk'
import { type AsyncAction, useAsyncAction, useFeed, useWindow } from '#sdk/ui'
import { type CatalogItem, type Draft, SMALL_WINDOW } from './contract.ts'
import { catalogFactsOf, type ModelEntry, type ProviderRef, secretName } from './entry.ts'
import {
  defaultKeyName,
  type FormValues,
  headersOf,
  holdsSecret,
  modelsOf,
  toEntry,
  toRow,
  toValues,
  withModels,
} from './form-state.ts'
import type { KeyPlace } from './key-field.tsx'
import { t } from './messages.ts'

/** A list this short is taken whole. From a longer one, the user picks. */
const SHORT_LIST = 8

export interface FormOptions {
  initial: ProviderRef
  /** For a built-in provider. */
  item?: CatalogItem
  /** Whether the id is still to be chosen. */
  isNew: boolean
  /** Gets the chosen model as `provider/model`. */
  onSaved(this: void, model: string): unknown
}

export interface ProviderFormState {
  values: FormValues
  change(this: void, changes: Partial<FormValues>): void
  key: { name?: string; source?: CredentialSource; keychain?: KeychainStatus; store: CredentialStore }
  place: KeyPlace
  setPlace(this: void, place: KeyPlace): void
  isSignedIn: boolean
  /** What the endpoint listed, once it was asked. */
  found?: ModelEntry[]
  choices: { id: string; name?: string }[]
  chosen?: string
  test: AsyncAction<[]>
  discover: AsyncAction<[]>
  save: AsyncAction<[]>
  /** Of the latest action, until the next change. */
  outcome?: { tone: 'success' | 'warning' | 'error'; text: string }
}

export function useProviderForm({ initial, item, isNew, onSaved }: FormOptions): ProviderFormState {
  const { kernel } = useWindow()
  const [values, setValues] = useState(() => toValues(initial))
  const [place, setPlace] = useState<KeyPlace>('memory')
  const [found, setFound] = useState<ModelEntry[]>()
  const [success, setSuccess] = useState<ProviderFormState['outcome']>()

  const name = values.entry.credential?.trim() || defaultKeyName(values)
  const source = useFeed('credentials.status', name && CREDENTIAL_NAME.test(name) ? { name } : undefined).value?.source
  const account = useFeed('credentials.status', {
    name: item?.hasSignIn ? secretName(item.id, 'SIGN_IN') : undefined,
  }).value
  const keychain = account?.keychain
  const store = keychain?.available === false ? 'memory' : 'keychain'
  const isSignedIn = Boolean(account?.source)
  const usesVariable = store === 'memory' && place === 'environment'
  const key = usesVariable ? '' : values.key.trim()

  const declared = modelsOf(values.rows)
  const offered = item ? [...(found ?? []), ...declared, ...item.models] : declared
  const choices = [...new Map(offered.map((model) => [model.id, model])).values()]
  const chosen = (choices.find(({ id }) => id === values.chosen) ?? choices[0])?.id

  function fault(): string | undefined {
    const facts = catalogFactsOf(values)
    const badWindow = declared.find(({ contextWindow }) => Number.isNaN(contextWindow))
    if (!values.id.trim()) return t('needId')
    if ((!item || facts?.ownEndpoint) && !values.entry.baseURL?.trim()) return t('needUrl')
    if (badWindow) return t('badWindow', { id: badWindow.id })
    if (!item || facts?.chain || key || source || isSignedIn || usesVariable) return undefined
    return t(!name ? 'needSignIn' : item.hasSignIn ? 'needKeyOrSignIn' : 'needKey')
  }

  function draft(): Draft {
    const text = fault()
    if (text) throw new Error(text)
    const isKnown = [...declared, ...(item?.models ?? [])].some(({ id }) => id === chosen)
    const added = isKnown ? [] : (found ?? []).filter(({ id }) => id === chosen).map(toRow)
    const entry = toEntry({ ...values, rows: [...values.rows, ...added] }, Boolean(key || source || usesVariable))
    return {
      id: values.id.trim(),
      entry,
      key: key || undefined,
      secretHeaders: headersOf(values.headers.filter(holdsSecret)),
    }
  }

  function model(): string {
    if (!chosen) throw new Error(t('needModel'))
    return chosen
  }

  const test = useAsyncAction(async () => {
    const input = { ...draft(), model: model() }
    const { milliseconds, window } = await kernel.call('models.test', input)
    const tested = t('tested', { model: input.model, milliseconds })
    if (!window) return setSuccess({ tone: 'success', text: tested })
    const text = `${tested} ${t('windowIs', { tokens: window.contextWindow })}`
    if (window.contextWindow >= SMALL_WINDOW) return setSuccess({ tone: 'success', text })
    setSuccess({ tone: 'warning', text: `${text} ${t('windowIsSmall')} ${t(`raise.${window.server}`)}` })
  })

  const discover = useAsyncAction(async () => {
    const listed = await kernel.call('models.discover', draft())
    setFound(listed)
    setSuccess({ tone: 'success', text: t('found', { count: listed.length }) })
    if (!item && listed.length > 0 && listed.length <= SHORT_LIST) setValues((now) => withModels(now, listed))
  })

  const save = useAsyncAction(async () => {
    const provider = draft()
    const route = `${provider.id}/${model()}`
    await kernel.call('models.save', { ...provider, isNew, store })
    await onSaved(route)
  })

  function clear(): void {
    setSuccess(undefined)
    for (const action of [test, discover, save]) action.reset()
  }

  const alone = (action: AsyncAction<[]>): AsyncAction<[]> => ({
    ...action,
    run() {
      clear()
      return action.run()
    },
  })

  const error = test.error ?? discover.error ?? save.error
  return {
    values,
    change(changes) {
      clear()
      setValues((now) => ({ ...now, ...changes }))
    },
    key: { name, source, keychain, store },
    place,
    setPlace,
    isSignedIn,
    found,
    choices,
    chosen,
    test: alone(test),
    discover: alone(discover),
    save: alone(save),
    outcome: error ? { tone: 'error', text: error } : success,
  }
}
