// The usual size and ten times it, for sessions, workspaces and tool output.
import { execFileSync } from 'node:child_process'
import { createScene, type Scene, writeFiles } from '../support/scene.ts'
import { calling } from '../support/script.ts'
import type { StreamedReply } from '../support/scripted-model.ts'
import { type Figure, inTurn } from './figures.ts'
import { runBridle } from './harnesses.ts'
import { recordTurn } from './long-sessions.ts'

const ROUNDS = 3

interface Trial {
  measure: string
  /** The usual size, and its unit. */
  size: [number, string]
  /** Makes the thing at a size, and says how to run on it. */
  prepare(scene: Scene, size: number): Promise<{ args: string[]; call?: StreamedReply; expected: string }>
}

const TRIALS: Trial[] = [
  {
    measure: 'one more turn in a session of',
    size: [1000, 'steps'],
    async prepare(scene, steps) {
      const id = await (await recordTurn(scene))(steps)
      return { args: ['--resume', id], expected: `Answer ${steps / 10}.` }
    },
  },
  {
    measure: 'a `grep` in',
    size: [10_000, 'files'],
    async prepare({ cwd }, count) {
      const files = Array.from({ length: count }, (_, index) => [
        `${index % 100}/${index}.ts`,
        `export const n${index} = ${index}\n`,
      ])
      writeFiles(cwd, Object.fromEntries(files))
      execFileSync('git', ['init', '-q'], { cwd })
      return { args: [], call: calling('grep', { pattern: `n${count - 1} ` }), expected: `= ${count - 1}` }
    },
  },
  {
    measure: 'a command that prints',
    size: [50, 'MB'],
    async prepare(_, megabytes) {
      const command = `yes 'a line of output, 一行输出' | head -c ${megabytes}000000; echo; echo $((6 * 7))nd`
      return { args: ['--mode', 'auto'], call: calling('bash', { command }), expected: '42nd' }
    },
  },
]

async function measureTrial({ measure, size: [usual, unit], prepare }: Trial): Promise<Figure[]> {
  const sizes = { usual, tenfold: usual * 10 }
  const scenes: Scene[] = []
  async function ready(size: number): Promise<() => Promise<{ seconds: number; peakMiB: number }>> {
    const scene = await createScene({ models: [{ contextWindow: 100_000_000 }] })
    scenes.push(scene)
    const { args, call, expected } = await prepare(scene, size)
    return async () => {
      const { arrivals, requests, peakMiB } = await runBridle(scene, args, call ? [call, 'Done'] : ['Done'])
      if (!requests.at(-1)?.includes(expected)) throw new Error(`The model never saw "${expected}".`)
      return { seconds: arrivals.at(-1)! / 1000, peakMiB }
    }
  }
  try {
    const runs = { usual: await ready(sizes.usual), tenfold: await ready(sizes.tenfold) }
    const samples = await inTurn(ROUNDS, ['usual', 'tenfold'], (size) => runs[size]())
    const named = (size: number): string => `${size.toLocaleString('en')} ${unit}`
    const figure = (what: string, key: 'seconds' | 'peakMiB', figureUnit: string): Figure => ({
      measure: `${measure} ${named(sizes.tenfold)}: ${what}`,
      unit: figureUnit,
      samples: samples.tenfold.map((run) => run[key]),
      beside: [{ name: named(usual), samples: samples.usual.map((run) => run[key]) }],
    })
    return [figure('time', 'seconds', 's'), figure('peak memory', 'peakMiB', 'MiB')]
  } finally {
    for (const scene of scenes) await scene.close()
  }
}

export async function measureTenfold(): Promise<Figure[]> {
  const figures: Figure[] = []
  for (const trial of TRIALS) figures.push(...(await measureTrial(trial)))
  return figures
}
