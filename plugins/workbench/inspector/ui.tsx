import { Network } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Context, SystemSnapshot } from '#sdk'
import {
  contributionHeading,
  defineMessages,
  Disclosure,
  EmptyState,
  groupedBy,
  LoadState,
  Muted,
  PageView,
  Row,
  type SlotRegistry,
  Stack,
  TextBox,
  translate,
  useFeed,
  useWindow,
} from '#sdk/ui'

export const name = 'inspector'
export const inject = ['slots', 'actions', 'workbench']

const t = defineMessages({
  inspector: 'Inspector',
  open: 'Inspect the running plugins',
  filter: 'Filter by name or plugin',
  nothing: 'Nothing matches',
  tryOther: 'Try the name of a plugin, a service, a tool or an event.',
  troubled: 'Waiting or stopped',
  services: 'Services',
  provided: 'Provided by {{provider}}',
  used: 'Provided by {{provider}}; used by {{users}}',
  events: 'Events, with their listeners in order',
  slots: 'Slots of this window',
  oneSession: '{{plugin}}, for one session',
})

interface Branch {
  title: string
  open?: boolean
  leaves: { label: string; detail?: string }[]
}

export function apply(ctx: Context): void {
  const { slots, actions, workbench } = ctx
  slots.add('mainView', { id: name, icon: Network, label: () => t('inspector'), view: InspectorView })
  actions.register({
    id: 'inspector.open',
    label: () => t('open'),
    menu: 'view',
    run: () => workbench.open({ id: name, view: name }),
  })
}

function branchesOf({ plugins, services, contributions, events }: SystemSnapshot, slots: SlotRegistry): Branch[] {
  const troubled = plugins.filter(({ state }) => state !== 'active' && state !== 'off')
  return [
    {
      title: t('troubled'),
      open: true,
      leaves: troubled.map(({ id, detail }) => ({ label: id, detail: translate(detail) })),
    },
    {
      title: t('services'),
      leaves: services.map(({ name: label, provider, users }) => ({
        label,
        detail: t(users.length > 0 ? 'used' : 'provided', { provider, users: users.join(', ') }),
      })),
    },
    ...groupedBy(contributions, ({ kind }) => kind).map(([kind, items]) => ({
      title: contributionHeading(kind),
      leaves: items.map(({ name: label, plugin, sessionId }) => {
        const owner = sessionId ? t('oneSession', { plugin }) : plugin
        return label ? { label, detail: owner } : { label: owner }
      }),
    })),
    {
      title: t('events'),
      leaves: events.map(({ name: label, listeners }) => ({ label, detail: listeners.join(' → ') })),
    },
    {
      title: t('slots'),
      leaves: groupedBy(slots.owners(), ({ slot }) => slot).map(([label, entries]) => ({
        label,
        detail: entries.map(({ id, plugin }) => `${id} (${plugin})`).join(', '),
      })),
    },
  ]
}

function InspectorView(): ReactNode {
  const { slots } = useWindow()
  const { value, error } = useFeed('inspector.snapshot', {})
  const [filter, setFilter] = useState('')
  const query = filter.trim().toLowerCase()
  const branches = (value ? branchesOf(value, slots) : [])
    .map((branch) => ({
      ...branch,
      leaves: branch.leaves.filter(({ label, detail = '' }) => `${label} ${detail}`.toLowerCase().includes(query)),
    }))
    .filter(({ leaves }) => leaves.length > 0)

  return (
    <PageView title={t('inspector')}>
      <TextBox label={t('filter')} value={filter} onChange={setFilter} />
      <LoadState value={value} error={error} />
      {value && branches.length === 0 && <EmptyState title={t('nothing')} description={t('tryOther')} />}
      <Stack gap={2}>
        {branches.map(({ title, open, leaves }) => (
          <Disclosure
            key={`${title} ${query !== ''}`}
            defaultOpen={open ?? query !== ''}
            summary={
              <>
                {title} <Muted>{leaves.length}</Muted>
              </>
            }
          >
            <section aria-label={title}>
              {leaves.map(({ label, detail }, index) => (
                <Row key={index} label={label} description={detail} />
              ))}
            </section>
          </Disclosure>
        ))}
      </Stack>
    </PageView>
  )
}
