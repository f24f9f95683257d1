import { Settings, SlidersHorizontal } from 'lucide-react'
import type { Context } from '#sdk'
import { typesOnScreen } from '#sdk/ui'
import { FaultBanner, ProblemBanner } from './banners.tsx'
import { GeneralPage } from './general-page.tsx'
import { t } from './messages.ts'
import { SEARCH_ID, SettingsView } from './settings-view.tsx'
import { TrustQuestion, TrustStatus } from './trust.tsx'

export const name = 'settings'
export const inject = ['slots', 'actions', 'workbench']

export function apply(ctx: Context): void {
  const { slots, actions, workbench } = ctx
  const entry = { id: 'settings', icon: Settings, label: () => t('settings') }

  actions.register({
    id: 'settings.open',
    label: entry.label,
    shortcut: 'Mod+,',
    menu: 'file',
    run({ page }) {
      workbench.open({ id: 'settings', view: 'settings', params: { page } })
      if (!typesOnScreen()) requestAnimationFrame(() => document.getElementById(SEARCH_ID)?.focus())
    },
  })
  slots.add('activityBar', { ...entry, placement: 'bottom', order: 100, run: () => actions.run('settings.open', {}) })
  slots.add('mainView', { ...entry, view: SettingsView, wide: true })
  slots.add('settingsPage', {
    id: 'general',
    order: -100,
    icon: SlidersHorizontal,
    label: () => t('general'),
    view: GeneralPage,
  })
  slots.add('banner', { id: 'settings-problems', view: ProblemBanner })
  slots.add('banner', { id: 'plugin-faults', view: FaultBanner })
  slots.add('overlay', { id: 'workspace-trust', view: TrustQuestion })
  slots.add('statusBar', { id: 'workspace-trust', side: 'left', view: TrustStatus })
}
