// What a page may reach: as much as its session's commands or, for a preview, as the rules of its folder allow.
import { setTimeout as sleep } from 'node:timers/promises'
import { type Agent, type Context, type Effect, type FsTarget, isKeptFromPages, isLoopback, type Workspace } from '#sdk'
import { grantsHost, isWithin, type PageRules } from '#sdk/node'
import type { JobPorts } from './job-ports.ts'

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]']
const POLL_MS = 200

export interface Owner {
  workspace: Workspace
  /** Absent for a preview. */
  agent?: Agent
}

export class Rights {
  /** What was allowed for the present page, and the hosts that the user has allowed in the tab. */
  once: readonly Effect[] = []
  byUser: Effect[] = []

  constructor(
    private readonly ctx: Context,
    private readonly jobs: JobPorts,
    readonly owner: Owner,
  ) {}

  /** Why no grant can open it, if that is so. */
  hostDenial(hostname: string, port: number): string | undefined {
    const { policy } = this.ctx
    if (policy.deniesHost(hostname)) return `policy.yaml forbids ${hostname}.`
    // It may listen on every address of this machine.
    const isHere = isLoopback(new URL(`http://${hostname}`)) || /^[\d.]+$|^\[|^[^.]+$|\.local$/.test(hostname)
    return isHere && this.ctx.bail('server/listens', port) ? 'A page cannot reach Bridle itself.' : policy.fault()
  }

  /** Waits for a job that has only just started to listen there. */
  async awaitJob(hostname: string, port: number, signal: AbortSignal): Promise<void> {
    const id = this.owner.agent?.id ?? ''
    while (LOOPBACK_NAMES.includes(hostname) && this.jobs.isStarting(id)) {
      const way = await this.jobs.wayTo(id, port)
      if (typeof way === 'object') way.destroy()
      if (way) return
      await sleep(POLL_MS, undefined, { signal })
    }
  }

  async wayTo(hostname: string, port: number): ReturnType<PageRules['wayTo']> {
    const { permissions } = this.ctx
    const { agent, workspace } = this.owner
    if (this.hostDenial(hostname, port)) return undefined
    const toJob = agent && LOOPBACK_NAMES.includes(hostname) && (await this.jobs.wayTo(agent.id, port))
    if (toJob) return toJob
    const { mode, grants } = agent ? permissions.rightsOf(agent) : { grants: permissions.rulesIn(workspace) }
    const granted = [...this.once, ...this.byUser, ...grants]
    return mode === 'full' || (await grantsHost(granted, hostname, port, workspace.sandbox)) ? 'network' : undefined
  }

  async fileDenial({ targetKey: path, requestedPath, inside }: FsTarget): Promise<string | undefined> {
    const { policy, permissions } = this.ctx
    const { agent, workspace } = this.owner
    const effects: Effect[] = [
      { kind: 'read', path, inside, ...(requestedPath !== path && { requested: requestedPath }) },
    ]
    const denial = await policy.check({ name: 'browser', effects, agent: agent ?? { workspace } })
    if (denial) return denial
    // A page can draw what it reads, and no secret is masked in a picture.
    if ([path, requestedPath].some((each) => isKeptFromPages(each.slice(inside ? workspace.root.length : 0))))
      return 'No page is given secret files, or Git’s own.'
    const { mode, grants } = agent ? permissions.rightsOf(agent) : { grants: permissions.rulesIn(workspace) }
    const isGranted = [...this.once, ...grants].some((each) => 'path' in each && isWithin(each.path, path))
    return inside || mode === 'full' || isGranted ? undefined : 'It is outside the workspace, and was not allowed.'
  }
}
