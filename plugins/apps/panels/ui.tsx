import { Activity, Bookmark, Calendar, ChartColumn, Clock, List, PanelsTopLeft, StickyNote } from 'lucide-react'
import type { ReactNode } from 'react'
import { createStore } from 'zustand'
import { type Context, type Disposer, messageOf } from '#sdk'
import type { CallView } from '#sdk/ui'
import type { ListedPanel } from './index.ts'
import { type ErrorStore, PanelView } from './panel-view.tsx'

export const name = 'panels'
export const inject = ['slots', 'actions', 'kernel', 'workbench', 'frames']

const ICONS = {
  panel: PanelsTopLeft,
  list: List,
  chart: ChartColumn,
  clock: Clock,
  note: StickyNote,
  bookmark: Bookmark,
  calendar: Calendar,
  activity: Activity,
}

export function apply(ctx: Context): void {
  const { slots, actions, kernel, workbench, frames } = ctx
  /** By all that a panel is, so that a new version takes the old one's place. */
  const shown = new Map<string, Disposer[]>()

  function add(panel: ListedPanel): Disposer[] {
    const { title, width = 120 } = panel
    const id = `panel:${panel.id}`
    const entry = { id, order: 200, label: () => title, icon: ICONS[panel.icon ?? 'panel'] }
    const errors: ErrorStore = createStore(() => ({}))
    const view = ({ call }: { call?: CallView }): ReactNode => <PanelView {...{ frames, panel, errors, call }} />
    const plain = (): ReactNode => view({})
    switch (panel.slot) {
      case 'sidebar':
        return [slots.add('activityBar', entry), slots.add('sidebar', { ...entry, view: plain })]
      case 'statusBar':
        return [
          slots.add('statusBar', {
            ...entry,
            side: 'right',
            view: () => <div style={{ width, height: 24 }}>{plain()}</div>,
          }),
        ]
      case 'toolView':
        return [
          slots.add('toolView', {
            id: panel.name,
            icon: entry.icon,
            verb: entry.label,
            object: () => '',
            view,
            expanded: ({ state }) => state === 'done',
          }),
        ]
      case 'main': {
        const run = (): void => workbench.open({ id, view: id })
        return [
          slots.add('mainView', { ...entry, view: plain, document: true, keepAlive: true }),
          slots.add('activityBar', { ...entry, run }),
          actions.register({ id, label: entry.label, run }),
        ]
      }
    }
  }

  function follow(panels: ListedPanel[]): void {
    const wanted = new Map(panels.map((panel) => [JSON.stringify(panel), panel]))
    for (const [key, entries] of shown) if (!wanted.has(key) && shown.delete(key)) entries.forEach((remove) => remove())
    for (const [key, panel] of wanted) {
      try {
        if (!shown.has(key)) shown.set(key, add(panel))
      } catch (error) {
        workbench.notify(`${panel.id}: ${messageOf(error)}`, 'error')
      }
    }
  }

  ctx.effect(() => kernel.watch('panels.list', {}, follow))
}
