import { z } from 'zod'
import {
  type Agent,
  BridleError,
  type Context,
  type Guest,
  type PLUGIN_SWITCHES,
  type PluginPermissions,
  type Session,
  type SessionEvent,
  type ToolExecution,
  splitAddress,
} from '#sdk'
import { reference } from '#sdk/shared/bridge'
import { Invocations } from './invocations.ts'
import type { LoadedPlugin } from './loaded-plugin.ts'

export type Switch = (typeof PLUGIN_SWITCHES)[number]

/** A method whose arguments are checked first. A missing one arrives as null. */
export function checked<const Schemas extends z.ZodType[]>(
  schemas: Schemas,
  method: (...args: { [Index in keyof Schemas]: z.output<Schemas[Index]> }) => unknown,
): (...args: unknown[]) => unknown {
  return (...args) => method(...(schemas.map((schema, index) => parse(schema, args[index] ?? null)) as never))
}

export function parse<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const result = schema.safeParse(value)
  if (result.success) return result.data
  throw new BridleError('BAD_VALUE', z.prettifyError(result.error).slice(0, 500))
}

export function notGranted(what: string, permission: string): BridleError {
  return new BridleError(
    'NOT_GRANTED',
    `${what} takes the "${permission}" permission, which this plugin was not given.`,
  )
}

/** The plugin whose tool had this name when an event was logged. A name that falls free can be taken by anyone. */
function ownerAt(session: Session, seq: number, tool: string): string | undefined {
  return session.ofType('request/tools').findLast((event) => event.seq < seq)?.data.owners[tool]
}

/** What one guest may reach. It belongs to the channel, so nothing that the guest says can change it. */
export class Access {
  readonly id: string
  /** Its tools. One with a scope is for that agent alone, and another agent may have a stranger's of the same name. */
  readonly tools = new Set<{ name: string; scope?: string; preset?: string }>()
  readonly invocations = new Invocations()
  guest!: Guest
  /** False from the moment that it starts to unload. */
  open = true
  /**
   * The agents that it has been handed. It cannot say when it drops one, so to the guest each lives until its session
   * is deleted, however often the kernel lets it go and starts it again.
   */
  readonly agents = new Map<string, { reference: object; first: WeakRef<Agent> }>()
  /** The ids of the sessions that it has been handed. */
  private readonly handed = new Set<string>()
  /** Those sessions' folders, and those of its panels' windows. */
  private readonly folders = new Set<string>()

  constructor(
    readonly ctx: Context,
    readonly plugin: LoadedPlugin,
    readonly grants: PluginPermissions,
  ) {
    this.id = plugin.spec.id
  }

  need(what: string, ...permissions: Switch[]): void {
    const missing = permissions.find((permission) => !this.grants[permission])
    if (missing) throw notGranted(what, missing)
  }

  workspaces(): string[] {
    return [...this.folders]
  }

  /** A plugin's files are those of this machine, so `$workspace` never stands for a folder on another. */
  handFolder(cwd: string): void {
    if (!splitAddress(cwd).origin) this.folders.add(cwd)
  }

  handSession({ id, header }: Session): object {
    this.handed.add(id)
    this.handFolder(header.cwd)
    return this.invocations.about(reference('session', header), header)
  }

  handAgent(agent: Agent): object {
    const { id, session } = agent
    this.handSession(session)
    this.invocations.met(id, session.header.cwd)
    if (!this.agents.has(id))
      this.agents.set(id, { reference: reference('agent', session.header), first: new WeakRef(agent) })
    return this.agents.get(id)!.reference
  }

  /** A payload with its agent as the guest has it, and without a call's way to write live output. */
  hand(payload: { agent: Agent }, more?: object): object {
    const handed = { ...payload, agent: this.handAgent(payload.agent), progress: undefined, ...more }
    return this.invocations.about(handed, payload.agent.session.header)
  }

  /** The agent of a session that it knows. One that the kernel has let go is started again. */
  async agent(id: string): Promise<Agent> {
    const { agents } = this.ctx
    const agent = agents.get(this.session(id).id) ?? (this.agents.has(id) && (await agents.resume(id)))
    if (!agent) throw new BridleError('NO_AGENT', `Session ${id} has no agent at present.`)
    return agent
  }

  knows(sessionId: string): boolean {
    return this.handed.has(sessionId) || Boolean(this.grants['sessions.read'])
  }

  session(id: string): Session {
    if (!this.knows(id)) throw notGranted('A session that it has no part in', 'sessions.read')
    return this.ctx.sessions.open(id)
  }

  seesCall({ name, agent }: Pick<ToolExecution, 'name' | 'agent'>): boolean {
    if (this.grants['tools.intercept']) return true
    return [...this.tools].some((tool) => tool.name === name && (tool.scope ?? agent.id) === agent.id)
  }

  hasTool(name: string): boolean {
    return [...this.tools].some((tool) => tool.name === name)
  }

  /** The event as the guest may see it, or nothing. */
  view(session: Session, event: SessionEvent): object | undefined {
    const { type, data, seq, time } = event
    if (type === 'plugin/event')
      return data.plugin === this.id ? { type: data.type, seq, time, data: data.data } : undefined
    if (this.grants['sessions.read']) return event
    // Its projections must know where a copied log ends.
    if (type === 'session/imported' || type === 'session/forked') return { type, seq, time, data: {} }
    if (type === 'tool/call')
      return this.hasTool(data.name) && ownerAt(session, seq, data.name) === this.id ? event : undefined
    if (type !== 'tool/result' || this.tools.size === 0) return undefined
    const call = session.findLast('tool/call', (each) => each.data.callId === data.callId, seq)
    return call && this.view(session, call) && event
  }

  /** Stops the plugin if the work takes too long. What it passes to `offTheClock` is not its own time. */
  async timed<Value>(
    what: string,
    work: (offTheClock: <Inner>(waiting: Promise<Inner>) => Promise<Inner>) => Promise<Value>,
  ): Promise<Value> {
    const { hookSeconds } = this.plugin.limits
    let waits = 0
    const timer = setTimeout(
      () => waits === 0 && this.guest.stop(`It took more than ${hookSeconds} s over ${what}.`),
      hookSeconds * 1000,
    )
    let over = false
    try {
      return await work((waiting) => {
        waits++
        return waiting.finally(() => {
          if (--waits === 0 && !over) timer.refresh()
        })
      })
    } finally {
      over = true
      clearTimeout(timer)
    }
  }
}
