import type { Agent } from '../agent.ts'

export interface Goals {
  /** Takes the place of the session's goal. It starts no turn. Throws a UsageError for an empty text or check. */
  set(agent: Agent, goal: { text: string; check?: string }): void
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    goals: Goals
  }
}
