// Attachments that the model is not shown, and reads with its tools.
import type { Agent } from '../agent.ts'
import type { TextBlock } from '../messages.ts'

export const MAX_FOLDER_FILES = 1000
/** What is left out of an attached folder, at any depth. */
export const UNATTACHED_FOLDERS = ['.git', 'node_modules']

/** A path has forward slashes, and starts inside the folder. */
export interface AttachedEntry {
  path: string
  bytes: Uint8Array
}

export type AttachedItem = { name: string; bytes: Uint8Array } | { name: string; entries: AttachedEntry[] }

interface AttachedFiles {
  /** Keeps them with the session, with their secrets masked. Each block tells the model where to read one. */
  store(agent: Agent, items: AttachedItem[]): Promise<TextBlock[]>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    attachedFiles: AttachedFiles
  }
}
