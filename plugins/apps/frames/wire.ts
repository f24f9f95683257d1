// The window holds a frame with a page of ours, the gate, which holds a frame with the foreign page. The gate's policy
// stops that page from navigating anywhere, and the gate can vouch for the user's gestures where the page cannot.
import type { CardFile, Json, StandalonePage } from '#sdk'

/** What is in the page's fields, by a key for each. */
export type Draft = Record<string, string | boolean>

export interface Look {
  theme: 'light' | 'dark'
  variables: Record<string, string>
}

/** All that a page needs before its first script runs. */
export interface PageStart extends Look {
  title: string
  html: string
  libraries: string[]
  lang: string
  /** For the buttons of its dialogs. */
  words: { ok: string; cancel: string }
  /** Without them, it asks its host for each. */
  files?: StandalonePage['files']
  /** Its height is that of its place, whatever its content. */
  fill?: boolean
  flush?: boolean
  data?: Json
  state?: Json
  draft?: Draft
}

export interface RpcMessage {
  jsonrpc: '2.0'
  id?: string | number
  method?: string
  params?: Record<string, unknown>
  result?: unknown
  error?: { code: number; message: string }
}

export interface FileAnswer {
  path: string
  file?: CardFile
  failure?: string
}

/** Beside JSON-RPC. */
export type FromPage =
  | RpcMessage
  | { bridle: 'ready' }
  | { bridle: 'draft'; draft: Draft }
  | { bridle: 'files'; paths: string[] }
export type ToPage =
  | RpcMessage
  /** The gate adds `password`, by which it knows the first script's word of a click from the page's own. */
  | { bridle: 'start'; page: PageStart; password?: string }
  /** `since` is when the user was last in the window itself. */
  | { bridle: 'who-focused'; since: number }
  /** The window has given it back, as after a dialog. That reaches only the gate, and not the field that had it. */
  | { bridle: 'focus-is-back' }
  | ({ bridle: 'file' } & FileAnswer)

export type Offence = 'flooded' | 'left' | 'grabbed'

export type FromGate = { attested: boolean } & ({ kind: 'message'; json: string } | { kind: Offence | 'focused' })

/** For a page that takes whatever height it is given. */
export const SCENE_HEIGHT = 480
export const MAX_MESSAGE_CHARS = 256_000
export const MESSAGES_PER_SECOND = 200

export function refusal(id: RpcMessage['id'], message: string): RpcMessage {
  return { jsonrpc: '2.0', id, error: { code: -32_000, message } }
}
