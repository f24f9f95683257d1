import { UsageError } from '#sdk'
import { forStdout, note, print } from '#sdk/front-end'
import { EXIT, type ExitCode } from './exit-codes.ts'
import { checkpointsOf } from './undo.ts'
import { withKernel } from './with-kernel.ts'

/** Lists the versions of files that existed only while a command ran, or puts one back. */
export function versions(id: string, options: { restore?: string }): Promise<ExitCode> {
  return withKernel({}, async (ctx) => {
    const checkpoints = checkpointsOf(ctx)
    const agent = await ctx.agents.resume(id)
    const all = checkpoints.versions(agent.session)
    if (options.restore === undefined) {
      if (all.length === 0) note('This session has no replaced versions.')
      for (const [index, { path, time }] of all.entries())
        print(forStdout(`${index + 1}  ${new Date(time).toISOString()}  ${path}`))
      return EXIT.done
    }
    const version = all[Number(options.restore) - 1]
    if (!version)
      throw new UsageError(`This session has no version ${options.restore}. Leave out --restore to list them.`)
    await checkpoints.restoreVersion(agent, { path: version.path, blob: version.state.blob })
    print(forStdout(`Restored ${version.path}`))
    return EXIT.done
  })
}
