import { type Context, UsageError } from '#sdk'
import { note, onStopSignal, patchOfDivergence, print } from '#sdk/front-end'
import { transcriptsOf } from './sessions.ts'
import { EXIT, type ExitCode } from './exit-codes.ts'

export async function replay(ctx: Context, file: string, cwd: string, json?: boolean): Promise<ExitCode> {
  const service = ctx.get('replay')
  if (!service) throw new UsageError('The replay plugin is off. Enable its row in the profile.')
  const { agent, play } = await service.prepare(await transcriptsOf(ctx).read(file), cwd)
  onStopSignal(() => agent.cancel())
  if (!json) note(`Session ${agent.id}, a replay of ${file}`)

  const { steps, answer, divergence } = await play()
  if (!divergence) {
    if (!json) print(answer)
    note(`The replay matched the recording (model answers: ${steps}).`)
    return EXIT.done
  }
  const { summary, ending } = divergence
  note(`bridle: The replay diverged at ${summary}\n--- recorded\n+++ actual\n${patchOfDivergence(divergence)}`)
  return ending?.kind === 'blocked' && ending.code === 'BUDGET' ? EXIT.budget : EXIT.failed
}
