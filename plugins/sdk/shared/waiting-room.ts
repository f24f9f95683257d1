import type { Context } from '@deepseek-ai/cordis'
import { createNotifier } from './notifier.ts'

export type Waiting<Request> = Request & { id: string }

/** Requests that wait for a person, oldest first. Any window may answer one, and the first answer wins. */
export class WaitingRoom<Request extends object, Answer> {
  private readonly entries = new Map<string, { request: Waiting<Request>; settle(answer?: Answer): void }>()
  private readonly changes = createNotifier()
  readonly subscribe = this.changes.subscribe

  /** Resolves to nothing if the signal aborts or the room is cleared first. */
  ask(request: Request, signal: AbortSignal): Promise<Answer | undefined> {
    if (signal.aborted) return Promise.resolve(undefined)
    return new Promise((resolve) => {
      const id = crypto.randomUUID()
      const withdraw = (): void => settle()
      const settle = (answer?: Answer): void => {
        signal.removeEventListener('abort', withdraw)
        this.entries.delete(id)
        this.changes.notify()
        resolve(answer)
      }
      signal.addEventListener('abort', withdraw)
      this.entries.set(id, { request: { ...request, id }, settle })
      this.changes.notify()
    })
  }

  /** Whether the request was still waiting. */
  answer(id: string, answer: Answer): boolean {
    const entry = this.entries.get(id)
    entry?.settle(answer)
    return entry !== undefined
  }

  list(): Waiting<Request>[] {
    return [...this.entries.values()].map(({ request }) => request)
  }

  clear(isMeant: (request: Request) => boolean = () => true): void {
    for (const entry of this.entries.values()) if (isMeant(entry.request)) entry.settle()
  }
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    /** The sessions whose calls now wait in a room. */
    'waiting-room/changed'(room: object, sessionIds: string[]): void
  }
}

/** For what a session's calls ask. It is withdrawn when the user has that session wrap up, or the plugin unloads. */
export function waitingRoomForCalls<Request extends { sessionId: string }, Answer>(
  ctx: Context,
): WaitingRoom<Request, Answer> {
  const room = new WaitingRoom<Request, Answer>()
  room.subscribe(() => {
    const sessionIds = room.list().map(({ sessionId }) => sessionId)
    ctx.emit('waiting-room/changed', room, sessionIds)
  })
  ctx.effect(() => () => room.clear())
  ctx.on('session/event', ({ id }, { type }) => {
    if (type === 'turn/wrap-up') room.clear(({ sessionId }) => sessionId === id)
  })
  return room
}
