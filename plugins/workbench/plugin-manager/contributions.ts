import type { InspectedPlugin, SystemSnapshot } from '#sdk'
import { contributionHeading, groupedBy, type SlotRegistry } from '#sdk/ui'
import { t } from './messages.ts'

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
