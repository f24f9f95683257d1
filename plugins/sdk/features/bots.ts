import type { Agent } from '../agent.ts'
import type { GrantRule, PermissionMode } from '../approvals.ts'
import type { NoInput } from '../rpc.ts'
import type { TurnEndReason } from '../session-events.ts'
import type { Session } from '../session.ts'
import type { Spend } from './usage.ts'

export const AVATAR_ICONS = ['bot', 'book', 'news', 'code', 'pen', 'search', 'chart', 'sparkles'] as const
export const AVATAR_COLORS = ['blue', 'green', 'amber', 'red', 'violet', 'grey'] as const

export interface Avatar {
  icon: (typeof AVATAR_ICONS)[number]
  color: (typeof AVATAR_COLORS)[number]
}

/** All that the user decides of a bot. */
export interface BotProfile {
  /** No two bots have the same, whatever the case. `@name` mentions it. */
  name: string
  avatar: Avatar
  /** Its standing instructions. */
  role: string
  model?: string
  preset?: string
  cwd: string
  /** With `grants`, all the rights that it has while nobody attends it. */
  mode: PermissionMode
  grants: GrantRule[]
  /** For each run. */
  budget: Partial<Spend>
}

export interface Bot extends BotProfile {
  id: string
  /** Its lasting conversation. */
  sessionId: string
}

/** Work that does not come from the user's own hand. It runs as a turn of its own, with the bot's rights alone. */
export interface BotTask {
  /** Chosen by the sender. A session takes each id once, across restarts. */
  id: string
  from: { kind: 'routine' | 'bot' | 'room'; name: string }
  /** As the model reads it, under a line that says where it comes from and that it grants nothing. */
  text: string
}

export interface TaskOutcome {
  /** `aborted` too if the user took the task out of the inbox. */
  reason: TurnEndReason
  /** The last thing that the bot said in the turn. */
  text: string
  /** How many of its calls were denied, if any. */
  denied?: number
}

export interface Bots {
  /** Oldest first. */
  list(): Bot[]
  find(id: string): Bot | undefined
  /** Whatever the case. */
  named(name: string): Bot | undefined
  /** The bot that speaks in a session: its lasting conversation, or a seat. */
  of(session: Session): Bot | undefined
  /** The agent of its lasting conversation. Throws BOT_NOT_FOUND. */
  agentOf(id: string): Promise<Agent>
  /** A further session with the bot's role, model, memory, rights and budget, in the folder of `parent`. */
  seat(id: string, parent: Agent): Promise<Agent>
  /**
   * Resolves when the turn that takes the task has ended. With an id that the session has had, it starts nothing
   * twice: it gives that turn's outcome, `interrupted` if the kernel died in it. Throws SESSION_BUSY or, if the agent
   * is disposed before the task's first step, AGENT_GONE. After either it can be assigned again. A `signal` withdraws
   * a task that still waits its turn, and the call then throws its reason. One that has begun goes on.
   */
  assign(agent: Agent, task: BotTask, signal?: AbortSignal): Promise<TaskOutcome>
  /** The task that the latest turn is about. Nothing once the user has spoken since. */
  taskOf(session: Session): BotTask | undefined
}

export interface BotRow extends Bot {
  running: boolean
  /** Answers that the user has not seen. */
  unread: number
}

declare module '../rpc.ts' {
  interface RpcMethods {
    /** Without an id it makes a bot. */
    'bots.save'(input: { id?: string; profile: BotProfile }): Bot
    'bots.delete'(input: { id: string }): void
  }
  interface RpcFeeds {
    'bots.list'(input: NoInput): BotRow[]
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    bots: Bots
  }
  interface Events {
    'bots/changed'(): void
    /** Parallel, before the bot goes: let go of whatever belongs to it. */
    'bot/deleting'(id: string): void | Promise<void>
  }
}
