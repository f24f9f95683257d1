import { CircleStop, CornerLeftUp, GitFork } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Button, Muted, ScrollBox, Stack, useFeed, useWindow } from '#sdk/ui'
import { Details, LiveOutcome } from './call-view.tsx'
import { t } from './messages.ts'
import css from './subagent.module.css'

export const name = 'subagent'
export const inject = ['slots']

export function apply(ctx: Context): void {
  ctx.slots.add('toolView', {
    id: 'subagent',
    icon: GitFork,
    verb: () => t('subagent'),
    object: ({ args: { description } }) => (typeof description === 'string' ? description : ''),
    outcome: LiveOutcome,
    view: Details,
  })
  ctx.slots.add('toolView', { id: 'subagent_stop', icon: CircleStop, verb: () => t('stopSubagent'), object: () => '' })
  ctx.slots.add('chatRow', { id: 'subagent-task', type: 'subagent/task', view: TaskRow })
  ctx.slots.add('chatDock', { id: 'subagents', order: 5, view: InBackground })
}

/** What opens a subagent's own chat, in place of a message from the user. */
function TaskRow({ event }: { event: SessionEvent }): ReactNode {
  const { actions } = useWindow()
  const { parentId, description, prompt } = (event as SessionEvent<'subagent/task'>).data
  return (
    <Stack gap={1} className={css.task}>
      <Stack direction="row" justify="space-between" wrap>
        <Muted>{t('taskFrom', { description })}</Muted>
        <Button
          variant="ghost"
          size="sm"
          icon={CornerLeftUp}
          onClick={() => actions.run('chat.open', { sessionId: parentId })}
        >
          {t('back')}
        </Button>
      </Stack>
      <ScrollBox className={css.prompt} label={t('task')}>
        {prompt}
      </ScrollBox>
    </Stack>
  )
}

/** Says why a turn goes on after its answer, when the rows have scrolled away. */
function InBackground({ sessionId }: { sessionId: string }): ReactNode {
  const { value: count = 0 } = useFeed('subagents.inBackground', { sessionId })
  return (
    count > 0 && (
      <Stack direction="row" gap={2} className={css.background}>
        <GitFork />
        {t('inBackground', { count })}
      </Stack>
    )
  )
}
