import { stripVTControlCharacters } from 'node:util'
import type { BackgroundJob, Context } from '#sdk'
import type { PageRules } from '#sdk/node'
import { localAddressesIn } from '#sdk/shared/local-addresses'

/** A server says where it listens as it starts. */
const ANNOUNCEMENT_CHARS = 50_000

export type WayToJob = (sessionId: string, port: number) => ReturnType<PageRules['wayTo']>

/**
 * Finds the way to a port of a session's running jobs. A job that shares this machine's loopback is taken at its word,
 * since it could reach that port itself.
 */
export function followJobs(ctx: Context): WayToJob {
  const jobs = new Map<BackgroundJob, string>()
  ctx.on('job/started', (job) => {
    if (ctx.get('workspaces')?.of(job.cwd).origin) return
    jobs.set(job, '')
    const unfollow = job.follow((text) => {
      const head = (jobs.get(job) ?? '') + text.slice(0, ANNOUNCEMENT_CHARS)
      jobs.set(job, head)
      if (head.length > ANNOUNCEMENT_CHARS) unfollow()
    })
    void job.exited.then(() => (unfollow(), jobs.delete(job)))
  })

  return async (sessionId, port) => {
    for (const [job, head] of jobs) {
      if (job.sessionId !== sessionId) continue
      const socket = await job.connect?.(port)
      if (socket) return socket
      const announced = job.connect ? [] : localAddressesIn(stripVTControlCharacters(head))
      if (announced.some((address) => Number(new URL(address).port) === port)) return 'network'
    }
    return undefined
  }
}
