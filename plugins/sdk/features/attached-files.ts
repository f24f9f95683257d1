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

/** How the name of a secret list ends. It is a secret file's, so reading one asks. */
export const SECRET_LIST_ENDING = '.attached.env'

/**
 * For a path in the copy of an attachment: the file beside that copy which lists the secrets in it, if it has any. What
 * first made them known, such as a `.env` elsewhere, may be gone by the next start.
 */
export function secretListFor(path: string): string | undefined {
  const copy = /^.*?[\\/]attachments[\\/][\da-f]{16}(?=[\\/]|$)/.exec(path)?.[0]
  return copy && copy + SECRET_LIST_ENDING
}

interface AttachedFiles {
  /** Keeps them with the session, with their secrets masked. Each block tells the model where an exact copy is. */
  store(agent: Agent, items: AttachedItem[]): Promise<TextBlock[]>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    attachedFiles: AttachedFiles
  }
}

declare module '../rpc.ts' {
  interface RpcMethods {
    /** For the user: a file as it was attached, or a folder as a zip file. `path` is that of its block. */
    'attachedFiles.read'(input: { sessionId: string; path: string }): { base64: string; hasPlaceholders: boolean }
  }
}
