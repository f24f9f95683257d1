// The kernel's agents and sessions, as a sandboxed plugin has them.
import type { Context } from '@deepseek-ai/cordis'
import type { Message, SessionEvent, SessionHeader } from '#sdk'
import { files } from './files.ts'
import { nameImages } from './images.ts'
import { dialect, folders, kernel, SCOPE } from './kernel.ts'

const STARTED = Date.now()

function dataFor({ type, data }: SessionEvent): unknown {
  if (type === 'user/message') return { ...data?.message, ...data }
  if (type !== 'request/header' || !data) return data
  const { system, tools, ...config } = data
  return { ...data, header: { system, tools, config } }
}

/** In dsh an event's `seq` is its index, the data of `user/message` is the message, and a header has its route under `config`. */
export function eventFor(event: SessionEvent): SessionEvent {
  if (!dialect.dsh) return event
  return { ...event, seq: event.seq - 1, data: nameImages(dataFor(event)) } as SessionEvent
}

export class GuestSession {
  readonly id: string
  private readonly mirror: SessionEvent[] = []
  private lastSeq = 0

  constructor(readonly header: SessionHeader) {
    this.id = header.id
    folders.add(header.cwd)
    if (!dialect.dsh) return
    const parent = (): unknown => kernel.ask('session.parent', header.id)
    Object.defineProperties(header, {
      parentSession: { get: parent, configurable: true },
      origin: { get: () => parent() && 'subagent', configurable: true },
    })
  }

  /** Those that the plugin may see. */
  get events(): readonly SessionEvent[] {
    for (let more = true; more;) {
      const page = kernel.ask('session.events', this.id, this.lastSeq) as {
        events: SessionEvent[]
        more: boolean
      }
      for (const event of page.events) this.take(event)
      more = page.more
    }
    return this.mirror
  }

  /** The first event since the plugin started. */
  get firstLiveSeq(): number {
    return this.events.findLastIndex(({ time }) => time < STARTED) + 1
  }

  /** dsh's number of the next event. */
  get seq(): number {
    return this.events.length
  }

  append(type: string, data: unknown): unknown {
    return eventFor(kernel.ask('session.append', this.id, type, data ?? null) as SessionEvent)
  }

  snapshotEvents(from?: number, to?: number): SessionEvent[] {
    return this.events.slice(from, to)
  }

  /** How a dsh plugin learns the session's model. */
  requestHeader(): object | undefined {
    const header = this.events.findLast((event) => event.type === 'request/header')?.data
    if (!header) return undefined
    const { system, tools, header: _, ...config } = header as typeof header & { header?: object }
    return { system, tools, config }
  }

  toJSON(): object {
    return { id: this.id }
  }

  deriveMessages(): unknown {
    const messages = kernel.ask('session.messages', this.id)
    return dialect.dsh ? nameImages(messages) : messages
  }

  private take(event: SessionEvent): void {
    const { mirror } = this
    while (dialect.dsh && mirror.length < event.seq - 1)
      mirror.push({ type: 'hidden', seq: mirror.length, time: event.time, data: {} } as never)
    mirror.push(eventFor(event))
    this.lastSeq = event.seq
  }
}

function createAgent(session: GuestSession, owner: () => Context): object {
  const { id } = session
  const drive =
    (action: string) =>
    (message?: Message): void =>
      void kernel.ask('agent.drive', id, action, action === 'cancel' ? undefined : message?.content)
  return {
    id,
    session,
    workspace: { root: session.header.cwd, fs: files },
    get status() {
      return kernel.ask('agent.status', id)
    },
    get options() {
      return kernel.ask('agent.model', id)
    },
    get ctx() {
      return owner().extend({ [SCOPE]: id, agent: this })
    },
    ...Object.fromEntries(
      ['followup', 'steer', 'inject', 'cancel', 'pause', 'resume'].map((action) => [action, drive(action)]),
    ),
    send: (message: Message, target: string, wakes: boolean) =>
      drive(target === 'next-turn' ? 'followup' : wakes ? 'steer' : 'inject')(message),
    whenIdle: () => kernel.call('agent.whenIdle', id),
    toJSON: () => ({ id }),
  }
}

/** One object for each session and agent, so that a plugin can use them as keys. */
export function reviveSessions(owner: () => Context): void {
  const known = new Map<string, { session: GuestSession; agent: object }>()

  function of(header: SessionHeader): { session: GuestSession; agent: object } {
    if (!known.has(header.id)) {
      const session = new GuestSession(header)
      known.set(header.id, { session, agent: createAgent(session, owner) })
    }
    return known.get(header.id)!
  }

  kernel.revivers.set('session', (header: SessionHeader) => of(header).session)
  kernel.revivers.set('agent', (header: SessionHeader) => of(header).agent)
}
