import { Target } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Context, SessionEvent } from '#sdk'
import { Button, Code, CodeBlock, Disclosure, Muted, Notice, Stack, useProjection, useWindow } from '#sdk/ui'
import css from './goals.module.css'
import { t } from './messages.ts'
import type { Check } from './state.ts'

export const name = 'goals'
export const inject = ['slots']

const TONES = { reached: 'success', claimed: 'info', dropped: 'info' } as const

export function apply({ slots }: Context): void {
  slots.add('chatDock', { id: name, order: 9, view: CurrentGoal })
  slots.add('chatRow', { id: 'goal-round', type: 'goal/round', view: RoundRow })
  slots.add('chatRow', { id: 'goal-ended', type: 'goal/ended', view: EndRow })
  // The goal's own row has said it.
  slots.add('turnEnding', { id: 'GOAL', view: () => null })
  slots.add('toolView', { id: 'goal_report', icon: Target, verb: () => t('verb'), object: () => '' })
}

function CurrentGoal({ sessionId }: { sessionId: string }): ReactNode {
  const { kernel, workbench } = useWindow()
  const goal = useProjection(sessionId, 'goal')
  if (!goal) return null
  const progress = t('progress', { round: goal.roundsDone + 1, rounds: goal.rounds })
  const summary = (
    <>
      <span className={css.progress}>
        {[t('goal'), progress, ...(goal.isChecking ? [t('checking')] : [])].join(' · ')}
      </span>
      <span className={css.text}>{goal.text}</span>
    </>
  )
  return (
    <section className={css.dock} aria-label={t('goal')}>
      <Disclosure summary={summary}>
        <div className={css.details}>
          <Stack gap={2}>
            {goal.check && (
              <div>
                {t('until')} <Code>{goal.check}</Code>
              </div>
            )}
            {goal.lastCheck && <CheckResult round={goal.roundsDone} check={goal.lastCheck} />}
            <div>
              <Button size="sm" onClick={() => void kernel.call('goals.drop', { sessionId }).catch(workbench.report)}>
                {t('drop')}
              </Button>
            </div>
          </Stack>
        </div>
      </Disclosure>
    </section>
  )
}

function CheckResult({ round, check }: { round: number; check: Check }): ReactNode {
  return (
    <Stack gap={2}>
      <Disclosure summary={t(check.passed ? 'passed' : 'failed', { round })}>
        <CodeBlock code={check.output} wrap maxHeight={200} />
      </Disclosure>
      {check.blocked && <Muted>{t('sandboxed')}</Muted>}
      {check.touched.length > 0 && <Notice tone="warning" title={t('touched', { paths: check.touched.join(', ') })} />}
    </Stack>
  )
}

function RoundRow({ event }: { event: SessionEvent }): ReactNode {
  return (
    event.type === 'goal/round' && event.data.check && <CheckResult round={event.data.round} check={event.data.check} />
  )
}

function EndRow({ event }: { event: SessionEvent }): ReactNode {
  if (event.type !== 'goal/ended') return null
  const { outcome, reason } = event.data
  return (
    <Notice tone={outcome in TONES ? TONES[outcome as keyof typeof TONES] : 'warning'} title={t(outcome)}>
      {reason && <span>{reason}</span>}
    </Notice>
  )
}
