import 'dockview-react/dist/styles/dockview.css'
import './dock-theme.css'
import { type DockviewApi, DockviewReact, type DockviewTheme, type IDockviewPanelProps } from 'dockview-react'
import { Puzzle } from 'lucide-react'
import { type ReactNode, useLayoutEffect, useState } from 'react'
import { EmptyState, ErrorBoundary, useEventValue, useWindow } from '#sdk/ui'
import { t } from '../messages.ts'
import type { Shell } from '../services/workbench.ts'
import { mirrorTabs } from './dock-mirror.ts'
import css from './layout.module.css'
import { GroupActions, TabHeader, useTab } from './tab-header.tsx'

const THEME: DockviewTheme = { name: 'bridle', className: 'dockview-theme-bridle', dndTabIndicator: 'line' }
const COMPONENTS = { tab: TabContent }
const NO_PARAMS = {}

export function MainArea({ shell }: { shell: Shell }): ReactNode {
  const { slots } = useWindow()
  const [dock, setDock] = useState<DockviewApi>()
  // A layout effect ends before the dock is disposed of, which would otherwise read as the user closing every tab.
  useLayoutEffect(
    () => dock && mirrorTabs(dock, shell, (tab) => slots.entries('mainView').find(({ id }) => id === tab.view)),
    [dock, shell, slots],
  )
  return (
    <DockviewReact
      theme={THEME}
      components={COMPONENTS}
      defaultTabComponent={TabHeader}
      floatingGroupBounds="boundedWithinViewport"
      rightHeaderActionsComponent={GroupActions}
      announcements={false}
      onReady={({ api }) => setDock(api)}
    />
  )
}

function TabContent({ api }: IDockviewPanelProps): ReactNode {
  const { tab, kind } = useTab(api.id)
  const visible = useEventValue(api.onDidVisibilityChange, () => api.isVisible)
  if (!tab) return null
  return (
    <div className={css.tabContent} data-area={`tab:${tab.id}`}>
      {kind ? (
        <ErrorBoundary name={kind.id}>
          <kind.view tabId={tab.id} params={tab.params ?? NO_PARAMS} visible={visible} />
        </ErrorBoundary>
      ) : (
        <EmptyState icon={Puzzle} title={t('viewMissing')} description={t('viewMissingHint', { view: tab.view })} />
      )}
    </div>
  )
}
