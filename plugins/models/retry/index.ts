import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { type Context, type FailureCode, PASSING_FAILURES } from '#sdk'

export const name = 'retry'
export const Config = z.strictObject({
  /** Counts the first request too. */
  maxAttempts: z.int().positive().default(5),
  /** Doubles with each attempt. */
  baseDelayMs: z.number().nonnegative().default(500),
  /** A provider that asks for a longer wait than this is not tried again. */
  maxDelayMs: z.number().nonnegative().max(86_400_000).default(300_000),
})

const passing = new Set<FailureCode>(PASSING_FAILURES)

export function apply(ctx: Context, { maxAttempts, baseDelayMs, maxDelayMs }: z.infer<typeof Config>): void {
  /** The jitter keeps sessions that failed together from coming back together. */
  const backoff = (attempt: number): number =>
    Math.round(Math.min(baseDelayMs * 2 ** (attempt - 1) * (1 + Math.random() / 4), maxDelayMs))

  ctx.on('agent/request-error', async ({ agent, turn, step, attempt, failure, signal }, next) => {
    const delayMs = failure.providerRetryAfterMs ?? backoff(attempt)
    if (!passing.has(failure.code) || attempt >= maxAttempts || delayMs > maxDelayMs) return next()

    agent.session.append('request/retry', { turn, step, attempt, maxAttempts, delayMs, failure })
    const waited = await sleep(delayMs, true, { signal }).catch(() => false)
    return waited ? { kind: 'retry' } : undefined
  })
}
