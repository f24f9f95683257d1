import type { LucideIcon } from 'lucide-react'
import type { editor } from 'monaco-editor/editor.js'
import type { ComponentType, ReactNode } from 'react'
import type { StoreApi } from 'zustand'
import type { Bot } from '../features/bots.ts'
import type { FilePlace } from '../features/files-rpc.ts'
import type { Awaitable, JsonObject, Message } from '../messages.ts'
import type { Disposer } from '../registry.ts'
import type { Blocked, SessionChoices, SessionEvent, SessionEventType } from '../session-events.ts'
import type { CallView } from '../shared/rows.ts'
import type { Label, Tab } from './window.ts'

export type { CallView }

/** The conversation that a composer belongs to. It has no session until its first message. */
export interface ComposerProps {
  cwd: string
  sessionId?: string
  /** What is in force, the settings' defaults included. */
  options: SessionChoices
  choose(choices: SessionChoices): void
}

/** A line of a list to pick from. */
export interface PickItem {
  key: string
  label: string
  /** The places in the label that match the query. */
  matches?: readonly number[]
  description?: string
  icon?: LucideIcon
  shortcut?: string
}

/** The type of dragged data that names a file of the workspace by its relative path. */
export const DRAGGED_PATH = 'application/x-bridle-path'

/** How a message names a file. */
export function mentionOf(path: string): string {
  return /\s/.test(path) ? `@"${path}" ` : `@${path} `
}

export interface TurnEndingProps {
  sessionId: string
  reason: Blocked
  resumable: boolean
}

export interface MainViewProps {
  tabId: string
  params: JsonObject
  /** False while another tab covers it. */
  visible: boolean
}

export interface FilePreviewProps {
  cwd: string
  path: string
  /** Without `hasSource`, this changes whenever the file does. */
  version?: string
  /** With `hasSource`, the text as it is in the editor. */
  text: string
  /** With `hasSource`, changes that text. It is then unsaved, as if it had been typed. */
  edit?(this: void, text: string): void
}

export interface EditorAddonProps {
  place: FilePlace
  editor: editor.IStandaloneCodeEditor
  /** Whether the change that the editor is reporting came from the disk. */
  isReloading(this: void): boolean
}

/** Something that the user says about lines of a diff, which count from 1. `code` is their text, cut if it is long. */
export interface DiffNote {
  id: string
  path: string
  side: 'before' | 'after'
  line: number
  endLine: number
  code: string
}

export interface DiffNoteProps {
  /** A new one is not among the `notes` until the view puts it there. */
  note: DiffNote
  isEdited: boolean
  onEdit(this: void, isOn: boolean): void
}

