import type { ComponentType } from 'react'
import type { CardFile } from '../features/cards.ts'
import type { Json, JsonObject } from '../messages.ts'

/** A page of foreign HTML and JavaScript. */
export interface FramePage {
  title: string
  html: string
  /** A new value reaches the page without reloading it. */
  data?: Json
  /** What the page saved. A value that it did not save itself reloads it. */
  state?: Json
}

/** What a handler throws is the page's answer. */
export interface FrameProps extends FramePage {
  /** Frames with one id are one frame, wherever it is drawn. What was typed in it comes along. */
  id: string
  /** It takes the height of its place, instead of its content's. */
  fill?: boolean
  /** No padding and no background, for a place as small as the status bar. */
  flush?: boolean
  /** An MCP App: `data` has a tool's `input` and `result`, and `onCall` answers with a whole tool result. */
  app?: boolean
  /** A change reloads it. */
  reloads?: number
  onState?(this: void, state: Json): unknown
  /** Only ever called just after the user did something in the frame. */
  onAction?(this: void, text: string): unknown
  /** `attested` says whether the user just did something in the frame. */
  onCall?(this: void, name: string, args: JsonObject, attested: boolean): Promise<Json | undefined>
  /** Gives the page a file that it names by a relative path. */
  onFile?(this: void, path: string): Promise<CardFile>
  /** Its scripts have run, or it has been stopped. */
  onLoad?(this: void): void
  onError?(this: void, message: string): unknown
}

export interface Frames {
  /** Sandboxed, with an opaque origin and no network. It speaks the MCP Apps protocol. */
  Frame: ComponentType<FrameProps>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    frames: Frames
  }
}
