import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'yaml'
import type { SessionEvent, TokenUsage, TurnEndReason } from '#sdk'
import { outcomeOf, resultOf } from '#sdk/shared/calls'
import { BIN } from '../support/cli.ts'
import { writeFiles } from '../support/scene.ts'
import { runNode } from './confine.ts'
import { emptyOutcome, type Harness, type Outcome, STEP_LIMIT, withExit } from './harness.ts'
import { type Model, USER_HOME } from './model.ts'

function describeStop(reason: TurnEndReason): string | undefined {
  if (reason.kind === 'completed') return undefined
  if (reason.kind === 'error') return reason.error.message
  if (reason.kind === 'blocked') return reason.code === 'BUDGET' ? STEP_LIMIT : (reason.reason ?? reason.kind)
  return reason.kind === 'max-tokens' ? 'output limit' : reason.kind
}

function addUsage(outcome: Outcome, usage?: TokenUsage): void {
  if (!usage) return
  outcome.inputTokens += usage.inputTokens + (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0)
  outcome.outputTokens += usage.outputTokens
}

/** What a subagent spends counts too, but its answer and its ending are not the task's. */
function count(outcome: Outcome, { type, data }: SessionEvent, isMain: boolean): void {
  if (type === 'assistant/message' || type === 'request/aside') addUsage(outcome, data.usage)
  if (type === 'assistant/message') outcome.steps++
  if (type === 'approval/asked') outcome.approvals++
  if (type === 'tool/result' || type === 'tool/code-result') {
    outcome.calls++
    if (outcomeOf(resultOf(data)) !== 'done') outcome.failedCalls++
  }
  if (!isMain) return
  if (type === 'assistant/message')
    outcome.answer = data.message.content.map((block) => (block.type === 'text' ? block.text : '')).join('')
  if (type === 'turn/end') outcome.stopped = describeStop(data.reason)
}

/** `bridle run` in `auto`, so commands are in Bridle's own sandbox, and whatever asks is refused. */
export function bridle({ provider, id, entry, env }: Model, preset: string): Harness {
  const presetFile = `presets/${preset}.yaml`
  return {
    name: preset,
    async run({ prompt, cwd, home, limits, record }) {
      const bridleHome = join(home, '.bridle')
      writeFiles(bridleHome, { 'settings.yaml': stringify({ providers: { [provider]: entry } }) })
      if (existsSync(join(USER_HOME, presetFile)))
        writeFiles(bridleHome, { [presetFile]: readFileSync(join(USER_HOME, presetFile)) })

      const outcome = emptyOutcome()
      let mainSession: string | undefined
      const options = { model: `${provider}/${id}`, preset, mode: 'auto', 'max-steps': limits.steps }
      const exit = await runNode({
        args: [BIN, 'run', '--json', ...Object.entries(options).map(([name, value]) => `--${name}=${value}`)],
        input: prompt,
        cwd,
        env: { ...env, HOME: home, BRIDLE_HOME: bridleHome },
        seconds: limits.seconds,
        onLine(line) {
          const event = JSON.parse(line) as SessionEvent & { session: string }
          if (event.type !== 'assistant/chunk' && event.type !== 'tool/output') record(line)
          count(outcome, event, event.session === (mainSession ??= event.session))
        },
      })
      return withExit(outcome, exit)
    },
  }
}
