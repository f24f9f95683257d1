// Fifty subagents at work together, while keys are typed into their parent's composer.
import type { ElectronApplication } from '@playwright/test'
import { createScene } from '../support/scene.ts'
import type { StreamedReply } from '../support/scripted-model.ts'
import { delegation } from '../support/subagents.ts'
import { send } from '../support/window.ts'
import type { Figure } from './figures.ts'
import { inWindow, longestTask, now, typeUntil } from './window.ts'

const AGENTS = 50
const READS = 10
const WORDS = 40
const WORD_MS = 20
const QUIET_KEYS = 20

async function peakMemory(electron: ElectronApplication): Promise<Record<'kernel' | 'window', number>> {
  const metrics = await electron.evaluate(({ app }) => app.getAppMetrics())
  const peakOf = (matches: (process: (typeof metrics)[number]) => boolean): number =>
    metrics.find(matches)!.memory.peakWorkingSetSize / 1024
  return { kernel: peakOf(({ name }) => name === 'Bridle kernel'), window: peakOf(({ type }) => type === 'Tab') }
}

export async function measureAgents(): Promise<Figure[]> {
  const roles = Array.from({ length: AGENTS }, (_, index) => `reader ${index + 1}`)
  const files = Object.fromEntries(Array.from({ length: READS }, (_, index) => [`${index}.txt`, 'a line\n'.repeat(50)]))
  const scene = await createScene({ files, patch: [{ id: 'subagent', config: { maxRunning: AGENTS } }] })
  const steps = new Map<string, number>()
  const everyoneStarted = Promise.withResolvers<void>()
  let startedAt = 0

  function childReply(role: string): StreamedReply {
    const step = steps.get(role) ?? 0
    steps.set(role, step + 1)
    if (step === 0 && steps.size === AGENTS) {
      startedAt = performance.now()
      everyoneStarted.resolve()
    }
    const calls = step < READS ? [{ name: 'read', args: { file_path: `${step}.txt` } }] : []
    // No child gets past its first step until all are at work.
    return { text: 'word '.repeat(WORDS), chunkDelayMs: WORD_MS, calls, hold: everyoneStarted.promise }
  }

  scene.model.script({ calls: roles.map((role) => delegation(role, { background: true })) })
  scene.model.otherwise(({ raw }) => {
    const role = /will see\.\\n\\nPlay the ([^.]+)\./.exec(raw)?.[1]
    if (role) return childReply(role)
    return raw.match(/The result of subagent/g)?.length === AGENTS ? 'Every result is in.' : 'Waiting.'
  })

  try {
    return await inWindow(scene, async (page, electron) => {
      const quiet = await typeUntil(page, (typed) => typed === QUIET_KEYS)
      const before = await peakMemory(electron)
      const since = await now(page)
      await send(page, 'Read everything')
      const sentAt = performance.now()
      await page
        .getByRole('button', { name: /^Subagent/ })
        .first()
        .waitFor()
      let seconds = 0
      const working = page
        .waitForFunction(() => document.body.textContent.includes('Every result is in.'), undefined, {
          polling: 100,
          timeout: 300_000,
        })
        .finally(() => (seconds = (performance.now() - sentAt) / 1000))
      const [keys] = await Promise.all([typeUntil(page, () => seconds > 0), working])
      if ([...steps.values()].some((count) => count !== READS + 1)) throw new Error('A subagent did not finish.')
      const after = await peakMemory(electron)

      const during = `with ${AGENTS} agents`
      return [
        { measure: `until all ${AGENTS} agents are at work`, samples: [(startedAt - sentAt) / 1000], unit: 's' },
        { measure: 'until every result is in', samples: [seconds], unit: 's' },
        { measure: 'composer, key to paint, before', samples: quiet, unit: 'ms' },
        { measure: `composer, key to paint, ${during}`, samples: keys, unit: 'ms', target: 100 },
        { measure: `longest task ${during}`, samples: [await longestTask(page, since)], unit: 'ms' },
        ...(['kernel', 'window'] as const).flatMap((part) => [
          { measure: `${part}'s peak memory, before`, samples: [before[part]], unit: 'MiB' },
          { measure: `${part}'s peak memory ${during}`, samples: [after[part]], unit: 'MiB' },
        ]),
      ]
    })
  } finally {
    await scene.close()
  }
}
