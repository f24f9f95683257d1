import { X } from 'lucide-react'
import type { CSSProperties, ReactNode } from 'react'
import { useStore } from 'zustand'
import { IconButton, SegmentedControl, SlotViews, useSlot } from '#sdk/ui'
import { t } from '../messages.ts'
import type { Shell } from '../services/workbench.ts'
import css from './layout.module.css'
import { Sash } from './sash.tsx'

export function Sidebar({ shell }: { shell: Shell }): ReactNode {
  const shown = useStore(shell.state, ({ sidebar }) => sidebar)
  const width = useStore(shell.state, ({ sidebarWidth }) => sidebarWidth)
  const entry = useSlot('sidebar').find(({ id }) => id === shown)
  if (!entry) return null
  return (
    <aside data-area="sidebar" className={css.sidebar} style={{ width }} aria-label={entry.label()}>
      <h2 className={css.areaHeader}>{entry.label()}</h2>
      <div className={css.content}>
        <SlotViews slot="sidebar" props={{}} filter={({ id }) => id === shown} />
      </div>
      <Sash
        edge="right"
        label={t('resizeSidebar')}
        size={width}
        min={180}
        max={480}
        onResize={(sidebarWidth) => shell.state.setState({ sidebarWidth })}
      />
    </aside>
  )
}

export function BottomPanel({ shell }: { shell: Shell }): ReactNode {
  const shown = useStore(shell.state, ({ bottomPanel }) => bottomPanel)
  const height = useStore(shell.state, ({ panelHeight }) => panelHeight)
  const entries = useSlot('bottomPanel')
  if (!entries.some(({ id }) => id === shown)) return null
  return (
    <section
      data-area="panel"
      className={css.panel}
      style={{ '--height': `${height}px` } as CSSProperties}
      aria-label={t('panel')}
    >
      <Sash
        edge="top"
        label={t('resizePanel')}
        size={height}
        min={120}
        max={560}
        onResize={(panelHeight) => shell.state.setState({ panelHeight })}
      />
      <div className={css.areaHeader}>
        <SegmentedControl
          size="sm"
          label={t('panel')}
          value={shown}
          options={entries.map(({ id, label }) => ({ value: id, label: label() }))}
          onChange={(bottomPanel) => shell.state.setState({ bottomPanel })}
        />
        <IconButton size="sm" icon={X} label={t('hidePanel')} onClick={() => shell.toggle('bottomPanel', shown)} />
      </div>
      <div className={css.content}>
        <SlotViews slot="bottomPanel" props={{}} filter={({ id }) => id === shown} />
      </div>
    </section>
  )
}
