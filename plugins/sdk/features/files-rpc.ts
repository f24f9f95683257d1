// The user's own way to a workspace's files. Paths are relative to `cwd`, or absolute.
import type { FsEntry } from '../workspace.ts'

export interface FilePlace {
  cwd: string
  path: string
}

export interface UserChange {
  cwd: string
  /** The absolute paths of the files and folders. Without them, it is a Git command, which changes the repository. */
  paths?: string[]
}

export const MAX_EDITED_BYTES = 8 * 1024 * 1024

/** How a text lies in its file. */
export interface TextForm {
  encoding: string
  hasBom?: boolean
  hasCrlf?: boolean
}

/** Text has LF line endings here, whatever the file has. */
export type FileContent =
  | ({ kind: 'text'; text: string; version: string } & TextForm)
  | { kind: 'binary' | 'too-large'; version: string }
  | { kind: 'missing'; version: null }

declare module '../rpc.ts' {
  interface RpcMethods {
    /** The path in its one spelling. Throws unless it is a file. */
    'files.locate'(input: FilePlace): string
    /** With an `encoding`, none is guessed. */
    'files.read'(input: FilePlace & { encoding?: string }): FileContent
    'files.bytes'(input: FilePlace): { base64: string }
    /**
     * Throws FS_STALE unless the file is still at `version`, and returns the new one. `null` is for a file that is not
     * there, which is made in `form`. Like every change here, it throws FOLDER_GONE if `cwd` is not there.
     */
    'files.save'(
      input: FilePlace & { text: string; version: string | null; encoding?: string; form?: TextForm },
    ): string
    /** Both give the new path in its one spelling, as `files.locate` does. */
    'files.create'(input: FilePlace & { type: 'file' | 'directory' }): string
    'files.move'(input: FilePlace & { to: string }): string
    'files.trash'(input: FilePlace): void
    'files.reveal'(input: FilePlace): void
  }
  interface RpcFeeds {
    'files.version'(input: FilePlace): string | null
    /** Folders first. */
    'files.list'(input: FilePlace): FsEntry[]
  }
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    /** Waterfall, around whatever the user changes through Bridle. */
    'workspace/user-change'(change: UserChange, next: () => Promise<void>): Promise<void>
    /** The user moved or renamed a file or folder. */
    'workspace/moved'(from: FilePlace, to: string): void
    /** Asked with `bail`: the files whose text in an editor is not saved, in any window. */
    'editor/unsaved'(): FilePlace[]
  }
}
