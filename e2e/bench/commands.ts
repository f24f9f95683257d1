// The time that a step takes when it runs `true`, with and without the sandbox.
import { hasBubblewrap } from '../launch/machine.ts'
import { runCli } from '../support/cli.ts'
import { createScene } from '../support/scene.ts'
import { type Figure, repeat } from './figures.ts'

const RUNS = 3
const STEPS = 20

export async function measureCommands(): Promise<Figure[]> {
  const figures = [await measureIn('full', 'step with a command, no sandbox')]
  return hasBubblewrap() ? [...figures, await measureIn('auto', 'step with a sandboxed command')] : figures
}

async function measureIn(mode: string, measure: string): Promise<Figure> {
  const scene = await createScene({ settings: { mode } })
  const { model } = scene
  try {
    const samples = await repeat(RUNS, async () => {
      model.requests.length = 0
      for (let step = 0; step <= STEPS; step++)
        model.script({ calls: [{ name: 'bash', args: { command: `true ${step}` } }] })
      model.script('Done')
      const { code, stderr } = await runCli(scene, ['run', 'Run it'])
      if (code !== 0 || stderr.includes('  ! ')) throw new Error(`The run failed:\n${stderr}`)
      // The first command also pays for the probe and the parser.
      return (model.requests[STEPS + 1]!.time - model.requests[1]!.time) / STEPS
    })
    return { measure, samples, unit: 'ms' }
  } finally {
    await scene.close()
  }
}
