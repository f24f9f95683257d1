import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { type Context, messageOf } from '#sdk'
import { within } from '#sdk/shared'
import { Absent, type Check, type Trial } from './check.ts'
import { connect, read, write } from './sandbox-checks.ts'
import { Script } from './script.ts'
import { keychain, terminal } from './system-checks.ts'
import { command, files, isolate, mcp, search } from './tool-checks.ts'

export interface Outcome {
  topic: string
  status: 'ok' | 'absent' | 'failed'
  detail: string
}

const CHECKS = [files, command, write, read, connect, search, terminal, keychain, mcp, isolate]
const SECONDS = 60

/** Once `stop` aborts, the check under way is cancelled, and no other starts. */
export async function* runChecks(
  ctx: Context,
  folder: string,
  stop: AbortSignal,
  checks: Check[] = CHECKS,
): AsyncGenerator<Outcome> {
  const script = new Script(ctx)
  for (const [index, check] of checks.entries()) {
    if (stop.aborted) return
    const [cwd, outside] = [join(folder, `${index}/我的 项目`), join(folder, `${index}/outside`)]
    for (const each of [cwd, outside]) mkdirSync(each, { recursive: true })
    const over = new AbortController()
    const signal = AbortSignal.any([stop, over.signal])
    const turn: Trial['turn'] = (calls, choices) => script.turn(cwd, signal, calls, choices)
    const outcome = await outcomeOf(check, { ctx, cwd, outside, turn, signal })
    over.abort()
    if (!stop.aborted) yield outcome
  }
}

async function outcomeOf(check: Check, trial: Trial): Promise<Outcome> {
  const { topic, seconds = SECONDS } = check
  try {
    const detail = await within(seconds * 1000, check.run(trial), () => new Error(`It did not finish in ${seconds} s.`))
    return { topic, status: 'ok', detail }
  } catch (error) {
    return { topic, status: error instanceof Absent ? 'absent' : 'failed', detail: messageOf(error) }
  }
}
