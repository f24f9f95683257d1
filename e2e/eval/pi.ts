import type { AssistantMessage, Usage } from '@earendil-works/pi-ai'
import { normalizeBaseUrl } from '../../plugins/models/providers/base-url.ts'
import { installedPi, PI_FOLDER, setUpPi } from '../support/pi.ts'
import { runNode } from './confine.ts'
import { emptyOutcome, type Harness, type Outcome, STEP_LIMIT, withExit } from './harness.ts'
import type { Model } from './model.ts'

/** The events of `pi --mode json` that count. */
type PiEvent =
  | { type: 'message_end'; message: AssistantMessage | { role: 'user' | 'toolResult' } }
  | { type: 'tool_execution_end'; isError: boolean }
  | { type: 'compaction_end'; result?: { usage?: Usage } }
  | { type: 'turn_start' | 'message_update' | 'tool_execution_update' }

function providerFor({ id, entry, keyName }: Model): object {
  const { api, baseURL, headers, models = [] } = entry
  const { cost: _cost, ...model } = models.find((each) => each.id === id) ?? { id }
  if (api && !model.contextWindow)
    throw new Error(`Give ${id} a contextWindow in settings.yaml, so that pi has the same one, or pass --no-pi.`)
  return {
    api,
    headers,
    baseUrl: baseURL && normalizeBaseUrl(baseURL, api ?? ''),
    apiKey: keyName ? `$${keyName}` : 'none',
    ...(api ? { models: [model] } : { modelOverrides: { [id]: { ...model, id: undefined } } }),
  }
}

/** pi's defaults are for large windows. In one of 8,192 tokens it would summarise at every step. */
function settingsFor({ id, entry }: Model): object {
  const quarter = Math.floor((entry.models?.find((each) => each.id === id)?.contextWindow ?? Infinity) / 4)
  return { compaction: { reserveTokens: Math.min(16_384, 2 * quarter), keepRecentTokens: Math.min(20_000, quarter) } }
}

function addUsage(outcome: Outcome, usage?: Usage): void {
  if (!usage) return
  outcome.inputTokens += usage.input + usage.cacheRead + usage.cacheWrite
  outcome.outputTokens += usage.output
}

function count(outcome: Outcome, event: PiEvent): void {
  if (event.type === 'compaction_end') addUsage(outcome, event.result?.usage)
  if (event.type === 'tool_execution_end') {
    outcome.calls++
    if (event.isError) outcome.failedCalls++
  }
  if (event.type !== 'message_end' || event.message.role !== 'assistant') return
  const { usage, content, stopReason, errorMessage } = event.message
  addUsage(outcome, usage)
  outcome.stopped = stopReason === 'length' ? 'output limit' : errorMessage
  if (stopReason === 'error') return
  outcome.steps++
  outcome.answer = content.map((block) => (block.type === 'text' ? block.text : '')).join('')
}

/** pi has no sandbox and no limit on steps, so the whole of it is confined, and stopped from outside. */
export function pi(model: Model, confined: boolean): Harness {
  const providers = { [model.provider]: providerFor(model) }
  const entry = installedPi()
  return {
    name: 'pi',
    async run({ prompt, cwd, home, limits, record }) {
      const outcome = emptyOutcome()
      const exit = await runNode({
        args: [entry, '--mode', 'json', '--provider', model.provider, '--model', model.id, '--', prompt],
        cwd,
        env: { ...model.entry.options, ...model.env, ...setUpPi(home, providers, settingsFor(model)) },
        seconds: limits.seconds,
        confinement: confined ? { write: [cwd, home], read: [PI_FOLDER], network: true } : undefined,
        onLine(line, stop) {
          const event = JSON.parse(line) as PiEvent
          if (!event.type.endsWith('_update')) record(line)
          count(outcome, event)
          if (event.type !== 'turn_start' || outcome.steps < limits.steps) return
          outcome.stopped = STEP_LIMIT
          stop()
        },
      })
      return withExit(outcome, exit)
    },
  }
}
