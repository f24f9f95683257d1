import type { Context, Events } from '@deepseek-ai/cordis'
import type { PermissionMode } from './approvals.ts'
import type { LlmFailure, ModelRoute } from './llm.ts'
import type { Awaitable, Message } from './messages.ts'
import type { Disposer } from './registry.ts'
import type { Blocked, CancelCause, CutOff, SessionChoices, StepRef } from './session-events.ts'
import type { Session } from './session.ts'
import type { Workspace } from './workspace.ts'

export type AgentStatus = 'idle' | 'running'

export interface Agent {
  /** The id of its session. */
  readonly id: string
  readonly session: Session
  readonly workspace: Workspace
  readonly status: AgentStatus
  /** Registering through it affects this agent alone. */
  readonly ctx: Context
  /** Enters as its own turn: after the queue while a turn runs, and ahead of a queue that a stop has left. */
  followup(message: Message): void
  /** Enters the next step, and wakes an idle agent. */
  steer(message: Message): void
  /** Enters the next step, whenever that comes. */
  inject(message: Message): void
  /** Lets the running step finish, and starts no other. */
  pause(): void
  /** Takes back a pause. An idle agent finishes its turn or, if that is done, goes on with whatever waits in the inbox. */
  resume(): void
  /** Takes up the turn that was stopped, paused or failed, ahead of the queue. False if there is none. */
  finishTurn(): boolean
  /** Opens the next turn with this message of the inbox, ahead of unfinished work and of the queue. */
  sendNow(messageId: string): void
  /** Ends the turn now. Queued messages stay in the inbox. `disposed` is final: whatever would wake the agent throws. */
  cancel(cause?: CancelCause | Blocked): void
  whenIdle(): Promise<void>
}

export interface RecoverableAgent extends Agent {
  /** Closes a turn that a dead process left open. One that a living process runs is left alone. */
  recover(): Promise<void>
}

/** What runs turns. The `agents` service asks it for one agent for each session, and decides how long that lives. */
export interface AgentLoop {
  /** Only makes the object. While it runs it holds its session, and it emits `agent/status` at each change. */
  create(ctx: Context, session: Session): RecoverableAgent
}

/** An agent lives as long as its session's object does, or anything that was registered through its `ctx`. */
export interface Agents {
  /** What a child spends counts against its `parent`. */
  create(options: { id?: string; cwd: string; choices?: SessionChoices; parent?: Agent }): Promise<Agent>
  /** A new session with a copy of the log up to and including `seq`, and an empty inbox. */
  fork(sessionId: string, seq: number): Promise<Agent>
  /** The agent of an existing session. It stays idle until it is given something. */
  resume(sessionId: string): Promise<Agent>
  get(id: string): Agent | undefined
  list(): Agent[]
}

export interface SessionOptions extends SessionChoices {
  mode: PermissionMode
  preset: string
}

/** What is in force for a session: flags, then its own choices, then its preset, then the settings as it first met them. */
export interface SessionOptionsService {
  of(session: Session): SessionOptions
  /** What a new session would get. Without a folder, what the settings themselves say. */
  defaults(cwd?: string, choices?: SessionChoices): SessionOptions
}

/** The tools and prompt of one session. */
export interface Preset {
  id: string
  description: string
  /** Tool names. Without a list: every tool that is not `optIn`, plus those in `with`, less those in `without`. */
  tools?: string[]
  with?: string[]
  without?: string[]
  /** A fixed prompt, in place of live context and all sections but the `essential` ones. */
  prompt?: string
  /** Added to the end of the prompt. */
  instructions?: string
  model?: string
  mode?: PermissionMode
}

export function presetOffers(
  preset: Pick<Preset, 'tools' | 'with' | 'without'>,
  { name, optIn }: { name: string; optIn?: boolean },
): boolean {
  if (preset.without?.includes(name)) return false
  return preset.with?.includes(name) || (preset.tools?.includes(name) ?? !optIn)
}

export interface Presets {
  register(preset: Preset): Disposer
  list(): Preset[]
  find(id: string): Preset | undefined
  /** Throws a UsageError that lists the presets if there is no such one, or says what is wrong in its file. */
  get(id: string): Preset
  of(session: Session): Preset
  /** Changes what `of` gives for some sessions. */
  adjust(change: (session: Session, preset: Preset) => Preset): Disposer
}

export interface StepContext extends StepRef {
  agent: Agent
  signal: AbortSignal
}

export type PreStepDecision =
  | { kind: 'enter'; messages: Message[] }
  /** Ends the turn as `blocked`. The claimed input is dropped unless `keepInput` is set. */
  | ({ kind: 'reject'; keepInput?: boolean } & Omit<Blocked, 'kind'>)

export type RetryDecision = { kind: 'retry' } | undefined

export type CutOffDecision = { kind: 'continue' } | undefined

/** How many notes a plugin has given the model in the running turn. */
export function notesThisTurn({ session }: Agent, plugin: string): number {
  return [...session.read({ after: session.findLast('turn/start')?.seq })].filter((event) => {
    const source = event.type === 'user/message' ? event.data.message.source : undefined
    return source?.kind === 'plugin' && source.plugin === plugin
  }).length
}

type Listener<Name extends keyof Events> = Extract<Events[Name], (...args: never[]) => unknown>

/** Dispatches an event that concerns one agent, to its own listeners and the unscoped ones. */
export interface AgentEvents {
  /** The last argument is the default. A listener that alters the outcome is named in the log. */
  waterfall<Name extends keyof Events>(
    agent: Agent,
    name: Name,
    ...args: Parameters<Listener<Name>>
  ): Promise<Awaited<ReturnType<Listener<Name>>>>
  serial<Name extends keyof Events>(agent: Agent, name: Name, ...args: Parameters<Listener<Name>>): Promise<void>
  /** For facts: a listener that throws is reported, and the rest still run. */
  emit<Name extends keyof Events>(agentId: string, name: Name, ...args: Parameters<Listener<Name>>): void
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    agents: Agents
    agentLoop: AgentLoop
    agentEvents: AgentEvents
    sessionOptions: SessionOptionsService
    presets: Presets
  }
  interface Events {
    'agent/pre-step'(
      payload: StepContext & { messages: Message[] },
      next: () => Promise<PreStepDecision>,
    ): Awaitable<PreStepDecision>
    'agent/request'(payload: StepContext, next: () => Promise<ModelRoute>): Awaitable<ModelRoute>
    /** `attempt` counts this step's requests to this model, from 1. */
    'agent/request-error'(
      payload: StepContext & { failure: LlmFailure; attempt: number; route: ModelRoute },
      next: () => Promise<RetryDecision>,
    ): Awaitable<RetryDecision>
    /** The answer ran into the output limit. The turn ends as `max-tokens` unless a listener has it go on. */
    'agent/cut-off'(
      payload: StepContext & CutOff & { message: Message },
      next: () => Promise<CutOffDecision>,
    ): Awaitable<CutOffDecision>
    'agent/turn-stopping'(payload: Omit<StepContext, 'step'>): Awaitable<void>
    /** Serial. The process that ran this turn died: settle what it left open, before the turn is closed. */
    'agent/interrupted'(payload: { agent: Agent; turn: number }): Awaitable<void>
    'presets/changed'(): void
    'agent/status'(payload: { agent: Agent; status: AgentStatus }): void
    /** `cancel` was called, during a turn or not. Work for the agent that runs outside its turns should stop. */
    'agent/cancelled'(payload: { agent: Agent }): void
    'agent/created'(payload: { agent: Agent }): void
    'agent/disposed'(payload: { agent: Agent }): void
  }
}
