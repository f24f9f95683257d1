// What the two halves of the plugin say to each other, and what it logs.
import type { CredentialStore } from '#sdk'

/** What a sandboxed server can reach, beyond a home folder of its own. */
export type Access = { read: string[]; write: string[]; hosts: string[] }

export type ServerState = 'off' | 'connecting' | 'connected' | 'needs-sign-in' | 'failed'

export interface ServerRef {
  name: string
  /** The workspace whose settings declare it. Without one, it is the user's. */
  root?: string
}

export interface ServerView extends ServerRef {
  /** Its command line or address, with secrets by name. */
  target: string
  local: boolean
  /** The installed plugin that it comes with. */
  plugin?: string
  /** Absent if it is trusted, or not local. */
  access?: Access
  state: ServerState
  fault?: string
  signedIn: boolean
  tools: string[]
  prompts: number
  resources: number
}

/** A pasted server, as the user is asked about it. */
export interface Offer extends Pick<ServerView, 'name' | 'target' | 'local'> {
  /** Variables and headers as they will be saved, since they can change what runs. */
  variables: string[]
  /** The names under which its secrets will be kept. */
  secrets: string[]
  suggested: Access
  replaces: boolean
  /** Why it cannot be added. */
  fault?: string
}

/** Servers as they were pasted, or as another tool's file has them. */
export type Given = { text: string } | { file: string; cwd?: string }

export type Consent = Access | 'trusted'

declare module '#sdk/rpc' {
  interface RpcMethods {
    'mcp.preview'(input: Given): Offer[]
    /** One of the user's servers, as text to paste. */
    'mcp.text'(input: { name: string }): string
    /** Adds the servers that `consents` names. They take the place of the one that this `edits`. */
    'mcp.add'(input: Given & { consents: Record<string, Consent>; store?: CredentialStore; edits?: string }): void
    'mcp.consent'(input: ServerRef & { consent: Consent }): void
    'mcp.enable'(input: { name: string; on: boolean }): void
    'mcp.remove'(input: { name: string }): void
    'mcp.reconnect'(input: ServerRef): void
    /** Returns the page to open. The server connects once the user comes back from it. */
    'mcp.signIn'(input: ServerRef): string
    'mcp.signOut'(input: ServerRef): void
  }
  interface RpcFeeds {
    /** Watching it starts them. */
    'mcp.servers'(input: { cwd?: string }): ServerView[]
    'mcp.log'(input: ServerRef): string
  }
}

declare module '#sdk/session' {
  interface ProjectionStates {
    /** Oldest first. */
    mcpFound: string[]
  }
}
