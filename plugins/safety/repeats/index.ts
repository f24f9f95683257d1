import { z } from 'zod'
import { type Agent, type Context, createPluginMessage } from '#sdk'
import { failed, keyOf } from './calls.ts'
import { watchSameSteps } from './same-steps.ts'

export const name = 'repeats'
export const inject = ['permissions']
export const Config = z
  .strictObject({
    warnAt: z.int().min(2).default(3).meta({ title: 'Repeats before the model is warned' }),
    stopAt: z.int().min(2).default(5).meta({ title: 'Failures before the turn stops' }),
    stopSameAt: z.int().min(2).default(10).meta({ title: 'Identical results before the turn pauses' }),
    waitingMs: z
      .int()
      .positive()
      .default(2000)
      .meta({ title: 'Milliseconds from which a sleep counts as waiting, and may repeat' }),
  })
  .meta({ title: 'A call that keeps repeating' })

interface Failures {
  name: string
  count: number
}

/** Notices a call that fails again and again within a turn while nothing is changed in between. */
export function apply(ctx: Context, { warnAt, stopAt, stopSameAt, waitingMs }: z.infer<typeof Config>): void {
  watchSameSteps(ctx, { plugin: name, warnAt, stopAt: stopSameAt, waitingMs })
  const { permissions } = ctx
  const failures = new WeakMap<Agent, Map<string, Failures>>()

  ctx.on('tools/result', async (exec, result, next) => {
    const { agent, signal } = exec
    const seen = failures.get(agent)
    if (!seen || signal.aborted) return next()
    if (failed(result)) {
      const count = (seen.get(keyOf(exec))?.count ?? 0) + 1
      seen.set(keyOf(exec), { name: exec.name, count })
      const warning = `The same ${exec.name} call has now failed ${count} times. Try another way, or tell the user.`
      if (count === warnAt) agent.inject(createPluginMessage(name, warning))
    } else if (seen.size > 0) {
      seen.delete(keyOf(exec))
      if (!(await permissions.onlyReads(exec))) seen.clear()
    }
    return next()
  })

  // The turn can only stop between steps, and a program could go on retrying, and asking, within one.
  ctx.on('tools/pre-execute', (exec, next) => {
    const count = (exec.parentCallId && failures.get(exec.agent)?.get(keyOf(exec))?.count) || 0
    return count < stopAt ? next() : { kind: 'deny', reason: `The same call has already failed ${stopAt} times.` }
  })

  ctx.on('agent/pre-step', ({ agent, step }, next) => {
    if (step === 1) failures.set(agent, new Map())
    const stuck = [...(failures.get(agent)?.values() ?? [])].find(({ count }) => count >= stopAt)
    if (!stuck) return next()
    const reason = `Stopped, because the same ${stuck.name} call failed ${stuck.count} times with nothing changed in between.`
    return { kind: 'reject', code: 'REPEATED_FAILURE', reason, detail: { ...stuck }, keepInput: true }
  })
}
