// A sandbox is laid out once, as its process starts, while the user goes on working in the same folders.
import { setTimeout } from 'node:timers/promises'
import type { Confinement, Context } from '#sdk'
import { isWithin } from '#sdk/node'
import type { Layout } from './layout.ts'
import { watchForReplacements } from './replaced-paths.ts'
import type { SharedFiles } from './shared-files.ts'
import { UnlockedGit } from './unlocked-git.ts'

export const ROUND_MS = 2000

export interface Supervision {
  /** Settles if the process must be ended. */
  lapsed: Promise<void>
  /** Call it once the process has ended. */
  end(this: void): Promise<void>
}

interface Running extends Pick<Confinement, 'writable' | 'background'> {
  git: UnlockedGit
  /** Settles once it has ended and its repositories have been looked over. */
  stop(this: void, path: string): Promise<void>
}

/** Keeps each running process's confinement true, and has the process ended where that cannot be done. */
export class Supervisor {
  /** Those that can make a repository. */
  private readonly running = new Set<Running>()

  constructor(
    private readonly ctx: Context,
    private readonly sharedFiles: SharedFiles,
  ) {}

  /** What the user has approved in a repository could not be told from what such a job does there. */
  async stopJobsThatReach(controls: string[]): Promise<void> {
    for (const { background, git, stop } of controls.length > 0 ? this.running : []) {
      const control = background && git.made().find((path) => controls.includes(path))
      if (control) await stop(control)
    }
  }

  /** `mounts`: the layout is made of mounts, which can be lost. */
  watch(confinement: Confinement, layout: Layout, mounts: boolean): Supervision {
    const { level, sealed, writable, background } = confinement
    const [lapse, ended, over] = [Promise.withResolvers<void>(), Promise.withResolvers<void>(), new AbortController()]
    function stop(path: string): Promise<void> {
      if (!over.signal.aborted) confinement.onLapsed?.(path)
      over.abort()
      lapse.resolve()
      return ended.promise
    }

    const git = level === 'strict' && !sealed ? new UnlockedGit(confinement, layout, this.ctx) : undefined
    const entry = git && { writable, background, git, stop }
    if (entry) this.running.add(entry)
    const mounted = mounts ? layout.rules.filter(({ path }) => !git || !layout.gitConfigs.includes(path)) : []
    const replacements = watchForReplacements(mounted, (path) => void stop(path))

    const round = async (): Promise<void> => {
      replacements.check()
      const suspect = background && !this.hasCommandIn(writable) && (await git?.firstSuspect())
      if (suspect) return void stop(suspect)
      await this.sharedFiles.separate(confinement, 'settled')
    }
    void (async (): Promise<void> => {
      while (await setTimeout(ROUND_MS, true, { signal: over.signal, ref: false }).catch(() => false))
        await round().catch((error: unknown) => {
          this.ctx.logger.warn(error)
          void stop(writable.join(', '))
        })
    })()

    return {
      lapsed: lapse.promise,
      end: async () => {
        over.abort()
        replacements.close()
        await git?.screen().finally(() => {
          this.running.delete(entry!)
          ended.resolve()
        })
      },
    }
  }

  /** A new repository is then most likely that command's, and is looked over when it ends. */
  private hasCommandIn(folders: string[]): boolean {
    const overlaps = (path: string): boolean => folders.some((each) => isWithin(each, path) || isWithin(path, each))
    return [...this.running].some(({ background, writable }) => !background && writable.some(overlaps))
  }
}
