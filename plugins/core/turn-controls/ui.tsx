import { Flag, type LucideIcon, Pause, Play } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context } from '#sdk'
import {
  Button,
  type ComposerProps,
  defineMessages,
  Muted,
  Notice,
  Stack,
  useFeed,
  useProjection,
  useRequest,
} from '#sdk/ui'
import css from './controls.module.css'

export const name = 'turn-controls'
export const inject = ['slots']

const t = defineMessages({
  pause: 'Pause after this step',
  pauseShort: 'Pause',
  pausing: 'Pausing…',
  paused: 'Paused. On resuming, the model is told which of its files changed meanwhile.',
  resume: 'Resume',
  wrapUp: 'Wrap up',
  askedToWrapUp: 'You asked the agent to wrap up with what it has so far.',
})

export function apply(ctx: Context): void {
  ctx.slots.add('composerAction', { id: 'turn-controls', order: 200, view: Controls })
  ctx.slots.add('turnEnding', { id: 'PAUSED', view: Paused })
  ctx.slots.add('chatRow', { id: 'wrap-up', type: 'turn/wrap-up', view: AskedToWrapUp })
}

function Controls({ sessionId }: ComposerProps): ReactNode {
  const running = useFeed('sessions.list', {}).value?.find(({ id, status }) => id === sessionId && status === 'running')
  return running && <RunningControls sessionId={running.id} />
}

function RunningControls({ sessionId }: { sessionId: string }): ReactNode {
  const request = useRequest()
  const pausing = useProjection(sessionId, 'pausing')
  return (
    <>
      {pausing ? (
        <Control icon={Play} label={t('pausing')} onClick={() => request('agent.resume', { sessionId })} />
      ) : (
        <Control
          icon={Pause}
          label={t('pause')}
          words={t('pauseShort')}
          onClick={() => request('agent.pause', { sessionId })}
        />
      )}
      <Control icon={Flag} label={t('wrapUp')} onClick={() => request('agent.wrapUp', { sessionId })} />
    </>
  )
}

interface ControlProps {
  icon: LucideIcon
  label: string
  /** What the button shows, if the label is too long. */
  words?: string
  onClick(this: void): void
}

function Control({ icon, label, words = label, onClick }: ControlProps): ReactNode {
  return (
    <Button variant="ghost" size="sm" icon={icon} aria-label={label} title={label} onClick={onClick}>
      <span className={css.words}>{words}</span>
    </Button>
  )
}

function Paused({ sessionId, resumable }: { sessionId: string; resumable: boolean }): ReactNode {
  const request = useRequest()
  const actions = resumable && (
    <>
      <Button size="sm" onClick={() => request('agent.wrapUp', { sessionId })}>
        {t('wrapUp')}
      </Button>
      <Button size="sm" variant="primary" onClick={() => request('agent.resume', { sessionId })}>
        {t('resume')}
      </Button>
    </>
  )
  return <Notice action={actions}>{t('paused')}</Notice>
}

function AskedToWrapUp(): ReactNode {
  return (
    <Stack direction="row" gap={2}>
      <Flag size={14} />
      <Muted>{t('askedToWrapUp')}</Muted>
    </Stack>
  )
}
