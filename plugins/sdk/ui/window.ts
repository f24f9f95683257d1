import type { StoreApi } from 'zustand'
import type { RevertRequest } from '../checkpoints.ts'
import type { BridleError } from '../errors.ts'
import type { JsonObject } from '../messages.ts'
import type { Disposer } from '../registry.ts'
import type { InputOf, OutputOf, RpcFeeds, RpcMethods } from '../rpc.ts'
import type { Label } from './slots.ts'

export type ConnectionState = 'connecting' | 'connected' | 'reconnecting' | 'refused'

export interface KernelClient {
  readonly connection: StoreApi<{ state: ConnectionState; detail?: string }>
  /** Waits for a connection. Rejects with a BridleError: the kernel's own, or DISCONNECTED if it died meanwhile. */
  call<Name extends keyof RpcMethods>(name: Name, input: InputOf<RpcMethods[Name]>): Promise<OutputOf<RpcMethods[Name]>>
  /** Reopens by itself after a reconnection. Give `input` as a function if it moves on, like a cursor. */
  watch<Name extends keyof RpcFeeds>(
    name: Name,
    input: InputOf<RpcFeeds[Name]> | (() => InputOf<RpcFeeds[Name]>),
    onValue: (value: OutputOf<RpcFeeds[Name]>) => void,
    onError?: (error: BridleError) => void,
  ): Disposer
}

export interface WorkbenchState {
  /** The open folder. */
  cwd?: string
  /** The session of the chat tab that was last in front. */
  sessionId?: string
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
}

export interface Workbench {
  readonly state: StoreApi<WorkbenchState>
  openWorkspace(path: string): Promise<void>
  open(tab: Tab): void
  close(tabId: string): void
  setTitle(tabId: string, title: string): void
  /** A passing notice in the corner. */
  notify(message: string, tone?: 'info' | 'error'): void
}

/** What one window plugin can ask of another. Each plugin adds its own by declaration merging. */
export interface ActionArguments {
  /** Without a session, a new conversation. It takes over the chat tab last in front, unless `newTab` is set. */
  'chat.open': { sessionId?: string; newTab?: boolean }
  /** Asks about conflicts, shows failures, and then says whether it went through. */
  'checkpoints.revert': RevertRequest & { sessionId: string; onEnd(this: void, done: boolean): void }
  'settings.open': { page?: string }
  'workspace.pick': Record<string, never>
  'sidebar.toggle': Record<string, never>
}

export interface Actions {
  register<Id extends keyof ActionArguments>(action: {
    id: Id
    label: Label
    /** Such as `Mod+N`. The action then runs with `{}`. */
    shortcut?: string
    run(args: ActionArguments[Id]): void | Promise<void>
  }): Disposer
  /** A failure is shown to the user. An action whose plugin is absent does nothing. */
  run<Id extends keyof ActionArguments>(id: Id, args: ActionArguments[Id]): void
}

/** What the preload script puts on `window.bridle`. A browser has none. */
export interface DesktopBridge {
  /** Asks for a port to the kernel. It arrives, now and after every restart, as a `PortMessage` posted to the window. */
  connect(): void
}

export type PortMessage =
  /** The port is in the event's `ports`. */
  | { bridle: 'kernel-port' }
  /** With a `reason`, main has given up restarting it until `connect` is called again. */
  | { bridle: 'kernel-down'; reason?: string }

declare module '@deepseek-ai/cordis' {
  interface Context {
    kernel: KernelClient
    workbench: Workbench
    actions: Actions
  }
}
