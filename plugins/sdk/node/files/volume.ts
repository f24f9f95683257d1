import type { FsStat } from '../../workspace.ts'

export interface Ownership {
  mode: number
  uid: number
  gid: number
}

/** The plain operations on one machine's disk that text files need. An error has the system's `code`. */
export interface Volume {
  userHome(): Promise<string>
  /** If there is no such entry, it gives nothing or throws the system's error. */
  realPath(path: string): Promise<string | undefined>
  /** Nothing if it is not a link. */
  linkAt(path: string): Promise<string | undefined>
  /** Follows links. Nothing if there is no such file. */
  stat(path: string): Promise<(FsStat & Ownership & { links: number }) | undefined>
  read(path: string, signal?: AbortSignal, size?: number): Promise<Buffer>
  /** A file of about `size` bytes, in pieces of which the first is `first` bytes long, or all of it. */
  pieces(path: string, size: number, first: number): AsyncIterable<Buffer>
  requireWritable(path: string): Promise<void>
  /** Fails if the file exists. It gets the owner, mode, extended attributes and access list of the file that it is `like`. */
  create(path: string, bytes: Uint8Array, like?: Ownership & { path: string }): Promise<void>
  /** Truncates last, so that the old content's space is still there if the disk turns out to be full. */
  writeInPlace(path: string, bytes: Uint8Array): Promise<void>
  makeFolders(path: string): Promise<void>
  rename(from: string, to: string): Promise<void>
  remove(path: string): Promise<void>
}
