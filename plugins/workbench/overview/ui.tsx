import { Activity } from 'lucide-react'
import { lazy, type ReactNode, Suspense } from 'react'
import type { Context } from '#sdk'
import { t } from './messages.ts'

export const name = 'overview'
export const inject = ['actions', 'slots', 'workbench']

const OverviewView = lazy(async () => ({ default: (await import('./overview-view.tsx')).OverviewView }))

export function apply({ actions, slots, workbench }: Context): void {
  const entry = { id: name, icon: Activity, label: () => t('overview') }
  const run = (): void => workbench.open({ id: name, view: name })
  slots.add('mainView', { ...entry, view: Tab })
  slots.add('activityBar', { ...entry, placement: 'bottom', order: -10, run })
  actions.register({ id: 'overview.open', label: () => t('show'), menu: 'go', run })
}

function Tab(): ReactNode {
  return (
    <Suspense>
      <OverviewView />
    </Suspense>
  )
}
