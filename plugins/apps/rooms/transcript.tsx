import { MessageSquare, Users } from 'lucide-react'
import { memo, type ReactNode, useState } from 'react'
import type { Bot } from '#sdk'
import {
  BotAvatar,
  Button,
  EmptyState,
  IconButton,
  Markdown,
  measureLabel,
  Muted,
  Notice,
  Spinner,
  useFeed,
  useLast,
  useRequest,
  useWindow,
} from '#sdk/ui'
import { t } from './messages.ts'
import type { Ending, Said, Speaker } from './plan.ts'
import type { RoomStatus } from './rpc.ts'
import css from './view.module.css'

const PAGE = 50

export function Transcript({ id, room, bots }: { id: string; room: RoomStatus; bots: Bot[] }): ReactNode {
  const request = useRequest()
  const [last, setLast] = useState(PAGE)
  const { value, error } = useFeed('rooms.lines', { id, last })
  const page = useLast(value)

  const { plan, open, running, speaking, queue } = room
  const botOf = (botId: string | undefined): Bot | undefined => bots.find((bot) => bot.id === botId)
  const speaker = running ? botOf(speaking?.botId) : undefined
  const next = open ? undefined : queue.map(({ botId }) => botOf(botId)).find(Boolean)
  const goOn = { label: t('continue'), variant: 'primary', onClick: () => request('rooms.continue', { id }) } as const

  if (page?.lines.length === 0) {
    return (
      <div className={css.empty}>
        <EmptyState
          icon={Users}
          title={t('emptyTitle')}
          description={t(plan.order.length > 0 ? 'orderedHint' : 'freeHint')}
        />
      </div>
    )
  }
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard scrolls it
    <div role="log" aria-live="off" aria-label={t('conversation')} tabIndex={0} className={css.scroller}>
      <div className={css.column}>
        {page && page.earlier > 0 && (
          <Button size="sm" variant="ghost" onClick={() => setLast(last + PAGE)}>
            {t('earlier')}
          </Button>
        )}
        {page?.lines.map((line) => {
          if (line.type === 'room/said') return <Message key={line.seq} said={line.data} />
          if (!next || line !== page.lines.at(-1)) return <Mark key={line.seq} ending={line.data} />
          return (
            <Notice
              key={line.seq}
              tone={line.data.kind === 'failed' ? 'error' : 'warning'}
              title={titleOf(line.data)}
              button={goOn}
            >
              {line.data.kind === 'failed' ? line.data.message : t('continueHint', { name: next.name })}
            </Notice>
          )
        })}
        {speaker && <AtWork bot={speaker} room={room} />}
        {open && !running && (
          <Notice tone="warning" title={t('ended.interrupted')} button={goOn}>
            {t('interruptedHint')}
          </Notice>
        )}
        {error && <Notice tone="error">{error.message}</Notice>}
      </div>
    </div>
  )
}

function titleOf(ending: Ending): string {
  if (ending.kind === 'rounds') return t('ended.rounds', ending)
  if (ending.kind === 'budget') return t('ended.budget', { ...ending, measure: measureLabel(ending.measure) })
  if (ending.kind === 'failed' && ending.name) return t('ended.failedBot', { name: ending.name })
  return t(`ended.${ending.kind}`)
}

function Mark({ ending }: { ending: Ending }): ReactNode {
  return <p className={css.mark}>{titleOf(ending)}</p>
}

const Message = memo(function Message({ said: { bot, text } }: { said: Said }): ReactNode {
  return bot ? (
    <Speech bot={bot}>{text.trim() ? <Markdown text={text} /> : <Muted>{t('silent')}</Muted>}</Speech>
  ) : (
    <article className={css.own} aria-label={t('you')}>
      {text}
    </article>
  )
})

function Speech({ bot, aside, children }: { bot: Speaker; aside?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <article className={css.speech} aria-label={bot.name}>
      <BotAvatar avatar={bot.avatar} />
      <div className={css.byline}>
        <strong>{bot.name}</strong>
        {aside}
      </div>
      <div className={css.words}>{children}</div>
    </article>
  )
}

function AtWork({ bot, room: { plan, seats, speaking, activity } }: { bot: Bot; room: RoomStatus }): ReactNode {
  const { actions } = useWindow()
  const sessionId = seats[bot.id]?.sessionId
  const progress = t('working', { round: speaking!.round, rounds: plan.maxRounds, step: activity?.step ?? 1 })
  const aside = (
    <>
      <Spinner label={bot.name} />
      <Muted>{progress}</Muted>
      {sessionId && (
        <IconButton
          size="sm"
          icon={MessageSquare}
          label={t('seat', { name: bot.name })}
          onClick={() => actions.run('chat.open', { sessionId, newTab: true })}
        />
      )}
    </>
  )
  return (
    <Speech bot={bot} aside={aside}>
      {activity?.text && <p className={css.draft}>{activity.text}</p>}
      {activity?.tool && <Muted>{t(activity.tool.asking ? 'asking' : 'calling', { name: activity.tool.name })}</Muted>}
    </Speech>
  )
}
