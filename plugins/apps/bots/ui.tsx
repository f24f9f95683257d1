import { Bot } from 'lucide-react'
import type { Context } from '#sdk'
import { BotFormHost } from './bot-form.tsx'
import { BotList } from './bot-list.tsx'
import { BotPage } from './bot-page.tsx'
import { BotChip, Proposal, proposalIn, TaskRow } from './in-chat.tsx'
import { t } from './messages.ts'
import { openForm } from './navigation.ts'

export const name = 'bots'
export const inject = ['slots', 'actions', 'workbench']

export function apply({ slots, actions, workbench }: Context): void {
  const entry = { id: name, order: -10, label: () => t('bots') }
  slots.add('activityBar', { ...entry, icon: Bot })
  slots.add('sidebar', { ...entry, view: BotList })
  slots.add('mainView', { id: 'bot', icon: Bot, label: () => t('bot'), view: BotPage, wide: true })
  slots.add('overlay', { id: 'bot-form', view: BotFormHost })
  slots.add('chatRow', { id: 'bot-task', type: 'bot/task', view: TaskRow })
  slots.add('composerChip', { id: 'bot', order: -10, view: BotChip })
  slots.add('toolView', {
    id: 'propose_bot',
    icon: Bot,
    verb: () => t('propose'),
    object: (call) => proposalIn(call).name,
    view: Proposal,
    expanded: ({ state }) => state === 'done',
  })
  actions.register({ id: 'bots.new', label: () => t('new'), run: () => openForm({}) })
  actions.register({
    id: 'bots.open',
    run: ({ id }) => workbench.open({ id: `bot:${id}`, view: 'bot', params: { id } }),
  })
}
