import { CalendarClock, type LucideIcon, Mail, Users } from 'lucide-react'
import type { ReactNode } from 'react'
import type { BotTask, SessionEvent } from '#sdk'
import { BotAvatar, Button, type CallView, type ComposerProps, Disclosure, Stack, useFeed, useWindow } from '#sdk/ui'
import css from './bots.module.css'
import { t } from './messages.ts'
import { openForm, useOpenChat } from './navigation.ts'

const SOURCES: Record<BotTask['from']['kind'], LucideIcon> = { routine: CalendarClock, bot: Mail, room: Users }
const SHORT_TASK_CHARS = 400

export function TaskRow({ event }: { event: SessionEvent }): ReactNode {
  const { from, text } = (event as SessionEvent<'bot/task'>).data
  const Icon = SOURCES[from.kind]
  const summary = (
    <>
      <Icon /> {t(`from.${from.kind}`, { name: from.name })}
    </>
  )
  return (
    <div className={css.task}>
      <Disclosure summary={summary} defaultOpen={text.length <= SHORT_TASK_CHARS}>
        <p className={css.role}>{text}</p>
      </Disclosure>
    </div>
  )
}

/** Says whose conversation this is, and leads to the bot's page. */
export function BotChip({ sessionId }: ComposerProps): ReactNode {
  const { actions } = useWindow()
  const bot = useFeed('bots.list', sessionId ? {} : undefined).value?.find((each) => each.sessionId === sessionId)
  return (
    bot && (
      <Button
        variant="ghost"
        size="sm"
        title={t('page', { name: bot.name })}
        onClick={() => actions.run('bots.open', { id: bot.id })}
      >
        <BotAvatar avatar={bot.avatar} size="sm" />
        {bot.name}
      </Button>
    )
  )
}

export function proposalIn({ args: { name, role } }: CallView): { name: string; role: string } {
  return { name: typeof name === 'string' ? name : '', role: typeof role === 'string' ? role : '' }
}

export function Proposal({ call }: { call: CallView }): ReactNode {
  const openChat = useOpenChat()
  const proposal = proposalIn(call)
  const made = useFeed('bots.list', {}).value?.find(({ name }) => name === proposal.name)
  return (
    <Stack align="start">
      <p className={css.role}>{proposal.role}</p>
      {made ? (
        <Button onClick={() => openChat(made)}>{t('exists', { name: made.name })}</Button>
      ) : (
        <Button variant="primary" onClick={() => openForm(proposal)}>
          {t('review')}
        </Button>
      )}
    </Stack>
  )
}
