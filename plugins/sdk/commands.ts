import type { Agent } from './agent.ts'
import type { Awaitable, ContentBlock } from './messages.ts'
import type { Disposer } from './registry.ts'
import type { Workspace } from './workspace.ts'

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

/** A `/name` that goes to the model as a message, with instructions that a plugin adds. One called `a:b` also answers to `b`. */
export interface PromptCommand {
  name: string
  description: string
  argumentHint?: string
}

export interface Commands {
  register(command: CommandDefinition): Disposer
  names(): string[]
  /** For a line that is about to be sent as a message: throws if it starts with a `/name` that means nothing. */
  refuseUnknown(agent: Agent, line: string): Promise<void>
  /** The command that a line names. */
  find(agent: Agent, line: string): CommandDefinition | undefined
  /** Runs the command that a line names, and logs its result. Nothing if the line names none, as a path does. */
  run(agent: Agent, line: string, options?: CommandOptions): Promise<CommandResult> | undefined
}

declare module './rpc.ts' {
  interface RpcFeeds {
    /** With `cwd`, also the skills and the commands in files that can be typed there. */
    'commands.list'(input: { cwd?: string }): PromptCommand[]
    /** Whether a command of the session is under way. */
    'commands.running'(input: { sessionId: string }): boolean
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    commands: Commands
  }
  interface Events {
    /** Parallel. Unless `isThorough`, what was found a moment ago will do. */
    'commands/prompts'(
      query: { workspace: Workspace; agent?: Agent; isThorough: boolean },
      add: (command: PromptCommand) => void,
    ): Awaitable<void>
  }
}
