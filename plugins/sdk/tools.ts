import type { Agent, StepContext } from './agent.ts'
import type { AskCause } from './approvals.ts'
import type { ToolSchema } from './llm.ts'
import type { Awaitable, Json, JsonObject, ResultBlock, ToolCallBlock } from './messages.ts'
import type { Disposer } from './registry.ts'

/** What a tool says that a call will do. Paths may be relative to the workspace. */
export type DeclaredEffect =
  | { kind: 'read' | 'write'; path: string }
  /** `unconfined` asks to run outside the sandbox. */
  | { kind: 'run'; command: string; cwd?: string; unconfined?: true }
  | { kind: 'net'; host: string }
  /** A variable of the user's environment that looks like a secret. */
  | { kind: 'variable'; name: string }

/** An effect as it is judged and shown: paths are real, and `inside` says whether they lie in the workspace. */
export type Effect =
  /** `requested` is the absolute path as written, present when a link made the real one differ. */
  | { kind: 'read' | 'write'; path: string; inside: boolean; requested?: string }
  | { kind: 'run'; command: string; cwd: string; inside: boolean; unconfined?: true }
  | { kind: 'net'; host: string }
  | { kind: 'variable'; name: string }
  /** The tool declared nothing, so it may do anything. */
  | { kind: 'unknown' }

/** What the user is shown before approving a change to a file. `patch` is a unified diff. */
export type CallPreview = { kind: 'diff'; path: string; patch: string }

export interface ToolExecution<Args = JsonObject> {
  readonly callId: string
  /** The call whose program made this one. */
  readonly parentCallId?: string
  readonly name: string
  /** Frozen once `tools/pre-execute` is over. */
  readonly arguments: Args
  readonly agent: Agent
  readonly signal: AbortSignal
  /** Empty until `tools/pre-execute` is over. */
  readonly effects: readonly Effect[]
  /** As in the tool's definition. */
  readonly granted?: boolean
  /** As in the call. */
  readonly sandboxed?: boolean
  /** Shows output while the call runs. It is batched and bounded, and the model does not see it. */
  progress(text: string): void
}

export interface ToolResult {
  isError: boolean
  content: ResultBlock[]
  value?: Json
  error?: { message: string }
  meta?: JsonObject
  /** What the pipeline made of the call. The model finds it at the end of the content; a program's caller passes it on. */
  notices?: string[]
  /** Until `tools/post-execute` is over: the whole text, where the content is cut. */
  uncut?: string
}

export interface ToolDefinition<Args = JsonObject, Value = unknown> extends ToolSchema {
  execute(args: Args, exec: ToolExecution<Args>): Awaitable<Value>
  /** Without it, a string is text and anything else is JSON. */
  output?: {
    schema?: JsonObject
    /** In place of `schema` where the tool checks its value itself: it only tells programs the value's type. */
    returns?: JsonObject
    render(args: Args, value: Value): Awaitable<ResultBlock[]>
    /** What a program gets, where the rendered text is cut or dressed for the model. */
    whole?(value: Value): Json | undefined
    /** The text without the cut that `render` made, if it made one. */
    uncut?(value: Value): string | undefined
    /** What the tool's view needs beyond the content. */
    meta?(args: Args, value: Value): JsonObject
  }
  /** What the user is asked about, where `name` had to be respelled past recognition. */
  label?: string
  /** Only a preset that names it, in `tools` or `with`, offers it. Any other tool is in every preset that lists none. */
  optIn?: boolean
  /**
   * For a tool that a task will seldom need: what it is for, in a few words. A request gives only its name and this,
   * until the session has asked for the tool or called it. A call by name always works.
   */
  onDemand?: string
  /** Like `onDemand`, for one of so many that a request does not even name it. Its plugin offers a search. */
  searchOnly?: boolean
  /**
   * Other names that models give an argument, each with the name that it has here. Where the value differs too, a
   * function gives the arguments that it stands for, or nothing if it cannot tell. Case, `_` and `-` need no alias.
   */
  argumentAliases?: Record<string, string | ((value: Json, written: JsonObject) => JsonObject | undefined)>
  /** The schemas, by name, of arguments that are understood but take no room in a request. */
  unlistedParameters?: JsonObject
  /**
   * The arguments that are paths, such as `file_path` or `files.path`. Where there is no such file and one name alone
   * looks the same, the argument becomes that name before anything judges the call.
   */
  pathArguments?: string[]
  /** The same for paths within the text of an argument. Each function gives that text with its paths as `find` spells them. */
  pathsWithin?: Record<string, (text: string, find: (path: string) => Promise<string>) => Promise<string>>
  /** It can do no more than these tools together, so an agent that has them may give it to a subagent. */
  noMoreThan?: string[]
  /** While it answers false, the agent has no such tool. */
  isAvailable?(agent: Agent): boolean
  /** While it answers true, the agent has the tool even if its preset does not list it. */
  isNeeded?(agent: Agent): boolean
  /** It runs programs that call the other tools. While it is offered, the model reaches those only through it. */
  runsPrograms?: boolean
  /** It makes no sense in a program, so the model always calls it itself. */
  direct?: boolean
  /** With `direct`: programs can call it too. */
  inPrograms?: boolean
  /** Run again under the same id, a call that was cut off goes on where it was. */
  resumable?: boolean
  timeoutMs?: number
  /** What is wrong with the arguments, in place of the pipeline's check. A foreign schema never runs in the kernel. */
  check?(this: void, args: JsonObject): Awaitable<string | undefined>
  isConcurrencySafe?(args: Args): Awaitable<boolean>
  finalizeContent?(exec: ToolExecution<Args>, result: ToolResult): Awaitable<ResultBlock[] | undefined>
  /** An empty list means that the call touches nothing outside the session. Without it, the call always asks. */
  effects?(args: Args, agent: Agent): DeclaredEffect[]
  /** Its effects are all that the user granted its plugin, and Bridle holds it to them. `auto` does not ask for them again. */
  granted?: boolean
  /** It takes the place of the tool of its name, for the agents that it is registered for. */
  replaces?: boolean
  /** Called before the user is asked. It throws if the call cannot work, which spares the question. */
  preview?(args: Args, exec: ToolExecution<Args>): Promise<CallPreview | undefined>
  /** What `reconcile` will need to know. It is on disk before the call starts. */
  evidence?(args: Args, exec: ToolExecution<Args>): Promise<Json>
  /** Whether a call that was cut off took effect. It changes nothing. */
  reconcile?(args: Args, call: { agent: Agent; evidence?: Json }): Promise<Reconciliation>
}

