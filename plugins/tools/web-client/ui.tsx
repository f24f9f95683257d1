import { Globe } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Context } from '#sdk'
import {
  Button,
  defineMessages,
  Field,
  Form,
  Notice,
  Section,
  Select,
  TextField,
  useAsyncAction,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { BACK_END_IDS, BACK_ENDS, type BackEndId, type SearchSettings } from './back-ends.ts'

export const name = 'web-client'
export const inject = ['slots']

const t = defineMessages({
  title: 'Web search',
  hint: 'The agent can search once you choose a service. It can fetch pages without one.',
  section: 'Search service',
  service: 'Service',
  off: 'None',
  address: 'Address of the instance',
  key: 'API key',
  keyKept: 'A key is set. Type another to replace it.',
  keyHint: 'It goes to the system’s keychain. {{name}} in the environment works too.',
  save: 'Save',
  saved: 'Saved.',
})

export function apply({ slots }: Context): void {
  slots.add('settingsPage', { id: 'web-search', order: 50, icon: Globe, label: () => t('title'), view: Page })
}

function Page(): ReactNode {
  const { value, error } = useFeed('web.search', {})
  return (
    <Section title={t('section')} description={t('hint')}>
      {error && <Notice tone="error">{error.message}</Notice>}
      {value !== undefined && <SearchForm current={value} />}
    </Section>
  )
}

function SearchForm({ current }: { current: SearchSettings | null }): ReactNode {
  const { kernel, workbench } = useWindow()
  const [backend, setBackend] = useState<BackEndId | 'off'>(current?.backend ?? 'off')
  const [address, setAddress] = useState(current?.backend === 'searxng' ? (current.baseURL ?? '') : '')
  const [secret, setSecret] = useState('')
  const kept = backend === current?.backend ? current : undefined
  const credential = backend === 'off' ? undefined : (kept?.credential ?? BACK_ENDS[backend].credential)
  const hasKey = useFeed('credentials.status', credential ? { name: credential } : undefined).value?.source

  const save = useAsyncAction(async () => {
    if (credential && secret) await kernel.call('credentials.set', { name: credential, secret })
    const value =
      backend === 'off' ? false : { ...kept, backend, ...(backend === 'searxng' && { baseURL: address.trim() }) }
    await kernel.call('settings.set', { path: ['webSearch'], value })
    setSecret('')
    workbench.notify(t('saved'))
  })

  const options = [
    { value: 'off' as const, label: t('off') },
    ...BACK_END_IDS.map((id) => ({ value: id, label: BACK_ENDS[id].name })),
  ]
  return (
    <Form onSubmit={save.run}>
      <Field label={t('service')}>
        <Select<typeof backend> value={backend} options={options} onChange={setBackend} />
      </Field>
      {backend === 'searxng' && (
        <TextField
          label={t('address')}
          mono
          placeholder="http://localhost:8888"
          value={address}
          onChange={setAddress}
        />
      )}
      {credential && (
        <TextField
          label={t('key')}
          hint={hasKey ? t('keyKept') : t('keyHint', { name: credential })}
          mono
          type="password"
          value={secret}
          onChange={setSecret}
        />
      )}
      {save.error && <Notice tone="error">{save.error}</Notice>}
      <div>
        <Button type="submit" variant="primary" pending={save.pending}>
          {t('save')}
        </Button>
      </div>
    </Form>
  )
}
