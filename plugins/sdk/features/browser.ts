import type { Agent } from '../agent.ts'
import type { Awaitable } from '../messages.ts'
import type { Disposer } from '../registry.ts'

/** What the browser gets for an address that Bridle serves itself. */
export interface PageFile {
  bytes: Uint8Array
  mediaType: string
  /** More headers of the response, such as a content security policy. */
  headers?: Record<string, string>
}

/** In CSS pixels, each of which is `scale` pixels wide in a picture. */
export interface Viewport {
  width: number
  height: number
  scale: number
}

export interface PageState {
  url: string
  title: string
  isLoading: boolean
  viewport: Viewport
  /** It holds the page up until it is answered. */
  dialog?: { type: 'alert' | 'confirm' | 'prompt'; message: string }
}

/** A line of a page's console, or a request of its that failed. */
export interface PageNote {
  /** Counts up. */
  id: number
  /** A `notice` is the browser's own, of something that it would not do. */
  level: 'error' | 'warning' | 'log' | 'request' | 'notice'
  text: string
}

/** An element: a ref of the snapshot or a CSS selector, the words on it, or the place where it is. */
export type ElementQuery = { ref: string } | { text: string } | { x: number; y: number }

export interface PointedElement {
  selector: string
  html: string
  box: { x: number; y: number; width: number; height: number }
}

/** `modifiers` has a bit each for Alt, Control, Meta and Shift, in that order. */
export type UserInput =
  | {
      kind: 'down' | 'up' | 'move'
      x: number
      y: number
      button: number
      buttons: number
      clicks: number
      modifiers: number
    }
  | { kind: 'wheel'; x: number; y: number; deltaX: number; deltaY: number; modifiers: number }
  | { kind: 'keyDown' | 'keyUp'; key: string; code: string; keyCode: number; modifiers: number }
  /** `choose` picks the option with this text in the list that has the focus. */
  | { kind: 'text' | 'choose'; text: string }
  | { kind: 'copy' }

/** What the window has to do itself: show the options of a list or a cursor, or put text on the clipboard. */
export interface InputOutcome {
  options?: string[]
  cursor?: string
  copied?: string
}

/**
 * One page, with the windows that it opens, in a profile that ends with it. An action resolves once the page has
 * settled or shows a dialog. One that the page never answers closes it.
 */
export interface BrowserPage {
  state(): PageState
  /** The latest few hundred. */
  notes(): readonly PageNote[]
  /** Of its state or its notes. */
  onChange(listener: () => void): Disposer
  /** With the reason, unless `close` was called. */
  readonly closed: Promise<string | undefined>
  navigate(url: string): Promise<void>
  back(): Promise<void>
  reload(): Promise<void>
  resize(viewport: Viewport): Promise<void>
  /** Lets it catch up with what has just happened elsewhere, such as an edit that a server passes on. */
  settle(): Promise<void>
  /** The lines of its accessibility tree, with a ref for each control. */
  snapshot(): Promise<string[]>
  /** A PNG of what is in view, or of one element, once that has stopped moving or has had time to. */
  screenshot(element?: ElementQuery): Promise<Uint8Array>
  /** A PDF of the page, on the paper that its `@page` rule names, with backgrounds. */
  print(): Promise<Uint8Array>
  click(element: ElementQuery): Promise<void>
  /** Replaces a field's text, or picks a list's option. Without an element, the keys go where the focus is. */
  type(text: string, element?: ElementQuery): Promise<void>
  /** Such as `Enter`, `Control+a` or, to hold one, `w 500ms`. */
  press(keys: string, element?: ElementQuery): Promise<void>
  /** Brings the element into view and the pointer over it, and turns the wheel by so many screens. */
  scroll(screens: { x: number; y: number }, element?: ElementQuery): Promise<void>
  /** The value as text. */
  evaluate(code: string): Promise<string>
  answerDialog(accept: boolean, text?: string): Promise<void>
  input(input: UserInput): Promise<InputOutcome>
  elementAt(x: number, y: number): Promise<PointedElement | undefined>
  /** Gives a JPEG in base64 whenever it looks different, until the disposer runs. */
  film(onPicture: (jpeg: string) => void): Disposer
  close(): Promise<void>
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    /**
     * Serial. The agent has opened `card:ID` in the browser, which wants this path of it: '' for the page itself.
     * A listener throws to say why it cannot be had.
     */
    'browser/card-file'(agent: Agent, id: string, path: string): Awaitable<PageFile | undefined>
    /** Bail. Whether Bridle itself serves on this port. */
    'server/listens'(port: number): true | undefined
  }
}
