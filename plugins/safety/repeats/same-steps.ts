import { createHash } from 'node:crypto'
import { type Agent, type Context, createPluginMessage, textOf, type ToolExecution, type ToolResult } from '#sdk'
import { failed, keyOf } from './calls.ts'

interface Options {
  plugin: string
  warnAt: number
  stopAt: number
  waitingMs: number
}

interface Step {
  /** By a hash of the call and its result. */
  calls: Map<string, { name: string; failed: boolean }>
  /** The programs that have made calls. They are judged by those, however their code is worded. */
  programs: Set<string>
  waited: boolean
}

interface Turn {
  step: Step
  known: Set<string>
  /** In how many steps each call was made since the last one that showed something new. */
  counts: Map<string, number>
  /** Whether the model has been warned since then. */
  warned?: boolean
}

const WAITS = /\b(sleep|wait|watch|setTimeout)/i

function newStep(): Step {
  return { calls: new Map(), programs: new Set(), waited: false }
}

function pollsRunningJob({ name }: ToolExecution, { content, value }: ToolResult): boolean {
  const status = String(Object(value).status ?? textOf(content))
  return name === 'job_output' && /\bjob-\w+ is running\./.test(status)
}

/** Closes a step, and returns its call that has been repeated most. */
function countRepeats(turn: Turn): { name: string; count: number } | undefined {
  const { step, known, counts } = turn
  turn.step = newStep()
  if (step.waited || [...step.calls.keys()].some((hash) => !known.has(hash))) {
    counts.clear()
    turn.warned = false
  }
  let most: { name: string; count: number } | undefined
  for (const [hash, call] of step.calls) {
    const count = (counts.get(hash) ?? 0) + 1
    known.add(hash)
    counts.set(hash, count)
    // A failure is part of a cycle, but has its own warning.
    if (!call.failed && count > (most?.count ?? 0)) most = { name: call.name, count }
  }
  return most
}

/** Notices calls that come round again with the same results, in a cycle of any length, while nothing new is seen. */
export function watchSameSteps(ctx: Context, { plugin, warnAt, stopAt, waitingMs }: Options): void {
  const turns = new WeakMap<Agent, Turn>()

  ctx.on('tools/execute', async (exec, next) => {
    const started = performance.now()
    const result = await next()
    const turn = turns.get(exec.agent)
    const slept = performance.now() - started >= waitingMs && WAITS.test(keyOf(exec))
    if (turn && (slept || pollsRunningJob(exec, result))) turn.step.waited = true
    return result
  })

  ctx.on('tools/result', (exec, result, next) => {
    const step = turns.get(exec.agent)?.step
    if (!step) return next()
    if (exec.parentCallId) step.programs.add(exec.parentCallId)
    const call = step.programs.has(exec.callId) ? exec.name : keyOf(exec)
    const hash = createHash('sha1').update(call).update(JSON.stringify(result.content)).digest('base64')
    step.calls.set(hash, { name: exec.name, failed: failed(result) })
    return next()
  })

  ctx.on('agent/pre-step', async ({ agent, step, messages }, next) => {
    if (step === 1 || messages.some(({ source }) => source.kind === 'user'))
      turns.set(agent, { step: newStep(), known: new Set(), counts: new Map() })
    const turn = turns.get(agent)
    const repeat = turn && countRepeats(turn)
    if (!repeat) return next()
    const { name, count } = repeat
    const fact = `same ${name} call gave the same result ${count} times, with nothing new in between.`
    if (count >= stopAt) {
      const reason = `Paused, because the ${fact}`
      return { kind: 'reject', code: 'REPEATED_STEP', reason, detail: { name, count }, keepInput: true }
    }
    const decision = await next()
    if (count < warnAt || turn.warned || decision.kind === 'reject') return decision
    turn.warned = true
    const warning = `The ${fact} Use that result: take the next step, or answer the user.`
    return { ...decision, messages: [...decision.messages, createPluginMessage(plugin, warning)] }
  })
}
