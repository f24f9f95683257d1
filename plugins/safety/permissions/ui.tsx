import { Eye, type LucideIcon, Shield, ShieldCheck, ShieldOff, Zap } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Context, PERMISSION_MODES, type PermissionMode } from '#sdk'
import { type ComposerProps, Menu, modeOption, PickerButton } from '#sdk/ui'
import { t } from './messages.ts'
import { PermissionsPage } from './settings-page.tsx'

export const name = 'permissions'
export const inject = ['slots']

const ICONS: Record<PermissionMode, LucideIcon> = { 'read-only': Eye, ask: Shield, auto: Zap, full: ShieldOff }

export function apply(ctx: Context): void {
  ctx.slots.add('composerAction', { id: 'mode', order: 10, view: ModePicker })
  ctx.slots.add('settingsPage', {
    id: 'permissions',
    order: 30,
    icon: ShieldCheck,
    label: () => t('permissions'),
    view: PermissionsPage,
  })
}

function ModePicker(composer: ComposerProps): ReactNode {
  const current = composer.options.mode
  if (!current) return null
  const items = PERMISSION_MODES.map((mode) => ({
    ...modeOption(mode),
    icon: ICONS[mode],
    checked: mode === current,
    onSelect: () => composer.choose({ mode }),
  }))
  const { label } = modeOption(current)
  const trigger = (
    <PickerButton icon={ICONS[current]} aria-label={t('modeIs', { mode: label })}>
      {label}
    </PickerButton>
  )
  return <Menu side="top" trigger={trigger} groups={[{ label: t('mode'), items }]} />
}
