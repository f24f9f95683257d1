import { ExternalLink, Info } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Context } from '#sdk'
import {
  Button,
  type Closable,
  Dialog,
  Muted,
  Notice,
  Row,
  ScrollBox,
  Section,
  Spinner,
  TextInput,
  useAsyncAction,
  useCall,
  useFeed,
  useRequest,
  useWindow,
} from '#sdk/ui'
import css from './about.module.css'
import type { Release } from './feed.ts'
import type { Check, UpdateStatus } from './index.ts'
import { t } from './messages.ts'

export const name = 'updates'
export const inject = ['actions', 'slots']

export function apply({ actions, slots }: Context): void {
  slots.add('settingsPage', { id: 'about', order: 100, icon: Info, label: () => t('about'), view: AboutPage })
  slots.add('banner', { id: 'update', view: UpdateBanner })
  actions.register({
    id: 'about.open',
    label: () => t('openAbout'),
    menu: 'file',
    run: () => actions.run('settings.open', { page: 'about' }),
  })
}

function UpdateBanner(): ReactNode {
  const request = useRequest()
  const { check, dismissed } = useFeed('updates.status', {}).value ?? {}
  if (check?.state !== 'newer' || check.release.version === dismissed) return null
  const { version } = check.release
  const dismiss = { label: t('dismiss'), onClick: () => request('updates.dismiss', { version }) }
  return (
    <Notice banner action={<Download release={check.release} />} button={{ ...dismiss, variant: 'ghost' }}>
      {t('available', { version })}
    </Notice>
  )
}

function Download({ release: { url } }: { release: Release }): ReactNode {
  return (
    <Button size="sm" icon={ExternalLink} title={url} onClick={() => window.open(url, '_blank', 'noreferrer')}>
      {t('download')}
    </Button>
  )
}

function AboutPage(): ReactNode {
  const { value, error } = useFeed('updates.status', {})
  const [reading, setReading] = useState(false)
  if (!value) return error && <Notice tone="error">{error.message}</Notice>
  return (
    <>
      <Section title="Bridle">
        <Row label={t('version')}>
          <Muted>{value.version}</Muted>
        </Row>
        <Row label={t('licences')} description={t('licencesHint')}>
          <Button aria-label={`${t('show')}: ${t('licences')}`} onClick={() => setReading(true)}>
            {t('show')}
          </Button>
        </Row>
      </Section>
      <Updates {...value} />
      {reading && <Licences onClose={() => setReading(false)} />}
    </>
  )
}

function Updates({ feed, check }: UpdateStatus): ReactNode {
  const { kernel } = useWindow()
  const request = useRequest()
  const save = useAsyncAction(async (text: string) => {
    const value = text.trim() || undefined
    if (value !== feed) await kernel.call('settings.set', { path: ['updates', 'feed'], value })
  })
  const checkNow = feed && (
    <Button pending={check.state === 'checking'} onClick={() => request('updates.check', {})}>
      {t('checkNow')}
    </Button>
  )
  return (
    <Section title={t('updates')} description={t('updatesHint')} action={checkNow}>
      <Row label={t('feed')} description={t('feedHint')}>
        <TextInput
          key={feed}
          aria-label={t('feed')}
          aria-invalid={Boolean(save.error)}
          inputMode="url"
          size={32}
          placeholder="https://…/latest.json"
          defaultValue={feed}
          onBlur={({ target }) => void save.run(target.value)}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
        />
      </Row>
      {save.error ? <Notice tone="error">{save.error}</Notice> : <Outcome check={check} />}
    </Section>
  )
}

function Outcome({ check }: { check: Check }): ReactNode {
  if (check.state === 'current') return <Notice tone="success">{t('current')}</Notice>
  if (check.state === 'failed')
    return (
      <Notice tone="warning" title={t('failed')}>
        {check.reason}
      </Notice>
    )
  if (check.state !== 'newer') return null
  const { release } = check
  const title = t('available', { version: release.version })
  return (
    <Notice title={title} action={<Download release={release} />}>
      {release.notes && (
        <ScrollBox className={css.notes} label={title}>
          {release.notes}
        </ScrollBox>
      )}
    </Notice>
  )
}

function Licences({ onClose }: Closable): ReactNode {
  const { value, error } = useCall('updates.licences', {})
  return (
    <Dialog title={t('licences')} size="lg" onClose={onClose}>
      {error ? (
        <Notice tone="error">{error.message}</Notice>
      ) : (
        <ScrollBox className={css.licences} label={t('licences')}>
          {value ?? <Spinner />}
        </ScrollBox>
      )}
    </Dialog>
  )
}
