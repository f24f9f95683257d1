import 'dockview-react/dist/styles/dockview.css'
import './dock-theme.css'
import {
  type DockviewApi,
  DockviewReact,
  type DockviewTheme,
  type IDockviewPanelHeaderProps,
  type IDockviewPanelProps,
} from 'dockview-react'
import { Puzzle, X } from 'lucide-react'
import { type ReactNode, useLayoutEffect, useState, useSyncExternalStore } from 'react'
import { EmptyState, ErrorBoundary, type SlotEntry, type Tab, useSlot, useWindow, useWorkbench } from '#sdk/ui'
import { t } from '../messages.ts'
import type { Shell } from '../services/workbench.ts'
import { mirrorTabs } from './dock-mirror.ts'
import css from './layout.module.css'

const THEME: DockviewTheme = { name: 'bridle', className: 'dockview-theme-bridle', dndTabIndicator: 'line' }
const COMPONENTS = { tab: TabContent }
const NO_PARAMS = {}
const MIDDLE_BUTTON = 1

function titleOf(tab: Tab, kinds: readonly SlotEntry<'mainView'>[]): string {
  return tab.title || (kinds.find(({ id }) => id === tab.view)?.label() ?? tab.view)
}

export function MainArea({ shell }: { shell: Shell }): ReactNode {
  const { slots } = useWindow()
  const [dock, setDock] = useState<DockviewApi>()
  // A layout effect ends before the dock is disposed of, which would otherwise read as the user closing every tab.
  useLayoutEffect(
    () => dock && mirrorTabs(dock, shell, (tab) => titleOf(tab, slots.entries('mainView'))),
    [dock, shell, slots],
  )
  return (
    <DockviewReact
      theme={THEME}
      components={COMPONENTS}
      defaultTabComponent={TabHeader}
      disableFloatingGroups
      announcements={false}
      onReady={({ api }) => setDock(api)}
    />
  )
}

function useTab(tabId: string): { tab?: Tab; kind?: SlotEntry<'mainView'> } {
  const tab = useWorkbench(({ tabs }) => tabs.find(({ id }) => id === tabId))
  return { tab, kind: useSlot('mainView').find(({ id }) => id === tab?.view) }
}

function TabHeader({ api }: IDockviewPanelHeaderProps): ReactNode {
  const { tab, kind } = useTab(api.id)
  const title = tab && titleOf(tab, kind ? [kind] : [])
  const Icon = kind?.icon ?? Puzzle
  return (
    <div className={css.tab} title={title} onPointerUp={({ button }) => button === MIDDLE_BUTTON && api.close()}>
      <Icon />
      <span className={css.tabTitle}>{title}</span>
      {/* For the pointer alone: a tab may not hold another control, and Delete closes the focused one. */}
      <span
        className={css.tabClose}
        title={t('closeTab')}
        aria-hidden
        onPointerDown={(event) => event.preventDefault()}
        onClick={() => api.close()}
      >
        <X />
      </span>
    </div>
  )
}

function TabContent({ api }: IDockviewPanelProps): ReactNode {
  const { tab, kind } = useTab(api.id)
  const visible = useSyncExternalStore(
    (changed) => {
      const listener = api.onDidVisibilityChange(changed)
      return () => listener.dispose()
    },
    () => api.isVisible,
  )
  if (!tab) return null
  return (
    <div className={css.tabContent}>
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
