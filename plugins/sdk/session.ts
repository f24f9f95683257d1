import type { Call } from './shared/calls.ts'
import { codeOf } from './errors.ts'
import type { ModelRequest } from './llm.ts'
import type { Message } from './messages.ts'
import type { Disposer } from './registry.ts'
import type {
  InboxEntry,
  SessionChoices,
  SessionEvent,
  SessionEventMap,
  SessionEventType,
  StepRef,
  Todo,
  TurnEndReason,
} from './session-events.ts'

export const SESSION_FORMAT_VERSION = 1

export interface SessionHeader {
  version: number
  id: string
  /** The real path of its workspace. */
  cwd: string
  createdAt: number
}

/** A row of the session list. The store keeps it up to date from the events. */
export interface SessionSummary extends SessionHeader {
  /** Empty until the session has one. */
  title: string
  archived: boolean
  updatedAt: number
}

/** What a session is part of, when the user did not start it: a subagent, a bot or a room. The session list leaves it out. */
export interface SessionOwner {
  /** Its approvals are asked under this name. */
  name: string
  /** The session in whose chat its approvals appear too. */
  parentId?: string
  /** The id of the `sessionView` entry that its tab shows in place of a chat. */
  view?: string
}

/** What an event alters in its session's summary. */
export function summaryChanges({
  type,
  data,
}: SessionEvent): Partial<Pick<SessionSummary, 'title' | 'archived' | 'cwd'>> {
  if (type === 'session/moved') return { cwd: data.to }
  if (type === 'session/title') return { title: data.title }
  return type === 'session/archive' ? { archived: data.archived } : {}
}

export interface Session {
  readonly id: string
  readonly header: SessionHeader
  /** The seq of its latest event. */
  readonly length: number
  /** The whole log, which this brings into memory until the session is idle. The three readers below do not. */
  readonly events: readonly SessionEvent[]
  /** The events between two seqs, a page at a time. Throws SESSION_DAMAGED. */
  read(range?: { after?: number; before?: number }): Iterable<SessionEvent>
  /** For rare types: these events stay in memory until the session is idle. */
  ofType<Type extends SessionEventType>(...types: Type[]): readonly SessionEvent<Type>[]
  findLast<Type extends SessionEventType>(
    types: Type | Type[],
    test?: (event: SessionEvent<Type>) => boolean,
    before?: number,
  ): SessionEvent<Type> | undefined
  /** Stored before it returns, so it survives the process. Throws SESSION_BUSY if another process holds the session. */
  append<Type extends SessionEventType>(type: Type, data: SessionEventMap[Type]): SessionEvent<Type>
  /** Makes the log so far survive a power cut too. */
  sync(): void
  /** Makes this process the session's one writer until every hold is released. Throws SESSION_BUSY. */
  hold(): Disposer
  /** Keeps it from counting as idle, as while a window shows it. So does a hold. */
  keep(): Disposer
  /** The conversation as the model sees it. Every call in it has exactly one result. */
  deriveMessages(): readonly Message[]
  /** The request that the log implies after the event `seq`, or now. Sending and inspecting both use it. */
  deriveRequest(seq?: number): ModelRequest
}

export interface Sessions {
  /** `events` is a log to start from, with its seqs counting from 1. All of it is stored, or none. */
  create(options: { id?: string; cwd: string; events?: Iterable<SessionEvent> }): Session
  /** The one live object for this id, which goes once it is idle and nobody holds it. Throws SESSION_NOT_FOUND. */
  open(id: string): Session
  /** Most recently changed first. */
  list(): SessionSummary[]
  delete(id: string): Promise<void>
  isDeleting(id: string): boolean
}

/** For work that goes over many sessions, which one that cannot be read must not hold up. It says so when it is used. */
export function unlessDamaged<Result>(read: () => Result): Result | undefined {
  try {
    return read()
  } catch (error) {
    if (codeOf(error) === 'SESSION_DAMAGED' || codeOf(error) === 'SESSION_TOO_NEW') return undefined
    throw error
  }
}

export interface EventRange {
  after?: number
  before?: number
  /** Only this many, from the end of the range. */
  last?: number
  /** The caller wants no others, so a store may leave them out. */
  types?: readonly SessionEventType[]
}

export interface SessionPersistence {
  /** The session's folder is the header's, whatever moves `events` holds. */
  create(header: SessionHeader, events: Iterable<SessionEvent>): void
  append(id: string, event: SessionEvent): void
  sync(id: string): void
  read(id: string, range?: EventRange): SessionEvent[]
  get(id: string): SessionSummary | undefined
  list(): SessionSummary[]
  delete(id: string): void
  /** A lock that dies with its process, or nothing if it is taken. */
  tryLock(id: string): Disposer | undefined
}

/** The state of each projection, by key. A plugin adds its own by declaration merging. */
export interface ProjectionStates {
  inbox: InboxEntry[]
  /** The latest turn and step, and whether that turn has yet to end. */
  progress: StepRef & { open: boolean }
  /** The message that it opened with, whether work was begun and not completed, and how it ended. */
  latestTurn: { messageId?: string; underWay: boolean; ending?: TurnEndReason }
  /** Whether a pause has been asked for. */
  pausing: boolean
  /** The calls of the latest answer, and of its programs, that have no result yet. */
  openCalls: Call[]
  choices: SessionChoices
  todos: Todo[]
}

export type ProjectionKey = keyof ProjectionStates

export interface Fold<State> {
  /**
   * What a fork or an import does to the state that the copied events gave. Whatever permits, owes or points at
   * something outside the log must be reset. Anyone can write a file to import, so the default is `reset-on-import`.
   */
  onCopy?: 'keep' | 'reset-on-import' | 'reset'
  init(): State
  apply(state: State, event: SessionEvent): State
}

/** A pure fold over the log, with JSON state. `apply` returns the same object when nothing changed. */
export interface Projection<Key extends ProjectionKey = ProjectionKey> extends Fold<ProjectionStates[Key]> {
  key: Key
  /** Not read: no state is stored. */
  stateVersion?: number
}

export interface SessionProjections {
  register<Key extends ProjectionKey>(projection: Projection<Key>): Disposer
  stateOf<Key extends ProjectionKey>(session: Session, key: Key): ProjectionStates[Key]
}

export interface SessionTitle {
  rename(session: Session, title: string): void
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    sessions: Sessions
    sessionPersistence: SessionPersistence
    sessionProjections: SessionProjections
    sessionTitle: SessionTitle
  }
  interface Events {
    /** After this process appended an event. */
    'session/event'(session: Session, event: SessionEvent): void
    /** The session grew, here or in another process. */
    'session/changed'(session: Session): void
    /** Parallel, before the log goes: let go of whatever belongs to the session. */
    'session/deleting'(id: string): void | Promise<void>
    'sessions/changed'(): void
    /** Bail. It is asked for every row of the session list, so answer without opening the log. */
    'session/owner'(id: string): SessionOwner | undefined
    /** Bail. An owner that has no agent behind its session, as a room, takes the user's message itself. */
    'session/told'(sessionId: string, message: { id: string; text: string }): true | undefined
    /** Another process wrote to the store. */
    'database/changed'(): void
  }
}
