import { Activity } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  Badge,
  Button,
  EmptyState,
  LoadState,
  PageView,
  Row,
  Section,
  SlotViews,
  Stack,
  useFeed,
  useRequest,
  useWindow,
} from '#sdk/ui'
import type { OverviewRow } from './index.ts'
import { t } from './messages.ts'

/** The entries of a chat's dock that are shown here too: what can be answered, and the goal. */
const DOCKED = ['approval', 'questions', 'plan-mode', 'routines', 'goals']

export function OverviewView(): ReactNode {
  const request = useRequest()
  const feed = useFeed('overview.sessions', {})
  const waiting = useFeed('attention.waiting', {}).value ?? []
  if (!feed.value) return <LoadState {...feed} />
  if (feed.value.length === 0) return <EmptyState icon={Activity} title={t('nothing')} description={t('nothingHint')} />

  const asking = new Set(waiting.map(({ sessionId }) => sessionId))
  const groups = Object.groupBy(feed.value, ({ sessionId, state }) =>
    asking.has(sessionId) ? 'waiting' : state === 'working' ? 'working' : 'unread',
  )
  const markRead = (
    <Button
      size="sm"
      onClick={() => request('overview.markRead', { sessionIds: groups.unread!.map(({ sessionId }) => sessionId) })}
    >
      {t('markRead')}
    </Button>
  )
  return (
    <PageView title={t('overview')}>
      {(['waiting', 'working', 'unread'] as const).map(
        (group) =>
          groups[group] && (
            <Section key={group} title={t(group)} action={group === 'unread' && markRead}>
              {groups[group].map((row, index) => (
                // An approval that moves under the pointer is drawn anew, and so ignores clicks for a moment.
                <SessionLine key={`${index}:${row.sessionId}`} row={row} />
              ))}
            </Section>
          ),
      )}
    </PageView>
  )
}

function SessionLine({ row: { sessionId, cwd, title, state } }: { row: OverviewRow }): ReactNode {
  const { actions } = useWindow()
  const line = (
    <Row label={title || t('untitled')} description={cwd}>
      {state !== 'working' && <Badge tone={state === 'finished' ? 'success' : 'warning'}>{t(state)}</Badge>}
      <Button size="sm" onClick={() => actions.run('chat.open', { cwd, sessionId })}>
        {t('open')}
      </Button>
    </Row>
  )
  if (state !== 'working') return line
  return (
    <Stack gap={2}>
      {line}
      <SlotViews slot="chatDock" props={{ sessionId }} filter={({ id }) => DOCKED.includes(id)} />
    </Stack>
  )
}
