import type { BackgroundJob, Context } from '#sdk'
import { isWithin } from '#sdk/node'

/** What Bridle has in a folder, apart from its files. */
export interface Occupants {
  /** The files whose text in the editor is not saved. */
  unsaved: string[]
  /** The commands of its running jobs. */
  jobs: string[]
  sessions: number
}

export interface OccupantWatch {
  of(folder: string): Occupants
  stopJobs(folder: string): Promise<void>
}

export function watchOccupants(ctx: Context): OccupantWatch {
  const running = new Set<BackgroundJob>()
  const jobsIn = (folder: string): BackgroundJob[] => [...running].filter(({ cwd }) => isWithin(folder, cwd))

  ctx.on('job/started', (job) => {
    running.add(job)
    void job.exited.then(() => running.delete(job))
  })

  const unsavedIn = (folder: string): string[] =>
    (ctx.bail('editor/unsaved') ?? []).filter(({ cwd }) => isWithin(folder, cwd)).map(({ path }) => path)

  return {
    of: (folder) => ({
      unsaved: [...new Set(unsavedIn(folder))],
      jobs: jobsIn(folder).map(({ command }) => command),
      sessions: ctx.sessions.list().filter(({ id, cwd }) => isWithin(folder, cwd) && !ctx.bail('session/owner', id))
        .length,
    }),
    stopJobs: async (folder) => void (await Promise.all(jobsIn(folder).map((job) => job.stop()))),
  }
}
