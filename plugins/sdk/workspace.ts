import type { Agent } from './agent.ts'
import type { Awaitable } from './messages.ts'
import type { Disposer } from './registry.ts'
import type { Confinement, Sandbox } from './sandbox.ts'

export interface FsTarget {
  /** The real absolute path, with every link followed, whether or not the file exists yet. */
  targetKey: string
  /** Relative to `cwd` when it lies inside, otherwise absolute. */
  displayPath: string
  /** The absolute path as written, before links were followed. */
  requestedPath: string
  /** Whether the real path is `cwd` or lies under it. */
  inside: boolean
  /** Its text is read and written in this encoding, in place of the one that is guessed. */
  encoding?: string
}

export interface FsStat {
  /** Changes whenever the file does. */
  version: string
  type: 'file' | 'directory' | 'other'
  size: number
}

export interface FsEntry {
  name: string
  type: FsStat['type']
}

/** An entry of a folder as it is itself: a link is not followed. */
export interface FsNode {
  type: FsStat['type'] | 'link'
  /** Changes whenever its content or its attributes do. */
  version: string
  size: number
  /** The permission bits. */
  mode: number
  /** In milliseconds since the epoch. Unlike the time of modification, no program can set it. */
  changedAt: number
}

/** What must hold for a write to go ahead. */
export type WriteIntent = { kind: 'create' } | { kind: 'replace'; version: string } | { kind: 'any' }

export interface TextEdit {
  oldString: string
  newString: string
  replaceAll?: boolean
}

export interface TextChange {
  /** Absent if the file is new. */
  before?: string
  after: string
  version: string
}

export interface WriteOptions {
  intent?: WriteIntent
  /** Works out the change and writes nothing. */
  dryRun?: boolean
}

export interface FileSystem {
  resolve(path: string, options: { cwd: string; signal?: AbortSignal }): Promise<FsTarget>
  /** Nothing if there is no such file. */
  stat(target: FsTarget): Promise<FsStat | undefined>
  /** Refuses a file over `maxBytes`. */
  readBytes(target: FsTarget, signal?: AbortSignal, maxBytes?: number): Promise<Uint8Array>
  readText(target: FsTarget, signal?: AbortSignal): Promise<string>
  /** The name of the encoding that its first MiB is read in. Throws FS_BINARY. */
  encodingOf(target: FsTarget): Promise<string>
  /** Decoded text in pieces, for a file of any size. */
  streamText(target: FsTarget, signal?: AbortSignal): AsyncIterable<string>
  /** Bytes as `readText` would read them. `name` is for its errors. */
  decodeText(bytes: Uint8Array, name: string, encoding?: string): Promise<string>
  listDir(target: FsTarget): Promise<FsEntry[]>
  /** Keeps an existing file's encoding, line endings and attributes, and makes missing folders. */
  writeText(target: FsTarget, text: string, options?: WriteOptions): Promise<TextChange>
  /** Leaves every byte outside the match as it was. */
  editText(target: FsTarget, edit: TextEdit, options?: WriteOptions): Promise<TextChange>
  writeBytes(target: FsTarget, bytes: Uint8Array, options?: WriteOptions): Promise<void>
  mkdir(target: FsTarget): Promise<void>
  rename(from: FsTarget, to: FsTarget): Promise<void>
  remove(target: FsTarget): Promise<void>
  /** Calls back when an entry directly in a folder may have changed, with its name if that is known. */
  watch(folder: FsTarget, onChange: (name?: string) => void): Disposer
  /** Nothing if there is no such entry. */
  inspect(target: FsTarget): Promise<FsNode | undefined>
  /** Every entry by name, in one request. */
  inspectDir(target: FsTarget): Promise<Map<string, FsNode>>
  /** By real path, a text that changes whenever what `inspectDir` gives does. A folder may get none. */
  fingerprintDirs?(folders: string[]): Promise<Map<string, string>>
  readLink(target: FsTarget): Promise<Uint8Array>
  makeLink(target: FsTarget, leadsTo: Uint8Array): Promise<void>
  setMode(target: FsTarget, mode: number): Promise<void>
}

export type FsObservation = { kind: 'present'; version: string } | { kind: 'absent' }

/** Who touches a file. A tool passes its `exec`. */
export interface FsActor {
  agent: Agent
}

export interface SpawnOptions {
  cwd: string
  /** Added to the user's environment, from which every known secret has been removed. `undefined` unsets. */
  env?: Record<string, string | undefined>
  /** It gets `env` alone, and none of the user's environment. */
  ownEnvOnly?: boolean
  /** It inherits no variable that looks like a secret. A strict confinement implies it. */
  withholdsSecrets?: boolean
  /** Keeps its standard input open for `write`. */
  input?: boolean
  /** Runs it in the sandbox, or fails. */
  confinement?: Confinement
  /** How `stdout` is decoded. `latin1` keeps every byte, as one character. */
  encoding?: 'utf8' | 'latin1'
  signal?: AbortSignal
}

export interface ExitStatus {
  code: number | null
  signal: string | null
  /** The link to its machine dropped, so how far it got is unknown. The end of `stderr` says so too. */
  lost?: true
}

