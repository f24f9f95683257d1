// The RPC that several window plugins share. A namespace with one user is declared in its own plugin.
import type { AgentStatus, Preset, SessionOptions } from '../agent.ts'
import type { Desktop, PluginStatus } from '../host.ts'
import type { ModelInfo } from '../llm.ts'
import type { Json } from '../messages.ts'
import type { NoInput } from '../rpc.ts'
import type { SessionChoices, SessionEvent, TurnEndReason } from '../session-events.ts'
import type { ProjectionKey, SessionOwner, SessionSummary } from '../session.ts'
import type { Appearance, FileProblem, WorkspaceTrust } from '../settings.ts'

export const MAX_MESSAGE_CHARS = 1_000_000
/** The code with which `sessions.events` refuses a seq past the end of the log. The client loads the session afresh. */
export const LOG_REWOUND = 'LOG_REWOUND'

export const TURN_CONTROLS = ['agent.continue', 'agent.retry', 'agent.resume'] as const
export type TurnControl = (typeof TURN_CONTROLS)[number]

/** The way on from a turn that broke off, that failed, or that was paused by the user or a plugin. */
export function controlFor({ kind }: TurnEndReason): TurnControl | undefined {
  if (kind === 'completed') return undefined
  if (kind === 'error') return 'agent.retry'
  return kind === 'blocked' ? 'agent.resume' : 'agent.continue'
}

export interface SessionRow extends SessionSummary {
  /** Of this kernel's agent. A session that another process runs is `idle` here. */
  status: AgentStatus
  owner?: SessionOwner
}

/** A picked, pasted or dropped file. */
export interface UploadedFile {
  name: string
  base64: string
}

interface UploadedFolder {
  name: string
  /** A path has forward slashes, and starts inside the folder. */
  entries: { path: string; base64: string }[]
}

export type Upload = UploadedFile | UploadedFolder

export function uploadedBytes(upload: Upload): number {
  const sizeOf = (base64: string): number =>
    Math.floor((base64.length * 3) / 4) - base64.slice(-2).split('=').length + 1
  return ('base64' in upload ? [upload] : upload.entries).reduce((sum, { base64 }) => sum + sizeOf(base64), 0)
}

export interface Submission {
  sessionId: string
  /** Chosen by the client, and the id of the message or command. Sending it again has no further effect. */
  id: string
  text: string
  files?: Upload[]
  delivery: 'followup' | 'steer'
}

export interface FolderListing {
  path: string
  parent?: string
  folders: { name: string; path: string }[]
}

declare module '../rpc.ts' {
  interface RpcMethods {
    'host.info'(input: NoInput): { version: string; home: string; platform: string; kind: Desktop['kind'] }

    /** The names, such as `workbench/chat`, of the plugins whose window half should load. */
    'host.plugins'(input: NoInput): string[]
    /** The plugins that failed to load or wait for a service. */
    'host.faults'(input: NoInput): PluginStatus[]

    /** A caller that picks the `id` can find the session even if the answer is lost. */
    'sessions.create'(input: { id?: string; cwd: string; choices?: SessionChoices }): SessionSummary
    'sessions.rename'(input: { sessionId: string; title: string }): void
    'sessions.archive'(input: { sessionId: string; archived: boolean }): void
    'sessions.delete'(input: { sessionId: string }): void
    'sessions.choose'(input: { sessionId: string; choices: SessionChoices }): void
    /** The last `limit` events before a seq, or of the whole log, oldest first. */
    'sessions.page'(input: { sessionId: string; before?: number; limit: number }): SessionEvent[]
    /** What the user last typed in a session or, without one, in the folder's latest. Newest first. */
    'sessions.typed'(input: { cwd: string; sessionId?: string }): string[]

    'agent.send'(input: Submission): void
    /** What became of a submission, once those that the kernel is working on are through. */
    'agent.receipt'(input: { sessionId: string; id: string }): { arrived: boolean; sessionIsEmpty: boolean }
    /** Takes a message out of the inbox. */
    'agent.withdraw'(input: { sessionId: string; id: string }): void
    /** Turns a queued message into steering. */
    'agent.promote'(input: { sessionId: string; id: string }): void
    'agent.pause'(input: { sessionId: string }): void
    /** Opens the next turn with a waiting message. */
    'agent.sendNow'(input: { sessionId: string; id: string }): void
    /** Each of these three does nothing unless the latest turn ended in the way that `controlFor` gives it. */
    'agent.continue'(input: { sessionId: string }): void
    'agent.retry'(input: { sessionId: string }): void
    /** It also takes back a pause that has yet to take hold. */
    'agent.resume'(input: { sessionId: string }): void
    'agent.cancel'(input: { sessionId: string }): void

    'attachments.read'(input: { id: string }): { base64: string }

    /** Checks the folder and puts it first among the recent ones. Returns its real path. */
    'workspaces.open'(input: { path: string }): string
    /** The native dialog; `null` if it is cancelled. */
    'workspaces.pick'(input: NoInput): string | null
    /** For a browser, which has no native dialog. Starts in the user's home folder. */
    'workspaces.browse'(input: { path?: string }): FolderListing

    'settings.set'(input: { path: string[]; value?: Json }): void
    'settings.trust'(input: { cwd: string; hash: string; trusted: boolean }): void

    /** Small things that the window remembers, such as drafts and layout. `null` removes one. */
    'uiState.get'(input: { key: string }): Json
    'uiState.set'(input: { key: string; value: Json; window?: string }): void
  }

  interface RpcFeeds {
    /** The stored value, and then each that another window sets. */
    'uiState.changes'(input: { key: string; window: string }): Json
    'sessions.list'(input: NoInput): SessionRow[]
    /** Every event after a seq, in batches of limited size. The first comes at once, even if it is empty. */
    'sessions.events'(input: { sessionId: string; after: number }): SessionEvent[]
    'sessions.projection'(input: { sessionId: string; key: ProjectionKey }): unknown
    /** What is in force for a session or, without one, for a new session in `cwd` that chooses `preset`. */
    'sessions.options'(input: { sessionId?: string; cwd?: string; preset?: string }): SessionOptions
    /** Any adapter's model, by `provider/model`. */
    'models.describe'(input: { model: string }): ModelInfo | null
    /** Every model that is set up, as `provider/model`. */
    'models.names'(input: NoInput): string[]
    'presets.list'(input: NoInput): Preset[]
    'workspaces.recent'(input: NoInput): string[]
    'settings.appearance'(input: NoInput): Appearance
    'settings.status'(input: { cwd?: string }): { file: string; problems: FileProblem[]; trust: WorkspaceTrust }
  }
}
