import { Route } from 'lucide-react'
import { lazy, type ReactNode, Suspense } from 'react'
import type { Context } from '#sdk'
import { type MainViewProps, StatusItem, useWorkbench } from '#sdk/ui'
import { t } from './messages.ts'

export const name = 'trajectory'
export const inject = ['slots', 'workbench']

const TrajectoryView = lazy(async () => ({ default: (await import('./trajectory-view.tsx')).TrajectoryView }))

export function apply(ctx: Context): void {
  const { slots, workbench } = ctx
  const entry = { id: 'trajectory', icon: Route, label: () => t('trajectory') }

  function open(sessionId: string): void {
    workbench.open({ id: `trajectory:${sessionId}`, view: entry.id, params: { sessionId } })
  }

  function OpenButton(): ReactNode {
    const sessionId = useWorkbench((state) => state.sessionId)
    return (
      sessionId && (
        <StatusItem onClick={() => open(sessionId)}>
          <Route />
          {t('trajectory')}
        </StatusItem>
      )
    )
  }

  slots.add('mainView', { ...entry, view: Tab })
  slots.add('sessionAction', { ...entry, order: 10, run: open })
  slots.add('statusBar', { id: entry.id, side: 'right', order: -10, view: OpenButton })
}

function Tab(props: MainViewProps): ReactNode {
  return (
    <Suspense>
      <TrajectoryView {...props} />
    </Suspense>
  )
}
