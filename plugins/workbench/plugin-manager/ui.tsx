import { Blocks, Puzzle } from 'lucide-react'
import { lazy, type ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Notice, useAsyncAction, useFeed, useWindow } from '#sdk/ui'
import { NextConsent } from './consent.tsx'
import { t } from './messages.ts'
import { PluginView } from './plugin-view.tsx'
import { Sidebar } from './sidebar.tsx'
import { BUILT_INS_VIEW, PLUGIN_VIEW, pluginTab } from './tabs.ts'

export const name = 'plugin-manager'
export const inject = ['slots', 'actions', 'workbench', 'kernel']

const BuiltInsView = lazy(async () => ({ default: (await import('./built-ins.tsx')).BuiltInsView }))

export function apply(ctx: Context): void {
  const { slots, actions, workbench, kernel } = ctx
  const entry = { id: 'plugins', order: 80, label: () => t('plugins') }
  slots.add('activityBar', { ...entry, icon: Puzzle })
  slots.add('sidebar', { ...entry, view: Sidebar })
  slots.add('mainView', { id: PLUGIN_VIEW, icon: Puzzle, label: () => t('plugin'), view: PluginView })
  slots.add('mainView', { id: BUILT_INS_VIEW, icon: Blocks, label: () => t('builtIn'), view: BuiltInsView, wide: true })
  slots.add('banner', { id: 'safe-mode', view: SafeModeBanner })
  slots.add('banner', { id: 'plugin-consent', view: NextConsent })
  slots.add('chatRow', { id: 'plugin-stopped', type: 'plugin/stopped', view: StoppedRow })
  actions.register({
    id: 'plugins.show',
    label: () => t('show'),
    shortcut: 'Mod+Shift+X',
    menu: 'view',
    run() {
      workbench.show('sidebar', entry.id)
      requestAnimationFrame(() => document.querySelector<HTMLElement>('[data-plugin-source]')?.focus())
    },
  })
  actions.register({
    id: 'plugins.showBuiltIn',
    label: () => t('showBuiltIn'),
    run: () => workbench.open({ id: BUILT_INS_VIEW, view: BUILT_INS_VIEW }),
  })
  ctx.effect(() => kernel.watch('plugins.stops', {}, (stop) => workbench.notify(t('stoppedWhy', stop), 'error')))
}

function SafeModeBanner(): ReactNode {
  const { kernel } = useWindow()
  const safeMode = useFeed('plugins.installed', {}).value?.safeMode
  const leave = useAsyncAction(() => kernel.call('plugins.leaveSafeMode', {}))
  if (!safeMode) return null
  const button = { label: t('leaveSafeMode'), pending: leave.pending, onClick: () => void leave.run() }
  return (
    <Notice banner tone="warning" button={button}>
      {leave.error ?? (safeMode.after ? t('safeModeAfter', { after: safeMode.after }) : t('safeMode'))}
    </Notice>
  )
}

function StoppedRow({ event }: { event: SessionEvent }): ReactNode {
  const { workbench } = useWindow()
  if (event.type !== 'plugin/stopped') return null
  const { plugin, reason } = event.data
  const button = { label: t('manage'), onClick: () => workbench.open(pluginTab(plugin)) }
  return (
    <Notice tone="warning" title={t('stopped', { plugin })} button={button}>
      {reason}
    </Notice>
  )
}
