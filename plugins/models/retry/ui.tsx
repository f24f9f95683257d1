import { type ReactNode, useEffect, useState } from 'react'
import { type Context, PASSING_FAILURES, type SessionEvent } from '#sdk'
import { defineMessages, Disclosure, Muted, translate } from '#sdk/ui'

export const name = 'retry'
export const inject = ['slots']

const t = defineMessages({
  RATE_LIMIT: 'The provider is limiting requests',
  SERVER: 'The provider failed to answer',
  NETWORK: 'The provider could not be reached',
  TIMEOUT: 'The provider took too long',
  INCOMPLETE: 'The answer broke off',
  other: 'The request failed',
  waiting: '{{cause}}. Trying again in {{seconds}} s (attempt {{next}} of {{total}})',
  failed: '{{cause}} (attempt {{attempt}} of {{total}})',
})

export function apply(ctx: Context): void {
  ctx.slots.add('chatRow', { id: 'retry', type: 'request/retry', view: RetryRow })
}

function RetryRow({ event, latest }: { event: SessionEvent; latest: boolean }): ReactNode {
  const { time, data } = event as SessionEvent<'request/retry'>
  const { attempt, maxAttempts: total, delayMs, failure } = data
  const seconds = useSecondsUntil(latest ? time + delayMs : 0)
  const cause = t(PASSING_FAILURES.find((code) => code === failure.code) ?? 'other')
  const summary =
    seconds > 0 ? t('waiting', { cause, seconds, next: attempt + 1, total }) : t('failed', { cause, attempt, total })
  return (
    <Disclosure summary={summary}>
      <Muted>{translate(failure.cause ?? failure.message)}</Muted>
    </Disclosure>
  )
}

function useSecondsUntil(deadline: number): number {
  const [now, setNow] = useState(Date.now)
  const left = deadline - now
  useEffect(() => {
    if (left <= 0) return
    const timer = setTimeout(() => setNow(Date.now()), left % 1000 || 1000)
    return () => clearTimeout(timer)
  }, [left])
  return Math.ceil(left / 1000)
}
