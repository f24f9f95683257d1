import { stripVTControlCharacters } from 'node:util'
import type { BackgroundJob, Context } from '#sdk'
import type { PageRules } from '#sdk/node'
import { localAddressesIn } from '#sdk/shared/local-addresses'

/** A server says where it listens as it starts. */
const ANNOUNCEMENT_CHARS = 50_000

/** A job this young may not listen yet. */
const STARTING_MS = 20_000

export interface JobPorts {
  wayTo(sessionId: string, port: number): ReturnType<PageRules['wayTo']>
  isStarting(sessionId: string): boolean
}

/**
 * Finds the way to a port of a session's running jobs. A job that shares its machine's loopback is taken at its word,
 * since it could reach that port itself.
 */
export function followJobs(ctx: Context): JobPorts {
  const jobs = new Map<BackgroundJob, { head: string; started: number }>()
  ctx.on('job/started', (job) => {
    const entry = { head: '', started: Date.now() }
    jobs.set(job, entry)
    const unfollow = job.follow((text) => {
      entry.head += text.slice(0, ANNOUNCEMENT_CHARS)
      if (entry.head.length > ANNOUNCEMENT_CHARS) unfollow()
    })
    void job.exited.then(() => (unfollow(), jobs.delete(job)))
  })

  const wayTo: JobPorts['wayTo'] = async (sessionId, port) => {
    for (const [job, { head }] of jobs) {
      if (job.sessionId !== sessionId) continue
      const socket = await job.connect?.(port)
      if (socket) return socket
      const announced = job.connect ? [] : localAddressesIn(stripVTControlCharacters(head))
      if (!announced.some((address) => Number(new URL(address).port) === port)) continue
      const { origin, connect } = ctx.workspaces.of(job.cwd)
      return origin ? connect?.(port) : 'network'
    }
    return undefined
  }
  const isStarting = (sessionId: string): boolean =>
    [...jobs].some(([job, { started }]) => job.sessionId === sessionId && Date.now() - started < STARTING_MS)
  return { wayTo, isStarting }
}
