import type { StoreApi } from 'zustand'
import type { RevertRequest } from '../checkpoints.ts'
import type { JsonObject } from '../messages.ts'
import type { Disposer } from '../registry.ts'
import type { SessionChoices } from '../session-events.ts'
import type { RpcClient } from '../shared/rpc-client.ts'

/** Text is a function, so that it follows the language. */
export type Label = () => string

export type ConnectionState = 'connecting' | 'connected' | 'reconnecting' | 'refused'

export interface KernelClient extends Pick<RpcClient, 'call' | 'watch'> {
  readonly connection: StoreApi<{ state: ConnectionState; detail?: string }>
}

export interface WorkbenchState {
  /** The open folder. */
  cwd?: string
  /** The session of the chat tab that was last in front. */
  sessionId?: string
  /** The sessions whose chats no other tab covers. */
  sessionsInSight?: readonly string[]
  /** The open folder's tabs, and the id of the one in front. */
  tabs: readonly Tab[]
  activeTab?: string
  /** The ids of the sidebar and bottom panel entries on show. */
  sidebar?: string
  bottomPanel?: string
}

export interface Tab {
  /** Opening an id that is open brings it forward and gives it the new params. */
  id: string
  /** The id of a `mainView` entry. */
  view: string
  params?: JsonObject
  title?: string
  /** Its tooltip, such as a file's whole path. */
  hint?: string
  /** A preview gives way to the next preview. Opening it for good, or making it dirty, keeps it. */
  preview?: boolean
  /** It holds unsaved work, so closing it goes through its view's `confirmClose`. */
  dirty?: boolean
}

/** In the window's own pixels. */
export interface Box {
  x: number
  y: number
  width: number
  height: number
}

/** Where a tab goes. Without `beside`, a tab's id, the side is that of the docked tab in front. */
export type TabPlace =
  | { side: 'within' | 'left' | 'right' | 'above' | 'below'; beside?: string }
  | { side: 'floating'; box?: Box }

/** What a drop would do: a row of tabs takes it in, the edge of a group splits, and over its middle it floats. */
export interface TabDrop {
  place: TabPlace
  /** The room that the tab would take. */
  box: Box
  /** The tab that is on show there, and its room. */
  over: { tabId: string; box: Box }
}

export interface Workbench {
  readonly state: StoreApi<WorkbenchState>
  openWorkspace(path: string): Promise<void>
  /** With a place, a tab that is open moves there. */
  open(tab: Tab, place?: TabPlace): void
  /** Nothing, outside the main area. */
  dropAt(x: number, y: number): TabDrop | undefined
  /** Without asking. */
  close(tabId: string): void
  /** Leaves the tab where it is, in front or not. */
  update(tabId: string, changes: Partial<Omit<Tab, 'id' | 'view'>>): void
  /** Shows an entry of the sidebar or the bottom panel or, without an id, hides the area. */
  show(area: 'sidebar' | 'bottomPanel', id: string | undefined): void
  /** Another window, or browser tab, on a folder. */
  openWindow(path: string): void
  /** A passing notice in the corner. */
  notify(message: string, tone?: 'info' | 'error'): void
  /** Shows the failure of something that has no better place for it: `call().catch(workbench.report)`. */
  report(this: void, error: unknown): void
  /** Takes away the notifications that are no longer true. */
  withdraw(isOutdated: (message: string) => boolean): void
}

export interface FolderFile {
  path: string
  file: File
}

/** A folder to attach to a message. */
export interface OfferedFolder {
  name: string
  /** Found one by one, so that a huge folder is refused without being walked. */
  files: Iterable<FolderFile> | AsyncIterable<FolderFile>
}

