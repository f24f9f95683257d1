import { setTimeout as sleep } from 'node:timers/promises'
import { z } from 'zod'
import { type Context, type FailureCode, type LlmFailure, PASSING_FAILURES } from '#sdk'

export const name = 'retry'
export const Config = z
  .strictObject({
    maxAttempts: z.int().positive().default(5).meta({ title: 'Attempts, the first included' }),
    baseDelayMs: z
      .number()
      .nonnegative()
      .default(500)
      .meta({ title: 'First wait in milliseconds, which then doubles' }),
    maxDelayMs: z
      .number()
      .nonnegative()
      .max(86_400_000)
      .default(300_000)
      .meta({ title: 'Longest wait that a provider may ask for, in milliseconds' }),
  })
  .meta({ title: 'Retries' })

/** Most limits are by the minute. With the defaults, the waits for one come to 75 seconds or more. */
const RATE_LIMIT_FACTOR = 10

const passing = new Set<FailureCode>(PASSING_FAILURES)

export function apply(ctx: Context, { maxAttempts, baseDelayMs, maxDelayMs }: z.infer<typeof Config>): void {
  function delayFor({ code, providerRetryAfterMs: asked }: LlmFailure, attempt: number): number {
    const first = baseDelayMs * (code === 'RATE_LIMIT' ? RATE_LIMIT_FACTOR : 1)
    // The jitter keeps sessions that failed together from coming back together.
    const backoff = Math.round(Math.min(first * 2 ** (attempt - 1) * (1 + Math.random() / 4), maxDelayMs))
    // A wait that the provider named and that has proved too short would use up the attempts in seconds.
    return attempt === 1 ? (asked ?? backoff) : Math.max(asked ?? 0, backoff)
  }

  ctx.on('agent/request-error', async ({ agent, turn, step, attempt, failure, signal }, next) => {
    const delayMs = delayFor(failure, attempt)
    if (!passing.has(failure.code) || attempt >= maxAttempts || delayMs > maxDelayMs) return next()

    agent.session.append('request/retry', { turn, step, attempt, maxAttempts, delayMs, failure })
    const waited = await sleep(delayMs, true, { signal }).catch(() => false)
    return waited ? { kind: 'retry' } : undefined
  })
}
