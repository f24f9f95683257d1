import { createHash } from 'node:crypto'
import { type Agent, type Context, createPluginMessage, textOf, type ToolExecution, type ToolResult } from '#sdk'
import { failed, keyOf } from './calls.ts'

interface Options {
  plugin: string
  warnAt: number
  stopAt: number
  waitingMs: number
}

interface Call {
  name: string
  failed: boolean
  /** Hashes of the call, and of the call with its result. */
  made: string
  answered: string
}

interface Step {
  calls: Call[]
  /** The programs that have made calls. They are judged by those, however their code is worded. */
  programs: Set<string>
  waited: boolean
}

interface Tally {
  known: Set<string>
  /** In how many steps each call was made since the last one that had something new. */
  counts: Map<string, number>
  /** Whether the model has been warned since then. */
  warned?: boolean
}

type Turn = { step: Step } & Record<'made' | 'answered', Tally>

const WAITS = /\b(sleep|wait|watch|setTimeout)/i
/** Clock times, Unix times, durations and ids, which differ in two runs of the same thing. */
const FLEETING =
  /\d+:\d\d(:\d\d)?([.,]\d+)?|\b1\d{9}[\d.]*|\b\d+([.,]\d+)? ?([mµun]?s|sec(ond)?s?)\b|\dm[\d.,]+s|\b\d+\.\d{3,}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi
/** A call whose results do differ may be getting somewhere, so it is let run this many times longer. */
const PATIENCE = 3

const hashOf = (text: string): string => createHash('sha1').update(text).digest('base64')
const newTally = (): Tally => ({ known: new Set(), counts: new Map() })

function newStep(): Step {
  return { calls: [], programs: new Set(), waited: false }
}

function pollsRunningJob({ name }: ToolExecution, { content, value }: ToolResult): boolean {
  const status = String(Object(value).status ?? textOf(content))
  return name === 'job_output' && /\bjob-\w+ is running\./.test(status)
}

/** Counts a step, and returns its call that has been repeated most. */
function countRepeats(turn: Turn, by: 'made' | 'answered'): { name: string; count: number } | undefined {
  const { known, counts } = turn[by]
  const calls = new Map(turn.step.calls.map((call) => [call[by], call]))
  if (turn.step.waited || [...calls.keys()].some((hash) => !known.has(hash))) {
    counts.clear()
    turn[by].warned = false
  }
  let most: { name: string; count: number } | undefined
  for (const [hash, call] of calls) {
    const count = (counts.get(hash) ?? 0) + 1
    known.add(hash)
    counts.set(hash, count)
    // A failure is part of a cycle, but has its own warning.
    if (!call.failed && count > (most?.count ?? 0)) most = { name: call.name, count }
  }
  return most
}

/** Notices calls that come round again, in a cycle of any length, while nothing new is seen or nothing new is tried. */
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
    const answered = hashOf(call + JSON.stringify(result.content).replaceAll(FLEETING, ''))
    step.calls.push({ name: exec.name, failed: failed(result), made: hashOf(call), answered })
    return next()
  })

  ctx.on('agent/pre-step', async ({ agent, step, messages }, next) => {
    if (step === 1 || messages.some(({ source }) => source.kind === 'user'))
      turns.set(agent, { step: newStep(), made: newTally(), answered: newTally() })
    const turn = turns.get(agent)
    if (!turn) return next()
    const [answered, made] = [countRepeats(turn, 'answered'), countRepeats(turn, 'made')]
    turn.step = newStep()
    const same = answered && {
      ...answered,
      tally: turn.answered,
      fact: `same ${answered.name} call gave the same result ${answered.count} times, with nothing new in between.`,
      warns: answered.count >= warnAt,
      stops: answered.count >= stopAt,
    }
    const alike = made && {
      ...made,
      tally: turn.made,
      fact: `same ${made.name} call was made ${made.count} times, with nothing else tried in between.`,
      warns: made.count >= stopAt * (PATIENCE - 1),
      stops: made.count >= stopAt * PATIENCE,
    }
    const stuck = [same, alike].find((repeat) => repeat?.stops)
    if (stuck) {
      const detail = { name: stuck.name, count: stuck.count }
      return {
        kind: 'reject',
        code: 'REPEATED_STEP',
        reason: `Paused, because the ${stuck.fact}`,
        detail,
        keepInput: true,
      }
    }
    const decision = await next()
    const noticed = [same, alike].find((repeat) => repeat?.warns && !repeat.tally.warned)
    if (!noticed || decision.kind === 'reject') return decision
    noticed.tally.warned = true
    const warning = `The ${noticed.fact} Use that result: take the next step, or answer the user.`
    return { ...decision, messages: [...decision.messages, createPluginMessage(plugin, warning)] }
  })
}
