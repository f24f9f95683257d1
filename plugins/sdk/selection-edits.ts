// An editor lends the agent a part of a document: lock, stage, commit. The kernel holds the lock and the staged
// replacement in the log of the document's own session; the editor shows the lock and applies the result.
import type { FilePlace } from './features/files-rpc.ts'
import type { Awaitable, Json } from './messages.ts'
import type { Disposer } from './registry.ts'
import type { SecretMask } from './features/secrets.ts'

/** What one sort of editor can lend, such as shapes or text. */
export interface SelectionKind {
  id: string
  /** For the model: the selection, and what a replacement looks like. It throws if this is no selection of its kind. */
  describe(selection: Json, mask?: SecretMask): Awaitable<string>
  /** Makes of the model's proposal what the editor will apply. It throws what the model has to mend. */
  stage(selection: Json, proposal: Json): Awaitable<Json>
}

export interface SelectionEdits {
  register(kind: SelectionKind): Disposer
}

export const MAX_WISH_CHARS = 10_000

/** `unchanged` is a turn that succeeded and staged nothing. */
export const RELEASE_REASONS = ['unchanged', 'stopped', 'timeout', 'failed', 'interrupted'] as const
export type ReleaseReason = (typeof RELEASE_REASONS)[number]

export type SelectionLock = { id: string; kind: string; selection: Json; wish: string } & (
  | {
      state: 'locked'
      /** The calls that wait for the user, in the chat. */
      asking?: string[]
      staged?: Json
    }
  /** The turn succeeded. One window applies this, as one undo step. */
  | { state: 'committed'; replacement: Json }
  /** The original stays. */
  | { state: 'released'; reason: ReleaseReason; detail?: string }
)

declare module './rpc.ts' {
  interface RpcMethods {
    /**
     * Locks the selection, and starts a turn in which `replace_selection` stages a replacement. `id` is the client's
     * name for the lock. With a `model`, the document's session changes to it.
     */
    'selection.begin'(input: FilePlace & { id: string; kind: string; selection: Json; wish: string; model?: string }): {
      sessionId: string
    }
    'selection.stop'(input: FilePlace): void
    /** Ends a lock that is committed or released. True for the one window that may apply it. */
    'selection.take'(input: FilePlace & { id: string }): boolean
  }
  interface RpcFeeds {
    /** A document has a session from its first wish on. */
    'selection.lock'(input: FilePlace): { sessionId?: string; lock?: SelectionLock }
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    selectionEdits: SelectionEdits
  }
}
