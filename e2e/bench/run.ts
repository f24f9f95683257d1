// The cost of `bridle run` itself, against a scripted model that answers at once.
import { runCli } from '../support/cli.ts'
import { createScene } from '../support/scene.ts'
import { type Figure, repeat } from './figures.ts'

const RUNS = 7
const STEPS = 20

export async function measureRun(): Promise<Figure[]> {
  const scene = await createScene({ files: { 'note.txt': 'A small file.\n' } })
  const { model } = scene
  try {
    const samples = await repeat(RUNS, async () => {
      model.requests.length = 0
      for (let step = 0; step < STEPS; step++)
        model.script({ calls: [{ name: 'read', args: { file_path: 'note.txt' } }] })
      model.script('Done')
      const started = performance.now()
      const { code, stderr } = await runCli(scene, ['run', 'Read the note'])
      if (code !== 0 || stderr.includes('  ! ')) throw new Error(`The run failed:\n${stderr}`)
      const [first, last] = [model.requests[0]!, model.requests[STEPS]!]
      return {
        start: first.time - started,
        step: (last.time - first.time) / STEPS,
        bytes: Buffer.byteLength(first.raw),
      }
    })
    return [
      { measure: 'start to first request', samples: samples.map(({ start }) => start), unit: 'ms', target: 500 },
      { measure: `time per step, steps 1–${STEPS}`, samples: samples.map(({ step }) => step), unit: 'ms', target: 10 },
      {
        measure: 'size of the first request',
        samples: samples.map(({ bytes }) => bytes / 1000),
        unit: 'KB',
        target: 12,
      },
    ]
  } finally {
    await scene.close()
  }
}
