import type { Agent } from '../agent.ts'
import type { Awaitable } from '../messages.ts'
import type { Disposer } from '../registry.ts'

/** Somewhere that the `recall` tool can search. */
export interface RecallSource {
  id: string
  /** A line for each find, the best first, which says where it is. */
  search(agent: Agent, query: string, signal: AbortSignal): Awaitable<string[]>
}

export interface Recall {
  register(source: RecallSource): Disposer
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    recall: Recall
  }
}
