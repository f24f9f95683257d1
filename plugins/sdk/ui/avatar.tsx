import { BookOpen, Bot, ChartLine, Code, type LucideIcon, Newspaper, PenLine, Search, Sparkles } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Avatar } from '../features/bots.ts'
import css from './avatar.module.css'

const ICONS: Record<Avatar['icon'], LucideIcon> = {
  bot: Bot,
  book: BookOpen,
  news: Newspaper,
  code: Code,
  pen: PenLine,
  search: Search,
  chart: ChartLine,
  sparkles: Sparkles,
}

/** It stands beside a name, so it has none of its own. */
export function BotAvatar({ avatar, size = 'md' }: { avatar: Avatar; size?: 'sm' | 'md' | 'lg' }): ReactNode {
  const Icon = ICONS[avatar.icon]
  return (
    <span aria-hidden className={css.avatar} data-color={avatar.color} data-size={size}>
      <Icon />
    </span>
  )
}