/** What one window plugin can ask of another. Each plugin adds its own by declaration merging. */
export interface ActionArguments {
  /** Without a session, a new conversation. It takes over the chat tab last in front, unless `newTab` is set. */
  'chat.open': {
    sessionId?: string
    /** The session's folder, which is opened first if it is another. */
    cwd?: string
    newTab?: boolean
    /** The event of a message or of a `chatRow` to jump to. */
    seq?: number
    /** For a new conversation. */
    choices?: SessionChoices
    /** Put into its composer. */
    text?: string
    files?: (File | OfferedFolder)[]
  }
  /** Asks about conflicts, shows failures, and then says whether it went through. */
  'checkpoints.revert': RevertRequest & { sessionId: string; onEnd(this: void, done: boolean): void }
  /** Asks where a folder that is gone is now, opens it there, and then says whether that was done. */
  'folder.locate': { folder: string; onEnd(this: void, done: boolean): void }
  /** A bot's page. */
  'bots.open': { id: string }
  /** Opens the editor of a new routine, filled in for the user to confirm. */
  'routines.draft': { botId: string; name: string; prompt: string; cron: string }
  /** Brings over what another tool's file has. */
  'instructions.bring': { file: string }
  'mcp.bring': { file: string }
  'settings.open': { page?: string }
  'inspector.open': Record<string, never>
  'workspace.pick': Record<string, never>
  /** Puts text and attachments into the composer of a session's chat, or else of the one in front, and gives it the focus. */
  'chat.insert': { text: string; files?: File[]; sessionId?: string }
  /** `path` is absolute, or relative to the open folder. Lines and columns count from 1. */
  'file.open': { path: string; line?: number; column?: number; preview?: boolean }
  /** Says that the user moved or renamed a file or folder. */
  'file.moved': { from: string; to: string }
  /** Shows a file in the explorer. */
  'file.reveal': { path: string }
  /** `text` begins with the prefix of a `quickPick` entry. */
  'palette.open': { text?: string }
}

export const MENUS = ['file', 'edit', 'view', 'go', 'terminal'] as const

export interface Action<Args> {
  /** With a label, it is in the palette and can be given keys. It then runs with `{}`. */
  label?: Label
  /** Such as `Mod+Shift+P`. `Mod` is Command on a Mac and Control elsewhere; `Ctrl` is Control everywhere. */
  shortcut?: string
  /** Its place in the native menu. */
  menu?: (typeof MENUS)[number]
  run(args: Args): unknown
}

/** An action that the user can start, with the keys that it has now. */
export interface ListedAction extends Pick<Action<never>, 'shortcut' | 'menu'> {
  id: string
  label: Label
  defaultShortcut?: string
}

/** An id that no other plugin calls needs no declaring. */
type ArgumentsOf<Id> = Id extends keyof ActionArguments ? ActionArguments[Id] : Record<string, never>

export interface Actions {
  readonly listed: StoreApi<readonly ListedAction[]>
  register<Id extends string>(action: Action<ArgumentsOf<Id>> & { id: Id }): Disposer
  /** A failure is shown to the user. An action whose plugin is absent does nothing. */
  run<Id extends string>(id: Id, args: ArgumentsOf<Id>): void
  has(id: keyof ActionArguments): boolean
  /** The id of the action that a keystroke starts, for a view that would otherwise keep the keys, like a terminal. */
  boundTo(event: KeyboardEvent): string | undefined
  /** The user's own keys, by action id. `null` leaves an action without any. */
  rebind(shortcuts: Record<string, string | null>): void
}

/** One item of the native menu: one of Electron's roles, an action, or a submenu. With no label it is a separator. */
export interface NativeMenuItem {
  label?: string
  role?: string
  action?: string
  accelerator?: string
  submenu?: NativeMenuItem[]
}

/** What the preload script puts on `window.bridle`. A browser has none. */
export interface DesktopBridge {
  /** Asks for a port to the kernel. It arrives, now and after every restart, as a `PortMessage` posted to the window. */
  connect(): void
  /** `textMenu` is the context menu of text. */
  setMenus(menus: { bar: NativeMenuItem[]; textMenu: NativeMenuItem[] }): void
  /** Pastes into what has the focus, as the Edit menu does. */
  paste(): void
  setZoomLevel(level: number): void
}

export type PortMessage =
  /** The port is in the event's `ports`. */
  | { bridle: 'kernel-port' }
  /** With a `reason`, main has given up restarting it until `connect` is called again. */
  | { bridle: 'kernel-down'; reason?: string }
  /** From the native menu, or a click on a notification. */
  | { bridle: 'action'; id: string; args: JsonObject }
  /** The keys of a menu's action, which neither the page nor a frame in it has used. */
  | { bridle: 'unhandled-shortcut'; id: string }

declare module '@deepseek-ai/cordis' {
  interface Context {
    kernel: KernelClient
    workbench: Workbench
    actions: Actions
  }
}
