// An editor lends the agent a part of a document: lock, stage, commit. The kernel holds the lock and the staged
// replacement in the log of the document's own session; the editor shows the lock and applies the result.
import type { FilePlace } from './files-rpc.ts'
import type { Awaitable, Json } from './messages.ts'
import type { Disposer } from './registry.ts'

/** What one sort of editor can lend, such as shapes or text. */
export interface SelectionKind {
  id: string
  /** For the model: the selection, and what a replacement looks like. It throws if this is no selection of its kind. */
  describe(selection: Json): Awaitable<string>
  /** Makes of the model's proposal what the editor will apply. It throws what the model has to mend. */
  stage(selection: Json, proposal: Json): Awaitable<Json>
}

export interface SelectionEdits {
  register(kind: SelectionKind): Disposer
}

export type SelectionLock = { id: string; sessionId: string; kind: string; selection: Json; wish: string } & (
  | { state: 'locked' }
  /** The turn succeeded. One window applies this, as one undo step. */
  | { state: 'committed'; replacement: Json }
  /** The original stays. */
  | { state: 'released'; reason: string }
)

declare module './rpc.ts' {
  interface RpcMethods {
    /** Locks the selection, and starts a turn in which `replace_selection` stages a replacement. */
    'selection.begin'(input: FilePlace & { kind: string; selection: Json; wish: string }): SelectionLock
    'selection.stop'(input: FilePlace): void
    /** Ends a lock that is committed or released. True for the one window that may apply it. */
    'selection.take'(input: FilePlace & { id: string }): boolean
  }
  interface RpcFeeds {
    'selection.lock'(input: FilePlace): SelectionLock | null
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    selectionEdits: SelectionEdits
  }
}
