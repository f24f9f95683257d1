// The cost of `bridle run` itself, beside pi's and that of a bare HTTP client.
import { readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { createScene, type Scene } from '../support/scene.ts'
import { type Figure, inTurn } from './figures.ts'
import { CONTEXT_WINDOW, type Harness, HARNESSES, type Run, runReading } from './harnesses.ts'

export const SHORT_ROUNDS = 15
const LONG_ROUNDS = 5
const NOTES = Array.from({ length: 1000 }, (_, index) => `notes/${index + 1}.txt`)

export function sceneWithNotes(): Promise<Scene> {
  const files = Object.fromEntries(NOTES.map((name) => [name, `This is ${name}.\n`]))
  return createScene({ files, models: [{ contextWindow: CONTEXT_WINDOW }] })
}

export function notes(count: number): string[] {
  return Array.from({ length: count }, (_, index) => NOTES[index % NOTES.length]!)
}

/** The mean time of twenty steps, up to and including the one given. */
export function stepTime({ arrivals }: Pick<Run, 'arrivals'>, last: number): number {
  return (arrivals[last]! - arrivals[last - 20]!) / 20
}

function databaseFiles({ home }: Scene): string[] {
  return readdirSync(home).flatMap((name) => (name.includes('.db') ? [join(home, name)] : []))
}

/** All the databases of a home that has had this one run, search index included, in MB. */
export async function runFromEmpty(scene: Scene, steps: number): Promise<Run & { logMB: number }> {
  for (const file of databaseFiles(scene)) rmSync(file)
  const run = await runReading('Bridle', scene, notes(steps))
  return { ...run, logMB: databaseFiles(scene).reduce((sum, file) => sum + statSync(file).size, 0) / 1e6 }
}

/** The share of the requests in which some byte of the previous one's messages or tools is no longer in its place. */
function shareOfRewrites({ requests }: Run): number {
  const parts = requests.map((raw) => {
    const { messages, tools } = JSON.parse(raw) as { messages: unknown[]; tools: unknown }
    const [list, toolList] = [JSON.stringify(messages).slice(0, -1), JSON.stringify(tools)]
    if (!raw.includes(list) || !raw.includes(toolList)) throw new Error('A request is not plain JSON.')
    return { list, toolList }
  })
  const rewrites = parts
    .slice(1)
    .filter(({ list, toolList }, index) => !list.startsWith(parts[index]!.list) || toolList !== parts[index]!.toolList)
  return (100 * rewrites.length) / (parts.length - 1)
}

export async function measurePeers(): Promise<Figure[]> {
  const scene = await sceneWithNotes()
  const series = (rounds: number, steps: number): Promise<Record<Harness, Run[]>> =>
    inTurn(rounds, HARNESSES, async (harness) => {
      const run = await runReading(harness, scene, notes(steps))
      return { ...run, requests: run.requests.slice(0, 1) }
    })
  function compared(
    measure: string,
    unit: string,
    atMost: number | undefined,
    runs: Record<Harness, Run[]>,
    read: (run: Run) => number,
  ): Figure {
    const beside = [
      { name: 'pi', samples: runs.pi.map(read), atMost },
      { name: 'floor', samples: runs.floor.map(read) },
    ]
    return { measure, unit, samples: runs.Bridle.map(read), beside }
  }

  try {
    // This round fills the compile caches.
    await series(1, 20)
    const [short, medium, long] = [
      await series(SHORT_ROUNDS, 20),
      await series(LONG_ROUNDS, 200),
      await series(LONG_ROUNDS, 1000),
    ]
    const [half, whole] = [await runFromEmpty(scene, 500), await runFromEmpty(scene, 1000)]
    return [
      compared('start to first request', 'ms', 0.5, short, ({ arrivals }) => arrivals[0]!),
      compared('a step, steps 1–20', 'ms', 0.5, short, (run) => stepTime(run, 20)),
      compared('a step, steps 981–1000', 'ms', 0.3, long, (run) => stepTime(run, 1000)),
      compared('peak memory over 200 steps', 'MiB', 0.5, medium, ({ peakMiB }) => peakMiB),
      {
        ...compared('first request', 'KB', undefined, short, ({ requests }) => Buffer.byteLength(requests[0]!) / 1000),
        target: 12,
      },
      {
        measure: 'requests that change earlier messages or tools',
        samples: [shareOfRewrites(whole)],
        unit: '%',
        target: 0.1,
      },
      {
        measure: 'on disk, 1,000 steps',
        samples: [whole.logMB],
        unit: 'MB',
        target: 2,
        beside: [{ name: '500 steps', samples: [half.logMB], atMost: 2 }],
      },
    ]
  } finally {
    await scene.close()
  }
}
