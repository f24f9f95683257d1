import { ShieldQuestion } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from 'react'
import type { Decision, PendingApproval } from '#sdk'
import {
  approvalTitle,
  approvalWords as t,
  Badge,
  Button,
  Form,
  GrantRuleText,
  Notice,
  Shortcut,
  TextInput,
  useArmed,
  useAsyncAction,
  useWindow,
} from '#sdk/ui'
import css from './card.module.css'
import { Subject } from './subject.tsx'

/** A click this soon was aimed at whatever stood here before. */
const ARMING_MS = 500

/** It never takes the focus and has no shortcuts, so no key meant for the composer can answer it. */
export function ApprovalCard({ approval, behind }: { approval: PendingApproval; behind: number }): ReactNode {
  const { kernel } = useWindow()
  const id = useId()
  const armed = useArmed(ARMING_MS)
  const [feedback, setFeedback] = useState('')
  const answer = useAsyncAction((decision: Decision) => kernel.call('approvals.answer', { id: approval.id, decision }))
  const ready = armed && !answer.pending

  function decide(decision: Decision): void {
    if (ready) void answer.run(decision)
  }

  const once = useRef<HTMLButtonElement>(null)
  const deny = useRef<HTMLButtonElement>(null)

  /** Shift+Tab would pass through the broader grants on its way from Deny. */
  function moveBetweenAnswers(event: KeyboardEvent): void {
    const next = { ArrowUp: once, ArrowDown: deny }[event.key]?.current
    if (!next || !(event.target instanceof HTMLButtonElement)) return
    event.preventDefault()
    next.focus()
  }

  const { rules, cause, reason } = approval
  return (
    <section
      className={css.card}
      data-awaits-answer
      role="alertdialog"
      aria-modal={false}
      aria-labelledby={`${id}-title`}
      aria-describedby={`${id}-why`}
    >
      <div className={css.heading}>
        <ShieldQuestion />
        <h2 id={`${id}-title`}>{approvalTitle(approval)}</h2>
        <span id={`${id}-why`} className={css.why} title={t(cause, { reason })}>
          {t(cause, { reason })}
        </span>
        {behind > 0 && <Badge>{t('more', { count: behind })}</Badge>}
      </div>
      <output className={css.announcement}>{armed && approvalTitle(approval)}</output>
      <Subject approval={approval} />
      <div className={css.answers} role="presentation" onKeyDown={moveBetweenAnswers}>
        {answer.error && <Notice tone="error">{answer.error}</Notice>}
        <div className={css.choices}>
          <span className={css.keyTip} aria-hidden>
            <Shortcut keys="↑" />
          </span>
          <Button
            ref={once}
            variant="primary"
            aria-disabled={!ready}
            onClick={() => decide({ outcome: 'allowed-once', scope: 'once' })}
          >
            {t('once')}
          </Button>
          {rules.length > 0 &&
            (['session', 'workspace', 'everywhere'] as const).map((scope) => (
              <Button
                key={scope}
                aria-disabled={!ready}
                aria-describedby={`${id}-rules`}
                onClick={() => decide({ outcome: 'allowed-once', scope })}
              >
                {t(scope)}
              </Button>
            ))}
        </div>
        {rules.length > 0 && (
          <div id={`${id}-rules`} className={css.rules}>
            <span>{t('saves')}</span>
            {rules.map((rule, index) => (
              <GrantRuleText key={index} rule={rule} />
            ))}
          </div>
        )}
        <Form onSubmit={() => decide({ outcome: 'rejected', feedback: feedback.trim() || undefined })}>
          <div className={css.denial}>
            <TextInput
              aria-label={t('feedback')}
              placeholder={t('feedback')}
              maxLength={10_000}
              value={feedback}
              onChange={(event) => setFeedback(event.target.value)}
            />
            <Button ref={deny} type="submit" aria-disabled={!ready}>
              {t('deny')}
            </Button>
          </div>
        </Form>
      </div>
    </section>
  )
}
