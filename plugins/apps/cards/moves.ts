import { AppWindow, Columns2, LayoutDashboard, type LucideIcon, MessageSquare, PictureInPicture2 } from 'lucide-react'
import type { Destination } from './card-places.ts'

/** The moves of the menu and of the palette. Each name is also that of its words. */
export const MOVES = [
  { name: 'toChat', icon: MessageSquare, destination: { to: 'chat' } },
  { name: 'toTab', icon: AppWindow, destination: { to: 'tab', place: { side: 'within' } } },
  { name: 'toSplit', icon: Columns2, destination: { to: 'tab', place: { side: 'right' } } },
  { name: 'toFloat', icon: PictureInPicture2, destination: { to: 'tab', place: { side: 'floating' } } },
  { name: 'toBoard', icon: LayoutDashboard, destination: { to: 'board' } },
] as const satisfies { name: string; icon: LucideIcon; destination: Destination }[]
