// The start and the early steps of `peers`, on Anthropic's protocol, which both harnesses speak through pi-ai.
import { stringify } from 'yaml'
import { writeFiles } from '../support/scene.ts'
import { type Figure, inTurn } from './figures.ts'
import { CONTEXT_WINDOW, type Run, runReading } from './harnesses.ts'
import { notes, sceneWithNotes, SHORT_ROUNDS, stepTime } from './peers.ts'

const API = 'anthropic-messages'

export async function measureAnthropic(): Promise<Figure[]> {
  const scene = await sceneWithNotes()
  const series = (rounds: number): Promise<Record<'Bridle' | 'pi', Run[]>> =>
    inTurn(rounds, ['Bridle', 'pi'], (harness) => runReading(harness, scene, notes(20), API))
  try {
    const scripted = {
      api: API,
      baseURL: scene.model.urls[API],
      models: [{ id: 'model', contextWindow: CONTEXT_WINDOW }],
    }
    writeFiles(scene.home, { 'settings.yaml': stringify({ model: 'scripted/model', providers: { scripted } }) })
    // This round fills the compile caches.
    await series(1)
    const runs = await series(SHORT_ROUNDS)
    const compared = (measure: string, read: (run: Run) => number): Figure => ({
      measure: `${measure}, on Anthropic's protocol`,
      unit: 'ms',
      samples: runs.Bridle.map(read),
      beside: [{ name: 'pi', samples: runs.pi.map(read), atMost: 0.8 }],
    })
    return [
      compared('start to first request', ({ arrivals }) => arrivals[0]!),
      compared('a step, steps 1–20', (run) => stepTime(run, 20)),
    ]
  } finally {
    await scene.close()
  }
}
