import { type ReactNode, useState } from 'react'
import { type MarketplaceEntry, searchEntries } from '#sdk'
import { clip } from '#sdk/shared'
import {
  Badge,
  Button,
  LoadState,
  Muted,
  Notice,
  Row,
  Section,
  Stack,
  TextBox,
  translate,
  useAsyncAction,
  useFeed,
  useRequest,
  useWindow,
} from '#sdk/ui'
import { t } from './collection-messages.ts'
import { pluginTab } from './tabs.ts'
import { newTicket } from './tickets.ts'

const PAGE = 50

export function MarketplaceEntries({ id }: { id: string }): ReactNode {
  const { value, error } = useFeed('plugins.entries', { id })
  const [query, setQuery] = useState('')
  const [most, setMost] = useState(PAGE)
  if (!value) return <LoadState error={error} />
  const found = searchEntries(value, query)
  return (
    <Section title={t('shown', { count: found.length })}>
      <TextBox data-plugin-source label={t('search')} value={query} onChange={setQuery} />
      {found.length === 0 && <Muted>{t('noMatch')}</Muted>}
      {found.slice(0, most).map((entry) => (
        <Entry key={entry.source} entry={entry} />
      ))}
      {found.length > most && (
        <Stack direction="row">
          <Button size="sm" onClick={() => setMost(most + PAGE)}>
            {t('showMore')}
          </Button>
        </Stack>
      )}
    </Section>
  )
}

function Entry({
  entry: { name, source, description = '', category, fault, installed },
}: {
  entry: MarketplaceEntry
}): ReactNode {
  const { kernel, workbench } = useWindow()
  const request = useRequest()
  const [ticket, setTicket] = useState('')
  const install = useAsyncAction(() => {
    const own = newTicket()
    setTicket(own)
    return kernel.call('plugins.install', { source, ticket: own })
  })
  const label = (
    <>
      {name} {category && <Badge>{category}</Badge>}
    </>
  )
  const about = (
    <Stack gap={1}>
      {clip(description, 240)}
      {(install.error ?? fault) && (
        <Notice tone={fault ? 'warning' : 'error'}>{install.error ?? translate(fault)}</Notice>
      )}
    </Stack>
  )
  return (
    <Row label={label} description={about}>
      {install.pending && (
        <Button size="sm" variant="ghost" onClick={() => request('plugins.cancel', { ticket })}>
          {t('cancel')}
        </Button>
      )}
      {installed ? (
        <Button size="sm" variant="ghost" onClick={() => workbench.open(pluginTab(installed))}>
          {t('installed')}
        </Button>
      ) : (
        <Button
          size="sm"
          aria-label={t('installNamed', { name })}
          disabled={fault !== undefined}
          pending={install.pending}
          onClick={() => void install.run()}
        >
          {t('install')}
        </Button>
      )}
    </Row>
  )
}
