import type { Agent } from './agent.ts'
import type { Awaitable, Message } from './messages.ts'
import type { Disposer } from './registry.ts'

export type PromptText = (input: { agent: Agent }) => Awaitable<string | undefined>

export interface PromptPart {
  name: string
  order: number
  /** `{{variables}}` are filled in a string. What a function returns is taken as it is. */
  text: string | PromptText
  /** For a section that a tool cannot be used without. It stays under a preset's fixed prompt. */
  essential?: boolean
}

export interface SystemPrompt {
  /** Stable text. Changing it costs the provider's cache. */
  section(part: PromptPart): Disposer
  /** Live state, read before each step and appended as a message when it changed. */
  context(part: PromptPart): Disposer
  variable(name: string, provider: PromptText): Disposer
  render(agent: Agent): Promise<string>
  /** The messages of live context that the next step will add. */
  contextUpdates?(agent: Agent): Promise<Message[]>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    systemPrompt: SystemPrompt
  }
}
