import type { Agent } from './agent.ts'
import type { Awaitable, ContentBlock } from './messages.ts'
import type { Disposer } from './registry.ts'
import type { NoInput } from './rpc.ts'

export interface CommandResult {
  kind: 'success' | 'error'
  text: string
}

/** What the user starts by typing `/name`. */
export interface CommandDefinition {
  name: string
  description: string
  /** Its handler passes `attached` on. Any other command is refused if something is attached. */
  takesAttachments?: boolean
  handler(input: {
    agent: Agent
    rawInput: string
    attached: ContentBlock[]
    signal: AbortSignal
  }): Awaitable<CommandResult>
}

export interface CommandOptions {
  signal?: AbortSignal
  /** Of the submission. It is logged, so that one that is sent again can be told. */
  id?: string
  attached?: ContentBlock[]
}

export interface Commands {
  register(command: CommandDefinition): Disposer
  /** The command that a line names. */
  find(agent: Agent, line: string): CommandDefinition | undefined
  /** Runs the command that a line names, and logs its result. Nothing if the line names none, as a path does. */
  run(agent: Agent, line: string, options?: CommandOptions): Promise<CommandResult> | undefined
}

declare module './rpc.ts' {
  interface RpcFeeds {
    'commands.list'(input: NoInput): Pick<CommandDefinition, 'name' | 'description'>[]
    /** Whether a command of the session is under way. */
    'commands.running'(input: { sessionId: string }): boolean
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    commands: Commands
  }
}
