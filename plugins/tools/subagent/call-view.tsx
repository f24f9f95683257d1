import { CircleStop, MessageSquare, Play } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  Badge,
  Button,
  CallOutput,
  type CallView,
  compactNumber,
  dollars,
  type FeedState,
  Markdown,
  Notice,
  ScrollBox,
  Stack,
  useFeed,
  useRequest,
  useWindow,
} from '#sdk/ui'
import { isFinal, type SubagentStatus } from './contract.ts'
import { t } from './messages.ts'
import css from './subagent.module.css'

// No spinner for `running`: a screenful of them has the window painting every frame.
const TONES = {
  running: 'neutral',
  asking: 'info',
  paused: 'warning',
  interrupted: 'warning',
  failed: 'error',
  stopped: 'neutral',
} as const

function useStatus({ sessionId, callId }: CallView): FeedState<SubagentStatus | null> {
  return useFeed('subagents.status', { sessionId, callId })
}

/** The child's state in place of the call's, which for one in the background is over at once. */
export function LiveOutcome({ call, children }: { call: CallView; children: ReactNode }): ReactNode {
  const { value } = useStatus(call)
  if (!value) return children
  const { state, activity, spent } = value
  const figures = [
    t('tokens', { tokens: compactNumber(spent.tokens) }),
    ...(spent.cost > 0 ? [dollars(spent.cost)] : []),
  ]
  return (
    <>
      {!isFinal(state) && <span className={css.activity}>{activity}</span>}
      {state !== 'done' && <Badge tone={TONES[state]}>{t(state)}</Badge>}
      {spent.tokens > 0 && <span>{figures.join(' · ')}</span>}
    </>
  )
}

export function Details({ call }: { call: CallView }): ReactNode {
  const { value, error } = useStatus(call)
  const { prompt } = call.args
  return (
    <Stack gap={2}>
      {typeof prompt === 'string' && (
        <Part label={t('task')} className={css.prompt}>
          {prompt}
        </Part>
      )}
      {error && <Notice tone="error">{error.message}</Notice>}
      {value === null && call.result && <CallOutput call={call} />}
      {value?.failure && <Notice tone="error">{value.failure}</Notice>}
      {value?.answer && (
        <Part label={t(value.state === 'done' ? 'result' : 'lastWords')} className={css.answer}>
          <Markdown text={value.answer} />
        </Part>
      )}
      {value && <Controls {...value} />}
    </Stack>
  )
}

function Part({ label, className, children }: { label: string; className?: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <div className={css.label}>{label}</div>
      <ScrollBox className={className} label={label}>
        {children}
      </ScrollBox>
    </div>
  )
}

function Controls({ sessionId, state }: SubagentStatus): ReactNode {
  const { actions } = useWindow()
  const request = useRequest()
  const control = state === 'paused' ? 'agent.resume' : 'agent.continue'
  return (
    <Stack direction="row" gap={2}>
      <Button size="sm" icon={MessageSquare} onClick={() => actions.run('chat.open', { sessionId })}>
        {t('open')}
      </Button>
      {(state === 'paused' || state === 'interrupted') && (
        <Button size="sm" icon={Play} onClick={() => request(control, { sessionId })}>
          {t('resume')}
        </Button>
      )}
      {!isFinal(state) && (
        <Button size="sm" icon={CircleStop} onClick={() => request('subagents.stop', { sessionId })}>
          {t('stop')}
        </Button>
      )}
    </Stack>
  )
}
