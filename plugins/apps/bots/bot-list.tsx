import { Plus, Settings2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { BotRow } from '#sdk'
import {
  BotAvatar,
  Button,
  IconButton,
  Menu,
  Notice,
  SidebarBody,
  SlotViews,
  Spinner,
  useFeed,
  useWindow,
  useWorkbench,
} from '#sdk/ui'
import css from './bots.module.css'
import { t } from './messages.ts'
import { openForm, useOpenChat } from './navigation.ts'
import { templates } from './templates.ts'

export function BotList(): ReactNode {
  const { value: bots, error } = useFeed('bots.list', {})
  const fromTemplates = templates().map((template) => ({
    label: template.name,
    description: template.hint,
    onSelect: () => openForm(template),
  }))
  const controls = (
    <Menu
      trigger={<Button icon={Plus}>{t('new')}</Button>}
      groups={[
        { items: [{ label: t('blank'), onSelect: () => openForm({}) }] },
        { label: t('templates'), items: fromTemplates },
      ]}
    />
  )
  return (
    <SidebarBody controls={controls}>
      <div className={css.scroller}>
        {error && <Notice tone="error">{error.message}</Notice>}
        {bots?.length === 0 && <p className={css.none}>{t('noneHint')}</p>}
        <ul className={css.list} aria-label={t('bots')}>
          {bots?.map((bot) => (
            <BotItem key={bot.id} bot={bot} />
          ))}
        </ul>
        <SlotViews slot="botsSidebar" props={{}} />
      </div>
    </SidebarBody>
  )
}

function BotItem({ bot }: { bot: BotRow }): ReactNode {
  const { actions } = useWindow()
  const openChat = useOpenChat()
  const selected = useWorkbench(({ sessionId }) => sessionId === bot.sessionId)
  return (
    <li className={css.item} data-selected={selected}>
      <button type="button" className={css.open} aria-current={selected} onClick={() => openChat(bot)}>
        <BotAvatar avatar={bot.avatar} />
        <span className={css.name}>{bot.name}</span>
        {bot.running && <Spinner label={t('working')} />}
        {bot.unread > 0 && (
          <span role="img" className={css.unread} aria-label={t('unread', { count: bot.unread })}>
            {bot.unread}
          </span>
        )}
      </button>
      <IconButton
        size="sm"
        icon={Settings2}
        label={t('page', { name: bot.name })}
        onClick={() => actions.run('bots.open', { id: bot.id })}
      />
    </li>
  )
}
