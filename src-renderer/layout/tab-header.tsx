import type { IDockviewHeaderActionsProps, IDockviewPanelHeaderProps } from 'dockview-react'
import { Circle, Maximize2, Minimize2, PanelRightClose, Puzzle, X } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import {
  ContextMenu,
  IconButton,
  type MenuGroup,
  type SlotEntry,
  type Tab,
  useEventValue,
  useSlot,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import { t } from '../messages.ts'
import { titleOf } from './dock-mirror.ts'
import css from './layout.module.css'

const MIDDLE_BUTTON = 1
const MENU = [
  ['tab.close', 'tab.closeOthers', 'tab.keep'],
  ['tab.splitRight', 'tab.splitDown', 'tab.float', 'tab.maximise'],
]

export function useTab(tabId: string): { tab?: Tab; kind?: SlotEntry<'mainView'> } {
  const tab = useWorkbench(({ tabs }) => tabs.find(({ id }) => id === tabId))
  return { tab, kind: useSlot('mainView').find(({ id }) => id === tab?.view) }
}

/** The dock scrolls to a tab before that has its width, and not at all when the row narrows. */
function keepInSight(tab: HTMLElement): (() => void) | undefined {
  const row = tab.closest('.dv-tabs-container')
  if (!row) return undefined
  const sizes = new ResizeObserver(() => {
    const [inner, outer] = [tab.getBoundingClientRect(), row.getBoundingClientRect()]
    row.scrollLeft += Math.min(inner.left - outer.left, Math.max(inner.right - outer.right, 0))
  })
  for (const each of [row, ...row.children]) sizes.observe(each)
  return () => sizes.disconnect()
}

export function TabHeader({ api }: IDockviewPanelHeaderProps): ReactNode {
  const { actions, workbench } = useWindow()
  const { tab, kind } = useTab(api.id)
  const element = useRef<HTMLDivElement>(null)
  const inFront = useEventValue(api.onDidVisibilityChange, () => api.isVisible)
  const group = useEventValue(api.onDidGroupChange, () => api.group)
  const tabs = useWorkbench((state) => state.tabs)
  useEffect(() => (inFront && element.current ? keepInSight(element.current) : undefined), [inFront, group, tabs])
  if (!tab) return null
  const title = titleOf(tab, kind)
  const Icon = kind?.icon ?? Puzzle

  /** The actions work on the tab in front. A clean tab can close without coming forward. */
  function act(id: string): void {
    if (id === 'tab.close' && !tab?.dirty) return kind?.keepAlive ? workbench.close(api.id) : api.close()
    api.setActive()
    actions.run(id, {})
  }

  function menu(): MenuGroup[] {
    const offered = actions.listed.getState().filter(({ id }) => id !== 'tab.keep' || tab?.preview)
    return MENU.map((ids) => ({
      items: offered
        .filter(({ id }) => ids.includes(id))
        .map(({ id, label }) => ({ label: label(), onSelect: () => act(id) })),
    }))
  }

  return (
    <ContextMenu groups={menu}>
      <div
        ref={element}
        role="presentation"
        className={css.tab}
        title={tab.hint ?? title}
        data-preview={tab.preview}
        data-dirty={tab.dirty}
        // The dock waits for the next frame, and keys typed before that would go to the tab that was in front.
        onClick={() => api.setActive()}
        onPointerUp={({ button }) => button === MIDDLE_BUTTON && act('tab.close')}
        onDoubleClick={() => act(tab.preview ? 'tab.keep' : 'tab.maximise')}
      >
        <Icon />
        <span className={css.tabTitle}>{title}</span>
        {/* For the pointer alone: a tab may not hold another control, and Delete closes the focused one. */}
        <span
          className={css.tabClose}
          title={t('closeTab')}
          aria-hidden
          onPointerDown={(event) => event.preventDefault()}
          onClick={(event) => {
            event.stopPropagation()
            act('tab.close')
          }}
        >
          <X className={css.closeMark} />
          <Circle className={css.dirtyMark} />
        </span>
      </div>
    </ContextMenu>
  )
}

export function GroupActions({ api, containerApi, location }: IDockviewHeaderActionsProps): ReactNode {
  const { actions } = useWindow()
  const alone = useWorkbench(({ tabs }) => tabs.length < 2)
  const floating = location?.type === 'floating'
  const maximised = useEventValue(containerApi.onDidMaximizedGroupChange, () => api.isMaximized())
  if (alone && !floating) return null

  function act(): void {
    api.setActive()
    actions.run(floating ? 'tab.float' : 'tab.maximise', {})
  }

  return (
    <div className={css.groupActions}>
      <IconButton
        size="sm"
        icon={floating ? PanelRightClose : maximised ? Minimize2 : Maximize2}
        label={t(floating ? 'float' : 'maximise')}
        onClick={act}
      />
    </div>
  )
}
