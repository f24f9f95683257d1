import { Puzzle } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { InstalledPlugin, PluginChanges } from '#sdk'
import { describeUnsupported } from '#sdk/shared'
import {
  Button,
  ConfirmDialog,
  EmptyState,
  LoadState,
  type MainViewProps,
  Muted,
  Notice,
  PageView,
  Stack,
  Switch,
  useAsyncAction,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { CollectionParts } from './collection-facts.tsx'
import { MarketplaceEntries } from './marketplace-view.tsx'
import { t } from './messages.ts'
import { Additions, Log, Options, Permissions, type SectionProps, Versions } from './plugin-sections.tsx'
import { StateBadge } from './state-badge.tsx'
import { pluginTab } from './tabs.ts'
import { newTicket } from './tickets.ts'

export function PluginView({ params }: MainViewProps): ReactNode {
  const { value, error } = useFeed('plugins.installed', {})
  if (!value) return <LoadState error={error} />
  const plugin = value.plugins.find(({ id }) => id === params.id)
  return plugin ? (
    <Details plugin={plugin} />
  ) : (
    <EmptyState icon={Puzzle} title={t('gone')} description={t('goneHint')} />
  )
}

function Details({ plugin }: { plugin: InstalledPlugin }): ReactNode {
  const { kernel, workbench } = useWindow()
  const { id, source, description, version, enabled, collection, marketplace, place } = plugin
  const [removing, setRemoving] = useState(false)
  const work = useAsyncAction((step: () => Promise<unknown>) => step())
  const update = useAsyncAction(() => kernel.call('plugins.install', { source, ticket: newTicket() }))
  const failure = work.error ?? update.error

  const props: SectionProps = {
    plugin,
    change: (changes: PluginChanges) => void work.run(() => kernel.call('plugins.change', { id, changes })),
    switchTo: (number, trust) =>
      void work.run(() => kernel.call('plugins.useVersion', { id, version: number, trust, ticket: newTicket() })),
  }

  async function remove(): Promise<void> {
    await kernel.call('plugins.remove', { id })
    workbench.close(pluginTab(id).id)
  }

  const controls = (
    <Stack direction="row">
      <StateBadge plugin={plugin} />
      <Switch label={t('enabled')} checked={enabled} onChange={(on) => props.change({ enabled: on })} />
    </Stack>
  )
  return (
    <PageView title={id} action={controls}>
      <Stack gap={2}>
        {description && <div>{description}</div>}
        <Muted>{[version, t('from', { source })].filter(Boolean).join(' · ')}</Muted>
        <Stack direction="row" gap={2} wrap>
          <Button size="sm" pending={update.pending} onClick={() => void update.run()}>
            {t('update')}
          </Button>
          <Button size="sm" onClick={() => setRemoving(true)}>
            {t('remove')}
          </Button>
        </Stack>
        {failure && <Notice tone="error">{failure}</Notice>}
        <Trouble {...props} onReview={() => void update.run()} />
      </Stack>
      {collection && <CollectionParts facts={collection} />}
      {marketplace && <MarketplaceEntries id={id} />}
      <Permissions {...props} />
      <Options plugin={plugin} />
      {place !== 'files' && <Additions plugin={plugin} />}
      {!marketplace && <Versions {...props} />}
      {place !== 'files' && <Log plugin={plugin} />}
      {removing && (
        <ConfirmDialog
          danger
          title={t('askRemove', { id })}
          description={t('removeHint')}
          confirmLabel={t('remove')}
          onConfirm={remove}
          onClose={() => setRemoving(false)}
        />
      )}
    </PageView>
  )
}

function Trouble({ plugin, change, switchTo, onReview }: SectionProps & { onReview(this: void): void }): ReactNode {
  const { status, heldSave, place, versions } = plugin
  const current = versions.find((version) => version.current)!
  const trust = { label: t('trustEllipsis'), onClick: () => switchTo(current.number, true) }
  const restart = (
    <Button size="sm" onClick={() => change({})}>
      {t('restart')}
    </Button>
  )
  return (
    <>
      {status.state === 'failed' && (
        <Notice tone="error" action={restart} button={place === 'node' && /sandbox/i.test(status.detail) && trust}>
          {status.detail}
        </Notice>
      )}
      {status.state === 'active' && status.unsupported && (
        <Notice tone="warning">{describeUnsupported(status.unsupported, t)}</Notice>
      )}
      {status.state === 'pending' && <Notice tone="warning">{status.detail}</Notice>}
      {status.state === 'needs-consent' && (
        <Notice tone="warning" button={trust}>
          {status.detail}
        </Notice>
      )}
      {heldSave?.reason === 'error' && (
        <Notice tone="error" title={t('heldError')}>
          {heldSave.detail}
        </Notice>
      )}
      {heldSave?.reason === 'consent' && (
        <Notice tone="warning" button={{ label: t('review'), onClick: onReview }}>
          {t('heldConsent')}
        </Notice>
      )}
    </>
  )
}
