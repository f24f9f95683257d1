import type { Agent } from './agent.ts'
import type { Awaitable, Json, JsonObject } from './messages.ts'
import type { Disposer } from './registry.ts'

export const PANEL_SLOTS = ['sidebar', 'main', 'statusBar', 'toolView'] as const
export const PANEL_ICONS = ['panel', 'list', 'chart', 'clock', 'note', 'bookmark', 'calendar', 'activity'] as const

/** What the window that shows a panel has open. */
export interface PanelPlace {
  cwd: string
  /** Of the conversation in front. */
  agent?: Agent
}

/** A page of a plugin's own in the window. It runs in the same sandboxed frame as a card, with the same `card` helper. */
export interface Panel {
  /** Unique in its plugin. For `toolView`, the name of the plugin's tool. */
  name: string
  slot: (typeof PANEL_SLOTS)[number]
  title: string
  html: string
  icon?: (typeof PANEL_ICONS)[number]
  /** In pixels, for the status bar. */
  width?: number
  /** What `card.onData` gets. A tool view gets its call instead: `{args, state, output, result}`. */
  data?(place: PanelPlace): Awaitable<Json | undefined>
  /** Answers `card.call(name, args)`. The data is read again afterwards. */
  handle?(call: PanelPlace & { name: string; args: JsonObject }): Awaitable<Json | undefined | void>
  /** Whether a tool view may be given this call. Without it, it gets every call of its name. */
  draws?(agent: Agent, callId: string): boolean
  onError?(message: string): void
}

export interface Panels {
  register(panel: Panel): Disposer
  /** Has the data of this plugin's panel read again. */
  refresh(name: string): void
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    panels: Panels
  }
}
