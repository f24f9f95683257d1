// Tells an agent of the errors that its edits brought, as soon as the server has found them.
import {
  type Agent,
  type Context,
  createPluginMessage,
  maskDeep,
  maskFor,
  type Message,
  messageOf,
  type SessionEventMap,
} from '#sdk'
import { relative } from '#sdk/node/paths'
import { unlessAborted, within } from '#sdk/shared'
import { newErrors } from './new-errors.ts'
import type { Server } from './server.ts'
import type { Servers } from './servers.ts'

const MAX_TOLD = 20
const MAX_MESSAGE_CHARS = 500

/** For each file that changed, the blob of what it held when the agent last heard of it. */
export type Edits = Map<string, string | undefined>
type Found = SessionEventMap['language-server/errors'] & { unchecked: number }

interface Check {
  edits: Edits
  stop: AbortController
  done: Promise<void>
  found?: Found[]
}

export class Reports {
  private readonly checks = new WeakMap<Agent, Check>()
  /** A step does not wait for one that was late the last time. */
  private readonly slow = new WeakSet<Server>()
  private readonly complaints = new WeakMap<Agent, Set<string>>()

  constructor(
    private readonly ctx: Context,
    private readonly servers: Servers,
    private readonly waitMs: number,
    private readonly onUsed: (agent: Agent) => void,
  ) {}

  isChecking(agent: Agent): boolean {
    return this.checks.has(agent)
  }

  /** Checks these edits, with those that the agent has not heard of yet. It waits only for a quick server. */
  async check(agent: Agent, more: Edits, signal: AbortSignal): Promise<void> {
    const last = this.checks.get(agent)
    last?.stop.abort()
    const edits = new Map([...more, ...(last?.edits ?? [])])
    const byServer = await this.serversFor(agent, edits)
    this.checks.delete(agent)
    if (byServer.size === 0) return
    const stop = new AbortController()
    const runs = [...byServer].map(([server, changes]) => ({
      server,
      found: this.run(agent, server, changes, stop.signal),
    }))
    const done = Promise.all(runs.map(({ found }) => found)).then((found) => void (check.found = found))
    const check: Check = { edits, stop, done }
    this.checks.set(agent, check)
    if (runs.some(({ server }) => this.slow.has(server))) return
    await unlessAborted(
      within(this.waitMs, done, () => new Error()),
      signal,
    ).catch(() => {
      for (const { server } of runs) this.slow.add(server)
    })
  }

  /** What has been found by now, once. */
  take(agent: Agent): Message | undefined {
    const found = this.checks.get(agent)?.found?.filter(({ count, unchecked }) => count + unchecked > 0)
    if (found) this.checks.delete(agent)
    if (!found?.length) return undefined
    const parts = found.map(({ unchecked, ...data }) => {
      const { server } = data
      if (data.count > 0) agent.session.append('language-server/errors', data)
      if (unchecked > 0) agent.session.append('language-server/skipped', { server, count: unchecked })
      const lines = data.errors.map(({ path, line, column, message }) => `${path}:${line}:${column} ${message}`)
      const more = data.count > lines.length ? [`… and ${data.count - lines.length} more`] : []
      return [
        ...(data.count > 0
          ? [`${server} finds new errors since your edits. Mend those that your next edits will not:`]
          : []),
        ...lines,
        ...more,
        ...(unchecked > 0
          ? [`${server} did not check ${unchecked} of the changed files. The project's own build would.`]
          : []),
      ].join('\n')
    })
    return createPluginMessage('language-servers', parts.join('\n\n'))
  }

  private async serversFor(agent: Agent, edits: Edits): Promise<Map<Server, [string, string | undefined][]>> {
    const { workspace } = agent
    const byServer = new Map<Server, [string, string | undefined][]>()
    const isFull = this.ctx.permissions.rightsOf(agent).mode === 'full'
    for (const edit of edits) {
      const project = await this.servers.projectOf(workspace, edit[0])
      const server = project && (await this.servers.serverOf(workspace, project, isFull))
      if (server && !byServer.get(server)?.push(edit)) byServer.set(server, [edit])
    }
    return byServer
  }

  private async run(
    agent: Agent,
    server: Server,
    changes: [string, string | undefined][],
    signal: AbortSignal,
  ): Promise<Found> {
    const { workspace, session } = agent
    const { name } = server.project.program
    const began = Date.now()
    try {
      const { errors: all, unchecked } = await newErrors(this.ctx, workspace, server, changes, signal)
      if (Date.now() - began < this.waitMs) this.slow.delete(server)
      this.onUsed(agent)
      const errors = maskDeep(all.slice(0, MAX_TOLD), maskFor(agent)).map(({ path, line, column, message }) => ({
        path: relative(workspace.root, path).replaceAll('\\', '/'),
        line,
        column,
        message: message.slice(0, MAX_MESSAGE_CHARS).toWellFormed(),
      }))
      return { server: name, count: all.length, errors, unchecked }
    } catch (error) {
      const said = this.complaints.get(agent) ?? new Set()
      if (!said.has(name) && !signal.aborted && agent.status === 'running') {
        this.complaints.set(agent, said.add(name))
        session.append('language-server/failed', { server: name, reason: maskDeep(messageOf(error), maskFor(agent)) })
      }
      return { server: name, count: 0, errors: [], unchecked: 0 }
    }
  }
}
