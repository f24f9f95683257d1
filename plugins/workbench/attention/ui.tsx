import { MessageCircleQuestion } from 'lucide-react'
import { type ReactNode, useState, useSyncExternalStore } from 'react'
import { type Context, type Disposer, type SessionNotice } from '#sdk'
import { Button, defineMessages, Muted, Row, Section, StatusItem, useFeed, useWindow, useWorkbench } from '#sdk/ui'
import css from './attention.module.css'

export const name = 'attention'
export const inject = ['slots', 'kernel', 'actions']

const t = defineMessages({
  title: 'Notifications',
  label: 'When a session that you are not looking at finishes or waits for you',
  waiting_one: '{{count}} session waits for you',
  waiting_other: '{{count}} sessions wait for you',
  default: 'Turn on',
  granted: 'On',
  denied: 'Blocked in this browser’s site settings',
})

export function apply(ctx: Context): void {
  const { kernel, actions } = ctx
  ctx.slots.add('overlay', { id: 'attention', view: Watching })
  ctx.slots.add('statusBar', { id: 'attention', side: 'right', view: WaitingElsewhere })
  if ('bridle' in window || !('Notification' in window)) return

  function reveal({ cwd, sessionId }: SessionNotice): void {
    window.focus()
    actions.run('chat.open', { cwd, sessionId })
  }

  function show(notice: SessionNotice): void {
    if (Notification.permission !== 'granted') return
    // The tag makes one notification of those that several tabs raise.
    const shown = new Notification(notice.title, { body: notice.body, tag: notice.sessionId })
    shown.addEventListener('click', () => reveal(notice))
  }

  ctx.effect(() => kernel.watch('attention.notices', {}, show))
  ctx.slots.add('settingsSection', { id: 'notifications', page: 'general', view: BrowserPermission })
}

function onFocusChange(changed: () => void): Disposer {
  const stop = new AbortController()
  for (const type of ['focus', 'blur']) addEventListener(type, changed, { signal: stop.signal })
  return () => stop.abort()
}

function Watching(): ReactNode {
  const focused = useSyncExternalStore(onFocusChange, () => document.hasFocus())
  const inSight = useWorkbench((state) => state.sessionsInSight)
  return focused && inSight?.map((sessionId) => <Watched key={sessionId} sessionId={sessionId} />)
}

function Watched({ sessionId }: { sessionId: string }): null {
  useFeed('attention.watching', { sessionId })
  return null
}

function WaitingElsewhere(): ReactNode {
  const { actions } = useWindow()
  const inFront = useWorkbench((state) => state.sessionId)
  const { value = [] } = useFeed('attention.waiting', {})
  const elsewhere = value.filter(({ shownIn }) => !shownIn.some((id) => id === inFront))
  const count = new Set(elsewhere.map(({ sessionId }) => sessionId)).size
  const [first] = elsewhere

  return (
    first && (
      <StatusItem onClick={() => actions.run('chat.open', { cwd: first.cwd, sessionId: first.sessionId })}>
        <MessageCircleQuestion className={css.waiting} />
        <span className={css.waiting}>{t('waiting', { count })}</span>
      </StatusItem>
    )
  )
}

function BrowserPermission(): ReactNode {
  const [permission, setPermission] = useState(Notification.permission)
  const ask = (): void => void Notification.requestPermission().then(setPermission)
  return (
    <Section title={t('title')}>
      <Row label={t('label')}>
        {permission === 'default' ? <Button onClick={ask}>{t(permission)}</Button> : <Muted>{t(permission)}</Muted>}
      </Row>
    </Section>
  )
}
