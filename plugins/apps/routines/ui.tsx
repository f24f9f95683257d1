import { CalendarClock } from 'lucide-react'
import { lazy, type ReactNode, Suspense } from 'react'
import type { Context } from '#sdk'
import { addOverlay, useFeed } from '#sdk/ui'
import { StartAtLogin } from './login.tsx'
import { t } from './messages.ts'

export const name = 'routines'
export const inject = ['slots', 'actions']

// These bring in the cron libraries.
const RoutinesSection = lazy(async () => ({ default: (await import('./section.tsx')).RoutinesSection }))
const SavingEditor = lazy(async () => ({ default: (await import('./section.tsx')).SavingEditor }))
const ProposalCard = lazy(async () => ({ default: (await import('./proposal-card.tsx')).ProposalCard }))

export function apply({ slots, actions }: Context): void {
  const show = addOverlay(slots, name)
  actions.register({
    id: 'routines.draft',
    run: ({ cron, ...rest }) =>
      show((close) => (
        <Suspense>
          <SavingEditor opening={{ ...rest, schedule: { kind: 'cron', cron } }} onClose={close} />
        </Suspense>
      )),
  })
  slots.add('botSection', { id: name, order: 10, view: RoutinesSection })
  slots.add('settingsSection', { id: name, page: 'general', view: () => <StartAtLogin titled /> })
  slots.add('chatDock', { id: name, order: 25, view: NextProposal })
  slots.add('toolView', {
    id: 'propose_routine',
    icon: CalendarClock,
    verb: () => t('propose'),
    object: ({ args }) => (typeof args.name === 'string' ? args.name : ''),
  })
}

function NextProposal({ sessionId }: { sessionId: string }): ReactNode {
  const next = useFeed('routines.proposals', { sessionId }).value?.[0]
  return next && <ProposalCard key={next.id} proposal={next} />
}
