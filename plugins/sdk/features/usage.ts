import type { Agent } from '../agent.ts'
import type { Message } from '../messages.ts'
import type { Disposer } from '../registry.ts'
import type { Session } from '../session.ts'

export const MEASURES = ['steps', 'toolCalls', 'tokens', 'cost', 'seconds'] as const
export type Measure = (typeof MEASURES)[number]

/** Cost is in US dollars. Seconds leave out the time spent waiting for approval. */
export type Spend = Record<Measure, number>

export interface Usage {
  /** What the latest turn and the whole session have spent so far, their children included. */
  spent(session: Session): { turn: Spend; session: Spend }
  /** The live agent that this session's spending counts against. */
  parentOf(session: Session): Agent | undefined
  /** The size of the conversation as the provider last counted it, plus an estimate of what has come since. */
  contextTokens(agent: Agent, estimate?: (messages: readonly Message[]) => number): Promise<number>
}

export interface Budgets {
  /** Limits for each turn of an agent, where they are below those of the settings. The user can still raise them. */
  limit(limits: (agent: Agent) => Partial<Spend> | undefined): Disposer
}

export interface Compaction {
  /** Summarises all but the end of the conversation. Returns whether the model's view shrank. */
  compact(agent: Agent, signal: AbortSignal, focus?: string): Promise<boolean>
}

export interface UsageStatus {
  spent: Spend
  inputTokens: number
  cachedTokens: number
  /** Whether some of the tokens have no known price. */
  unpriced: boolean
  contextTokens: number
  contextWindow?: number
}

declare module '../rpc.ts' {
  interface RpcFeeds {
    'usage.status'(input: { sessionId: string }): UsageStatus
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    usage: Usage
    budgets: Budgets
    compaction: Compaction
  }
}
