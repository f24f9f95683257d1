// The kernel's agents and sessions, as a sandboxed plugin has them.
import type { Context } from '@deepseek-ai/cordis'
import type { Message, SessionEvent, SessionHeader } from '#sdk'
import { files } from './files.ts'
import { kernel, SCOPE } from './kernel.ts'

export class GuestSession {
  readonly id: string
  private readonly mirror: SessionEvent[] = []

  constructor(readonly header: SessionHeader) {
    this.id = header.id
  }

  /** Those that the plugin may see. */
  get events(): readonly SessionEvent[] {
    for (let more = true; more;) {
      const page = kernel.ask('session.events', this.id, this.mirror.at(-1)?.seq ?? 0) as {
        events: SessionEvent[]
        more: boolean
      }
      for (const event of page.events) this.mirror.push(event)
      more = page.more
    }
    return this.mirror
  }

  append(type: string, data: unknown): unknown {
    return kernel.ask('session.append', this.id, type, data ?? null)
  }

  toJSON(): object {
    return { id: this.id }
  }

  deriveMessages(): unknown {
    return kernel.ask('session.messages', this.id)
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
    get ctx() {
      return owner().extend({ [SCOPE]: id })
    },
    ...Object.fromEntries(
      ['followup', 'steer', 'inject', 'cancel', 'pause', 'resume'].map((action) => [action, drive(action)]),
    ),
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
