import type { ReactNode } from 'react'
import { type Avatar, AVATAR_COLORS, AVATAR_ICONS } from '#sdk'
import { BotAvatar, type Controlled, Menu } from '#sdk/ui'
import css from './bots.module.css'
import { t } from './messages.ts'

export function AvatarPicker({ value, onChange }: Controlled<Avatar>): ReactNode {
  const icons = AVATAR_ICONS.map((icon) => ({
    label: t(`icon.${icon}`),
    checked: icon === value.icon,
    onSelect: () => onChange({ ...value, icon }),
  }))
  const colors = AVATAR_COLORS.map((color) => ({
    label: t(`color.${color}`),
    checked: color === value.color,
    onSelect: () => onChange({ ...value, color }),
  }))
  const trigger = (
    <button type="button" className={css.avatarButton} aria-label={t('avatar')} title={t('avatar')}>
      <BotAvatar avatar={value} size="lg" />
    </button>
  )
  return (
    <Menu
      trigger={trigger}
      groups={[
        { label: t('icon'), items: icons },
        { label: t('color'), items: colors },
      ]}
    />
  )
}
