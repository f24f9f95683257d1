import { ChevronRight, CircleAlert, Pencil } from 'lucide-react'
import { Fragment, type ReactNode, useRef, useState } from 'react'
import type { Bot } from '#sdk'
import {
  BotAvatar,
  Button,
  classes,
  compactNumber,
  dollars,
  EmptyState,
  IconButton,
  Muted,
  SlotViews,
  useAnswerDock,
  useFeed,
  useWindow,
} from '#sdk/ui'
import { Composer } from './composer.tsx'
import type { Drafts } from './drafts.ts'
import { t } from './messages.ts'
import { RoomDialog } from './room-dialog.tsx'
import css from './view.module.css'
import type { RoomStatus } from './rpc.ts'
import { Transcript } from './transcript.tsx'

export function RoomView({
  sessionId: id,
  active,
  drafts,
}: {
  sessionId: string
  active: boolean
  drafts: Drafts
}): ReactNode {
  const { value: bots } = useFeed('bots.list', {})
  const { value: room, error } = useFeed('rooms.status', { id })
  const [editing, setEditing] = useState(false)
  const input = useRef<HTMLTextAreaElement>(null)
  const dock = useAnswerDock(input)
  if (error) return <EmptyState icon={CircleAlert} title={t('unreadable')} description={error.message} />
  if (!room || !bots) return null

  const { plan, spent, running } = room
  const members = plan.members.flatMap((botId) => bots.find((bot) => bot.id === botId) ?? [])
  return (
    <div className={css.view}>
      <header className={css.header}>
        <h1>{plan.name}</h1>
        <Lineup room={room} members={members} />
        {spent.steps > 0 && (
          <Muted>
            {t('spent', { count: spent.steps, tokens: compactNumber(spent.tokens) })}
            {spent.cost > 0 && ` · ${dollars(spent.cost)}`}
          </Muted>
        )}
        <IconButton size="sm" icon={Pencil} label={t('edit')} disabled={running} onClick={() => setEditing(true)} />
      </header>
      <Transcript id={id} room={room} bots={bots} />
      <div ref={dock.hold} className={classes(css.column, css.dock)}>
        <SlotViews slot="chatDock" props={{ sessionId: id }} />
      </div>
      <Composer id={id} drafts={drafts} input={input} dock={dock} members={members} running={running} active={active} />
      {editing && <RoomDialog id={id} onClose={() => setEditing(false)} />}
    </div>
  )
}

/** The members, in their order if there is one. Each leads to its own chat, once it has one. */
function Lineup({
  room: { plan, seats, speaking, running },
  members,
}: {
  room: RoomStatus
  members: Bot[]
}): ReactNode {
  const { actions } = useWindow()
  const ordered = plan.order.length > 0
  return (
    <div className={css.lineup}>
      {(ordered ? plan.order.map(({ botId }) => botId) : plan.members).map((botId, index) => {
        const bot = members.find(({ id }) => id === botId)
        const sessionId = seats[botId]?.sessionId
        return (
          <Fragment key={index}>
            {ordered && index > 0 && <ChevronRight />}
            {bot && sessionId ? (
              <Button
                size="sm"
                variant="ghost"
                aria-label={t('seat', { name: bot.name })}
                aria-current={running && speaking?.botId === botId && (speaking.place ?? index) === index}
                onClick={() => actions.run('chat.open', { sessionId, newTab: true })}
              >
                <BotAvatar size="sm" avatar={bot.avatar} />
                {bot.name}
              </Button>
            ) : (
              <span className={css.unseated}>
                {bot && <BotAvatar size="sm" avatar={bot.avatar} />}
                {bot?.name ?? t('deletedBot')}
              </span>
            )}
          </Fragment>
        )
      })}
    </div>
  )
}
