import { SquarePen } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { SessionRow } from '#sdk'
import { Button, Disclosure, folderName, IconButton, Notice, useFeed, useSlot, useWindow, useWorkbench } from '#sdk/ui'
import { t } from './messages.ts'
import { SessionItem } from './session-item.tsx'
import css from './sessions.module.css'

const CLOCK_TICK_MS = 60_000

export function SessionList(): ReactNode {
  const { actions } = useWindow()
  const cwd = useWorkbench((state) => state.cwd)
  const added = useSlot('sessionListAction')
  const { value, error } = useFeed('sessions.list', {})
  const here = value?.filter((session) => session.cwd === cwd && !session.owner)
  const current = here?.filter(({ archived }) => !archived)
  const archived = here?.filter((session) => session.archived) ?? []
  const gone = useFeed('sessions.goneFolders', {}).value?.filter((folder) => folder !== cwd) ?? []
  const stranded = value?.filter((session) => gone.includes(session.cwd) && !session.owner) ?? []
  return (
    <>
      <div className={css.top}>
        <Button className={css.new} icon={SquarePen} onClick={() => actions.run('chat.open', {})}>
          {t('new')}
        </Button>
        {added.map((entry) => (
          <IconButton key={entry.id} icon={entry.icon} label={entry.label()} onClick={() => entry.run()} />
        ))}
      </div>
      <div className={css.scroller}>
        {error && <Notice tone="error">{error.message}</Notice>}
        {current?.length === 0 && <p className={css.none}>{t('none')}</p>}
        {current && <Items sessions={current} />}
        {archived.length > 0 && (
          <div className={css.archived}>
            <Disclosure summary={t('archived', { count: archived.length })}>
              <Items sessions={archived} />
            </Disclosure>
          </div>
        )}
        {stranded.length > 0 && (
          <div className={css.archived}>
            <Disclosure summary={t('stranded', { count: stranded.length })}>
              {gone.map((folder) => (
                <GoneFolder key={folder} folder={folder} sessions={stranded.filter((each) => each.cwd === folder)} />
              ))}
            </Disclosure>
          </div>
        )}
      </div>
    </>
  )
}

function GoneFolder({ folder, sessions }: { folder: string; sessions: SessionRow[] }): ReactNode {
  if (sessions.length === 0) return null
  return (
    <>
      <p className={css.none} title={folder}>
        {folderName(folder)}
      </p>
      <Items sessions={sessions} />
    </>
  )
}

function Items({ sessions }: { sessions: SessionRow[] }): ReactNode {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), CLOCK_TICK_MS)
    return () => clearInterval(timer)
  }, [])
  const { value: calls = [] } = useFeed('attention.waiting', {})
  const waiting = new Set(calls.map(({ sessionId }) => sessionId))
  return (
    <ul className={css.list}>
      {sessions.map((session) => (
        <SessionItem key={session.id} session={session} waiting={waiting.has(session.id)} now={now} />
      ))}
    </ul>
  )
}