export interface MoreAccess {
  /** Without it, the question is whether the call may go on at all, and no mode or rule answers it. */
  effect?: Effect
  cause: AskCause
  reason: string
  /** What the model reads after any refusal. Without it, it reads `reason` if nobody could be asked. */
  explanation?: string
  /** Withdraws the question. */
  signal: AbortSignal
}

export type Reconciliation = 'done' | 'not-done' | 'unknown'

export type PreExecuteDecision =
  | { kind: 'allow'; arguments?: JsonObject }
  | { kind: 'ask'; reason?: string; arguments?: JsonObject }
  | { kind: 'deny'; reason: string }

export type PostExecuteDecision =
  | { kind: 'accept'; content?: ResultBlock[]; value?: Json }
  | { kind: 'block'; feedback: string | ResultBlock[] }

/** Returns the reason to deny, or nothing. It may run twice for a call: before a prompt and after it. */
export type ToolGuard = (exec: ToolExecution) => Awaitable<string | undefined>

export interface ToolCallInput {
  agent: Agent
  callId: string
  /** Set by a program. The result's `value` is then what the program may see: absent if that is only the content. */
  parentCallId?: string
  /** The user asked for it, and so needs no program to reach the tool. */
  byUser?: boolean
  /** The user typed this very command. Where there is a sandbox, it runs there and unasked, whatever the mode. */
  sandboxed?: boolean
  name: string
  arguments: string
  signal: AbortSignal
}

/** `returns` is the JSON Schema of what a program gets from a call. */
export type ProgramTool = ToolSchema & { returns: JsonObject }

/** One that is `logged` has its `tool/call` already. */
export type StepCall = Pick<ToolCallBlock, 'id' | 'name' | 'arguments'> & { logged?: boolean }

export interface Tools {
  /** A name that is taken is an error, unless just one of the two tools `replaces` the other. */
  register<Args, Value>(definition: ToolDefinition<Args, Value>): Disposer
  guard(guard: ToolGuard): Disposer
  /** The tools that the next request gives whole, by this agent's preset and what its session has wanted. */
  schemas(agent: Agent): ToolSchema[]
  /** Whether the agent or its programs can call a tool, loaded or not. */
  has(agent: Agent, name: string): boolean
  /** The tools that this agent's programs can call: none, unless it is offered a tool that runs programs. */
  programSchemas(agent: Agent): ProgramTool[]
  /** Every tool that a preset could offer. */
  catalog(): Pick<ToolDefinition, 'name' | 'description' | 'optIn' | 'noMoreThan'>[]
  isResumable(agent: Agent, name: string): boolean
  isConcurrencySafe(call: ToolCallInput): Promise<boolean>
  /** Takes a call through the pipeline. It never throws. */
  execute(call: ToolCallInput): Promise<ToolResult>
  /** Runs a step's calls in order, and logs each with its result. Neighbours that are safe to overlap run together. */
  runCalls(step: StepContext, calls: StepCall[]): Promise<void>
  /** For a call that is running: asks for one more effect, as the pipeline would have. Gives the reason if it is refused. */
  askForMore(exec: ToolExecution<unknown>, more: MoreAccess): Promise<string | undefined>
  /** Asks the tool about a call that started and has no result. It never throws. */
  reconcile(agent: Agent, call: { name: string; arguments: string; evidence?: Json }): Promise<Reconciliation>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    tools: Tools
  }
  interface Events {
    /** A tool was registered or taken away. */
    'tools/changed'(): void
    'tools/pre-execute'(exec: ToolExecution, next: () => Promise<PreExecuteDecision>): Awaitable<PreExecuteDecision>
    'tools/execute'(exec: ToolExecution, next: () => Promise<ToolResult>): Awaitable<ToolResult>
    'tools/post-execute'(
      exec: ToolExecution,
      result: ToolResult,
      next: () => Promise<PostExecuteDecision>,
    ): Awaitable<PostExecuteDecision>
    'tools/result'(exec: ToolExecution, result: ToolResult, next: () => Promise<ToolResult>): Awaitable<ToolResult>
  }
}