export interface RunningProcess {
  stdout: AsyncIterable<string>
  stderr: AsyncIterable<string>
  /** Settles once the process has ended and nothing that it started is left. */
  exited: Promise<ExitStatus>
  write(text: string): void
  /** On this machine, with `input`: its standard input, for bytes and to close it. */
  stdin?: { write(bytes: Uint8Array): unknown; end(): unknown }
  /** Ends the whole process tree. */
  kill(): void
}

/** A shell on a pseudo-terminal. */
export interface Pty {
  name: string
  exited: Promise<void>
  onData(listener: (text: string) => void): void
  write(text: string): void
  resize(columns: number, rows: number): void
  /** Stops reading its output, which in time holds up the program that writes it. */
  pause(): void
  resume(): void
  kill(): void
}

export interface Subprocess {
  /** The user's own shell, for the user: it is never confined, and no tool can reach it. */
  openTerminal(cwd: string): Promise<Pty>
  /** Runs a program with no terminal. Its process tree never outlives the kernel. */
  spawn(argv: string[], options: SpawnOptions): Promise<RunningProcess>
  /** Where a program that Bridle ships lives in this workspace. */
  locate(program: 'rg'): Promise<string>
  /** The user's environment, as `spawn` gives it. Only this machine's is known. */
  environment?(): Promise<Record<string, string | undefined>>
}

/** A command line, taken apart. */
export interface ParsedCommand {
  /** The words of every simple command in it, those inside substitutions included. */
  commands: string[][]
  /** Targets of redirections. */
  reads: string[]
  writes: string[]
  /** Part of it cannot be known without running it, so no rule can allow it. */
  opaque: boolean
}

export interface Shell {
  readonly dialect: 'bash' | 'powershell'
  /** What the model is told that it has, such as `PowerShell 7`, where the dialect does not say enough. */
  readonly name?: string
  /** Its errors come in `stdout`, in their place, unless it `keepsErrorsApart`. */
  start(command: string, options: SpawnOptions & { keepsErrorsApart?: boolean }): Promise<RunningProcess>
  parse(command: string): Promise<ParsedCommand>
}

/** A computer, with the providers that reach it. Every path that they take or give is one of its own. */
export interface Machine {
  /** What the addresses of its folders start with, such as `ssh://host`. Empty for the one that Bridle runs on. */
  readonly origin: string
  /** As `process.platform` would have it there. */
  readonly platform: string
  readonly userHome: string
  /** Where Bridle keeps its own files there. */
  readonly bridleHome: string
  readonly fs: FileSystem
  readonly subprocess: Subprocess
  readonly shell: Shell
  /** Absent if it has none. */
  readonly sandbox?: Sandbox
  /** Where an absolute path leads, without waiting. Another machine answers as `fs.resolve` last found it. */
  realPathOf(this: void, path: string): string
}

/** A folder on a machine. */
export interface Workspace extends Machine {
  /**
   * Its identity: the origin, then the root. This is the `cwd` of a session, of a window and of an RPC call, and the
   * key of whatever is kept for a workspace. It is never a path to open.
   */
  readonly address: string
  /** Its real path on its machine, where it is the `cwd` of the seams. Two machines can have the same. */
  readonly root: string
}

/** Reaches the machines of one scheme of addresses. */
export interface MachineProvider {
  scheme: string
  /** What a person typed, if it is meant for this scheme. The path is absolute, or starts with `~`. */
  recognise(typed: string): { origin: string; path: string } | undefined
  /** It connects on first use. */
  machine(origin: string): Machine
}

export interface Workspaces {
  /** The workspace at an address that `open` has given. */
  of(address: string): Workspace
  /** Checks that a folder exists, and gives its workspace. It takes a path or an address, as a person would type it. */
  open(typed: string): Promise<Workspace>
  register(provider: MachineProvider): Disposer
}

/** The path in an address is as it is: nothing in it is escaped. */
export function splitAddress(address: string): Pick<Workspace, 'origin' | 'root'> {
  const origin = /^[a-z][a-z\d+.-]+:\/\/[^/]*/.exec(address)?.[0] ?? ''
  return { origin, root: address.slice(origin.length) }
}

/** The code of the error for a request that was under way when the link to its machine dropped. */
export const LINK_LOST = 'LINK_LOST'

declare module '@deepseek-ai/cordis' {
  interface Context {
    workspaces: Workspaces
    fs: FileSystem
    subprocess: Subprocess
    shell: Shell
  }
  interface Events {
    'workspaces/opened'(address: string): void
    /** Throw to refuse the write. */
    'fs/write-intent'(target: FsTarget, actor: FsActor, next: () => Promise<WriteIntent>): Awaitable<WriteIntent>
    'fs/edit-intent'(target: FsTarget, actor: FsActor, next: () => Promise<WriteIntent>): Awaitable<WriteIntent>
    /** Serial. The file that an agent means by a path outside its workspace, if that is not the machine's own. */
    'fs/redirect'(target: FsTarget, agent: Agent): Awaitable<FsTarget | undefined>
    'fs/observed'(target: FsTarget, observation: FsObservation, actor: FsActor): void
  }
}
