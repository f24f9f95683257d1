import { type Agent, type Context, createPluginMessage } from '#sdk'
import { failed, keyOf } from './calls.ts'

interface Options {
  plugin: string
  warnAt: number
  stopAt: number
  waitingMs: number
}

interface Streak {
  /** The calls of each of its steps, with their results. */
  signature: string
  name: string
  count: number
}

interface Step {
  calls: { name: string; key: string }[]
  /** A call waited, which is how polling looks, or failed, which is counted by itself. */
  excused: boolean
  before?: Streak
}

function streakAfter({ calls, excused, before }: Step): Streak | undefined {
  if (excused || !calls[0]) return undefined
  const signature = calls
    .map(({ key }) => key)
    .sort()
    .join('\n')
  return { signature, name: calls[0].name, count: before?.signature === signature ? before.count + 1 : 1 }
}

/** Notices steps in a row that make the same calls and get the same results. */
export function watchSameSteps(ctx: Context, { plugin, warnAt, stopAt, waitingMs }: Options): void {
  const steps = new WeakMap<Agent, Step>()

  ctx.on('tools/execute', async ({ agent }, next) => {
    const started = performance.now()
    const result = await next()
    const step = steps.get(agent)
    if (step && performance.now() - started >= waitingMs) step.excused = true
    return result
  })

  ctx.on('tools/result', (exec, result, next) => {
    const step = steps.get(exec.agent)
    if (!step || exec.parentCallId) return next()
    step.calls.push({ name: exec.name, key: keyOf(exec) + JSON.stringify(result.content) })
    step.excused ||= failed(result)
    return next()
  })

  ctx.on('agent/pre-step', async ({ agent, step }, next) => {
    const last = steps.get(agent)
    const streak = last && step > 1 ? streakAfter(last) : undefined
    steps.set(agent, { calls: [], excused: false, before: streak })
    if (!streak) return next()
    const { name, count } = streak
    const fact = `same ${name} call gave the same result ${count} times in a row.`
    if (count >= stopAt) {
      const reason = `Stopped, because the ${fact}`
      return { kind: 'reject', code: 'REPEATED_STEP', reason, detail: { name, count }, keepInput: true }
    }
    const decision = await next()
    if (count !== warnAt || decision.kind === 'reject') return decision
    const warning = `The ${fact} Use that result: take the next step, or answer the user.`
    return { ...decision, messages: [...decision.messages, createPluginMessage(plugin, warning)] }
  })
}
