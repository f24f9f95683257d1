import type { ReactNode } from 'react'
import type { InspectedPlugin, SystemSnapshot } from '#sdk'
import {
  contributionHeading,
  groupedBy,
  LoadState,
  Muted,
  PageView,
  PluginStateBadge,
  Row,
  Section,
  type SlotRegistry,
  translate,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { t } from './messages.ts'
import css from './plugins.module.css'

const PURPOSES = ['tools', 'safety', 'models', 'workbench', 'apps', 'core', 'other'] as const

/** What a plugin has registered, by kind. */
export function contributionsOf(
  { id, name }: Pick<InspectedPlugin, 'id' | 'name'>,
  { services, contributions, events }: SystemSnapshot,
  slots: SlotRegistry,
): { heading: string; names: string }[] {
  const own = contributions.filter(({ plugin }) => plugin === id)
  const lists: [string, string[]][] = [
    ...groupedBy(own, ({ kind }) => kind).map(([kind, items]): [string, string[]] => [
      contributionHeading(kind),
      items.map((item) => item.name ?? String(items.length)),
    ]),
    [t('ownServices'), services.filter(({ provider }) => provider === id).map((service) => service.name)],
    [
      t('slots'),
      slots
        .owners()
        .filter(({ plugin }) => plugin === name)
        .map(({ slot }) => slot),
    ],
    [t('listens'), events.filter(({ listeners }) => listeners.includes(id)).map((event) => event.name)],
  ]
  return lists
    .filter(([, names]) => names.length > 0)
    .map(([heading, names]) => ({ heading, names: [...new Set(names)].join(', ') }))
}

function purposeOf({ name }: InspectedPlugin): (typeof PURPOSES)[number] {
  return PURPOSES.find((purpose) => name.startsWith(`${purpose}/`)) ?? 'other'
}

export function BuiltInsView(): ReactNode {
  const { value, error } = useFeed('inspector.snapshot', {})
  return (
    <PageView title={t('builtIn')}>
      <Muted>{t('builtInHint')}</Muted>
      <LoadState value={value} error={error} />
      {value && PURPOSES.map((purpose) => <Purpose key={purpose} purpose={purpose} snapshot={value} />)}
    </PageView>
  )
}

function Purpose({ purpose, snapshot }: { purpose: (typeof PURPOSES)[number]; snapshot: SystemSnapshot }): ReactNode {
  const { slots } = useWindow()
  const plugins = snapshot.plugins.filter((plugin) => !plugin.installed && purposeOf(plugin) === purpose)
  if (plugins.length === 0) return null
  return (
    <Section title={t(purpose)}>
      {plugins.map((plugin) => {
        const lines = contributionsOf(plugin, snapshot, slots).map(({ heading, names }) => (
          <span key={heading} className={css.line}>
            {heading}: {names}
          </span>
        ))
        return (
          <Row key={plugin.id} label={plugin.id} description={translate(plugin.detail) ?? (lines.length > 0 && lines)}>
            {plugin.state !== 'active' && <PluginStateBadge state={plugin.state} />}
          </Row>
        )
      })}
    </Section>
  )
}