export interface Slots {
  /** An icon in the activity bar. It runs `run`, or else toggles the sidebar entry with the same id. */
  activityBar: { icon: LucideIcon; label: Label; placement?: 'top' | 'bottom'; run?(): void }
  sidebar: { label: Label; view: ComponentType }
  /** A kind of tab in the main area, opened with `workbench.open`. */
  mainView: {
    icon: LucideIcon
    label: Label
    view: ComponentType<MainViewProps>
    /** Documents open together, in a group beside the other tabs. */
    document?: boolean
    /** In a narrow group, it fills the main area for as long as it is in front. */
    wide?: boolean
    /** The view stays in the page while its tab is covered or moved, as a frame needs to. */
    keepAlive?: boolean
    /** Asked before a dirty tab closes. */
    confirmClose?(tab: Tab): Promise<boolean>
  }
  /** Shows a file by its name. With `hasSource`, the user can switch between this and the text. */
  filePreview: {
    matches: RegExp
    hasSource?: boolean
    /** Its name, if it is an editor in its own right. The file then opens in it, and not as text. */
    editorName?: Label
    view: ComponentType<FilePreviewProps>
  }
  /** Under the text editor of a file. */
  editorAddon: { view: ComponentType<EditorAddonProps> }
  /** Takes notes on the lines of every diff of a file. `heading` stands among a diff tab's buttons. Only the first entry counts. */
  diffNotes: { notes: StoreApi<readonly DiffNote[]>; view: ComponentType<DiffNoteProps>; heading: ComponentType }
  /** What the palette lists while its text starts with `prefix`. The longest prefix wins. */
  quickPick: { prefix: string; placeholder: Label; search(query: string): Awaitable<(PickItem & { run(): void })[]> }
  /** What the composer offers for a word that starts with `trigger`. Picking one puts `insert` in the word's place. */
  completion: {
    trigger: string
    /** Only as the first word of a message. */
    leading?: boolean
    search(query: string): Awaitable<(PickItem & { insert: string })[]>
  }
  /** Above the text in the composer: what goes to the model with the message. */
  composerChip: { view: ComponentType<ComposerProps> }
  /** What fills the main area while no folder is open. */
  welcome: { view: ComponentType }
  /** Another way to open a folder, on the welcome screen and in the folder switcher. */
  folderSource: { icon: LucideIcon; label: Label; run(this: void): void }
  bottomPanel: { label: Label; view: ComponentType }
  statusBar: { side: 'left' | 'right'; view: ComponentType }
  /** A notice above the main area. */
  banner: { view: ComponentType }
  /** Always mounted, for dialogs. */
  overlay: { view: ComponentType }
  /** In a search, its label and its `keywords` count as words of each setting on it. */
  settingsPage: { icon: LucideIcon; label: Label; keywords?: Label; view: ComponentType }
  /** A section at the end of another plugin's settings page. */
  settingsSection: { page: string; view: ComponentType }
  /** The id is the tool's name. A call is one line, `verb` then `object`, that opens into `view`. */
  toolView: {
    /** It also draws every tool whose name starts with this, and that has no view of its own. */
    prefix?: string
    icon: LucideIcon
    verb: Label
    object(call: CallView): string
    /** What the call is for, in the model's words. It stands in place of the verb. */
    description?(call: CallView): string | undefined
    /** Its part in the summary of a folded run, such as "Read 3 files". */
    tally?(calls: CallView[]): string
    view?: ComponentType<{ call: CallView }>
    /** Draws the end of the line, where `children` is the call's own state and duration. */
    outcome?: ComponentType<{ call: CallView; children: ReactNode }>
    /** Whether the row opens by itself. It is then never folded into a run. */
    expanded?(call: CallView): boolean
    /** Its line tells a result, such as a verdict or a document, so it is never folded into a run either. */
    prominent?: boolean
  }
  /** A row of the chat for each event of a type. `latest` is true while no other row follows it. */
  chatRow: {
    type: SessionEventType
    view: ComponentType<{ sessionId: string; event: SessionEvent; latest: boolean }>
  }
  /** Shows a web link of the chat inside Bridle. `open` says whether it did; otherwise the link opens outside. */
  link: { open(url: URL, sessionId: string | undefined): boolean }
  /** Small buttons under a message of the user's. */
  messageAction: { view: ComponentType<{ sessionId: string; message: Message }> }
  /** Small buttons under a final answer, whose message is at `seq`. */
  answerAction: { view: ComponentType<{ sessionId: string; seq: number }> }
  /** Draws the end of a turn that a plugin blocked. The id is the `code` that it gave. */
  turnEnding: { view: ComponentType<TurnEndingProps> }
  /** An item in the menu of a session. */
  sessionAction: { icon: LucideIcon; label: Label; run(sessionId: string): void }
  /** An icon button beside New session. */
  sessionListAction: { icon: LucideIcon; label: Label; run(): void }
  /** Between the conversation and the composer: the todo list, a question, an approval. */
  chatDock: { view: ComponentType<{ sessionId: string }> }
  /** Takes the place of a new conversation for as long as something is `needed` before one can begin. */
  chatGate: { needed(options: SessionChoices): boolean; view: ComponentType }
  /** Takes the place of the chat for a session whose owner names this entry as its `view`. */
  sessionView: { view: ComponentType<{ sessionId: string; active: boolean }> }
  /** In the composer's bottom row. */
  composerAction: { view: ComponentType<ComposerProps> }
  /** An item in the composer's menu of files. It opens `dialog`. */
  composerFilesItem: {
    icon: LucideIcon
    label: Label
    dialog: ComponentType<ComposerProps & { onClose(this: void): void }>
  }
  /** A part of a bot's page, under its profile. */
  botSection: { view: ComponentType<{ bot: Bot }> }
  /** A part of the Bots sidebar, under the bots. */
  botsSidebar: { view: ComponentType }
  /** First-run content: `setup` entries are steps after the folder, `alternative` ones other ways to begin. */
  firstRun: { role: 'setup' | 'alternative'; view: ComponentType }
}

export type SlotName = keyof Slots
export type SlotEntry<Name extends SlotName> = Slots[Name] & { id: string; order?: number }

export interface SlotRegistry {
  /** The entry is gone when its plugin unloads. An id is used once in a slot. */
  add<Name extends SlotName>(slot: Name, entry: SlotEntry<Name>): Disposer
  /** By `order`, then id. The array stays the same object until the slot changes. */
  entries<Name extends SlotName>(slot: Name): readonly SlotEntry<Name>[]
  /** Every entry, with the plugin that added it, for the inspector. */
  owners(): { slot: SlotName; id: string; plugin: string }[]
  subscribe(listener: () => void): Disposer
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    slots: SlotRegistry
  }
}
