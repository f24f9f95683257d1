import { stripVTControlCharacters } from 'node:util'
import { z } from 'zod'
import { type BackgroundJob, type Context, createPluginMessage, type ExitStatus } from '#sdk'
import { createBatch, createNotifier } from '#sdk/shared'
import { localAddressesIn } from '#sdk/shared/local-addresses'

export const name = 'jobs'
export const inject = ['agents', 'rpc']

export interface JobInfo extends Pick<BackgroundJob, 'id' | 'sessionId' | 'command'> {
  /** Absent while it runs. */
  exit?: ExitStatus
  addresses: string[]
}

declare module '#sdk/rpc' {
  interface RpcMethods {
    'jobs.stop'(input: { id: string }): void
  }
  interface RpcFeeds {
    'jobs.list'(input: { cwd: string }): JobInfo[]
    /** The end of its output. */
    'jobs.output'(input: { id: string }): string
  }
}

const OUTPUT_CHARS = 100_000
/** A server says where it listens as it starts. */
const ANNOUNCEMENT_CHARS = 50_000
const MAX_FINISHED = 20
const REFRESH_MS = 200

interface Entry {
  job: BackgroundJob
  exit?: ExitStatus
  head: string
  tail: string
}

export function apply(ctx: Context): void {
  const { agents, rpc } = ctx
  const entries = new Map<string, Entry>()
  const redraws = createNotifier()
  const changes = createBatch<void>(REFRESH_MS, () => redraws.notify())
  ctx.effect(() => changes.drop)

  ctx.on('job/started', (job) => {
    const entry: Entry = { job, head: '', tail: '' }
    entries.set(job.id, entry)
    changes.push()
    job.follow((text) => {
      if (entry.head.length < ANNOUNCEMENT_CHARS) entry.head += text.slice(0, ANNOUNCEMENT_CHARS)
      entry.tail = (entry.tail + text).slice(-OUTPUT_CHARS)
      changes.push()
    })
    void job.exited.then((exit) => {
      entry.exit = exit
      for (const old of [...entries.values()].filter((each) => each.exit).slice(0, -MAX_FINISHED))
        entries.delete(old.job.id)
      changes.push()
    })
  })

  ctx.on('session/deleting', (sessionId) => {
    for (const { job } of entries.values()) if (job.sessionId === sessionId) entries.delete(job.id)
    changes.push()
  })

  function infoOf({ job: { id, sessionId, command }, exit, head }: Entry): JobInfo {
    return { id, sessionId, command, exit, addresses: exit ? [] : localAddressesIn(stripVTControlCharacters(head)) }
  }

  const Id = z.object({ id: z.string() })
  rpc.state(
    'jobs.list',
    z.object({ cwd: z.string() }),
    ({ cwd }) => [...entries.values()].filter(({ job }) => job.cwd === cwd).map(infoOf),
    redraws.subscribe,
  )
  rpc.state('jobs.output', Id, ({ id }) => entries.get(id)?.tail ?? '', redraws.subscribe)
  rpc.method('jobs.stop', Id, async ({ id }) => {
    const entry = entries.get(id)
    if (!entry || entry.exit) return
    await entry.job.stop()
    agents.get(entry.job.sessionId)?.inject(createPluginMessage(name, `The user stopped ${id}.`))
  })
}
