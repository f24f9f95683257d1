// For whom a guest is working. One guest serves every session, so this decides which workspace a request is about.
import { z } from 'zod'
import { splitAddress, type ToolExecution } from '#sdk'
import type { Acting } from '#sdk/shared/plugin-guest'

/** What a guest says of itself. It can only choose among the sessions that it has been handed. */
export const Claim = z.object({ ticket: z.int(), sessionId: z.string() }).nullable()
export type Claim = z.infer<typeof Claim>

interface Subject {
  /** Absent for a panel, which belongs to a window's folder. */
  sessionId?: string
  cwd: string
  /** It runs a tool or a command, and does not just hear of something. */
  asked?: boolean
  exec?: ToolExecution
}

export interface Invocation extends Subject {
  over: AbortSignal
  /** What it has set going, and has to wait for at its end. */
  leftovers: Promise<unknown>[]
}

export class Invocations {
  private readonly subjects = new WeakMap<object, Subject>()
  private readonly running = new Map<number, Invocation>()
  /** The folder of each agent that the guest has been handed, the latest last. */
  private readonly agents = new Map<string, string>()
  private lastTicket = 0

  met(sessionId: string, cwd: string): void {
    this.agents.delete(sessionId)
    this.agents.set(sessionId, cwd)
  }

  /** Marks a first argument as being about a session. */
  about(payload: object, { id, cwd }: { id?: string; cwd: string }): object {
    this.subjects.set(payload, { sessionId: id, cwd })
    return payload
  }

  asked(payload: object, exec?: ToolExecution): object {
    Object.assign(this.subjects.get(payload)!, { asked: true, exec })
    return payload
  }

  async during<Value>(payload: unknown, call: (acting: Acting | null) => Promise<Value>): Promise<Value> {
    const subject = this.subjects.get(payload as object)
    if (!subject) return call(null)
    const [ticket, ending, leftovers] = [++this.lastTicket, new AbortController(), []]
    this.running.set(ticket, { ...subject, over: ending.signal, leftovers })
    try {
      return await call(subject.sessionId ? { ticket, sessionId: subject.sessionId, cwd: subject.cwd } : null)
    } finally {
      this.running.delete(ticket)
      ending.abort()
      if (leftovers.length > 0) await Promise.allSettled(leftovers)
    }
  }

  /** The workspaces on this machine that it is working for now. */
  folders(): string[] {
    return [...this.running.values()].map(({ cwd }) => cwd).filter((cwd) => !splitAddress(cwd).origin)
  }

  /** An isolate cannot tell for whom its code runs. While one of its tools does, it keeps to the workspaces at work. */
  get runsTool(): boolean {
    return [...this.running.values()].some(({ exec }) => exec)
  }

  /** The one that is claimed. With no claim, one that is running in a fitting folder: a tool's before any other. */
  find(claim: Claim, fits: (cwd: string) => boolean = () => true): Invocation | undefined {
    const claimed = claim && this.running.get(claim.ticket)
    if (claim) return claimed?.sessionId === claim.sessionId ? claimed : undefined
    const fitting = [...this.running.values()].filter(({ cwd }) => fits(cwd))
    return fitting.findLast(({ exec }) => exec) ?? fitting.at(-1)
  }

  /** The session that answers for a request, even if nothing is running. */
  sessionOf(claim: Claim, fits: (cwd: string) => boolean = () => true): string | undefined {
    return (
      claim?.sessionId ?? this.find(null, fits)?.sessionId ?? [...this.agents].findLast(([, cwd]) => fits(cwd))?.[0]
    )
  }
}
