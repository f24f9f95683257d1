import type { Awaitable } from './messages.ts'
import type { NoInput } from './rpc.ts'

/** What a confined process may do. Every path is a real one, and the rule of the nearest folder holds. */
export interface Confinement {
  /**
   * `strict`: it sees the system's folders, the user's toolchains and what is named here. It reaches no Unix socket
   * but its own, and no host unless it is let. Git's hooks and config stay as they are unless `writable` names them.
   * `denials`: it has all the user's access but for `readOnly` and `hidden`, and may ignore the proxy.
   * `writes`: it makes and changes files only in `writable`, whose first is the workspace, in `caches` and in `temp`. It has
   * all the user's other access, deleting included, and `readOnly` and `hidden` do not bind it. It needs `holdsWrites`.
   */
  level: 'strict' | 'denials' | 'writes'
  /** With `strict`: it does not see the user's toolchains and their settings either. */
  sealed?: boolean
  writable: string[]
  /** In sight, even inside a hidden folder. */
  readable: string[]
  /** Read-only even inside a writable folder. */
  readOnly: string[]
  /** Neither read nor written. */
  hidden: string[]
  /** With `strict` and `writes`, it inherits no variable that looks like a secret, but for these. */
  variables?: string[]
  /** Its private temporary folder. Processes that share one share their loopback too. */
  temp: string
  /** Where its package managers keep what they download. Processes that share it can poison it for each other. */
  caches?: string
  /** Asked at each connection, which waits. Without it, `strict` lets none through and `denials` uses no proxy. */
  allowsHost?(this: void, host: string, port: number): Awaitable<boolean>
  /** Ports of this machine's loopback that it finds on its own too, as far as `allowsHost` lets it. */
  loopbackHosts?: { host: string; port: number }[]
  /** A connection was refused. */
  onHostBlocked?(this: void, host: string, port: number): void
  /** While it runs, the ports that it listens on can be reached on this machine's loopback. It cannot write a Git store. */
  background?: boolean
  /** It changed its copy of this folder, and the real one stays as it was. */
  onWriteBlocked?(this: void, path: string): void
  /** It has to wait while this many installed files are parted from the user's cache. */
  onCopying?(this: void, files: number): void
  /** It has to wait while every file that it may write is marked so. */
  onMarking?(this: void): void
  /** It made a path that it may not write, which the system could not prevent. That now has another name. */
  onSetAside?(this: void, path: string, renamed: string): void
  /** It is being ended, because this path was replaced or made after it started, and is open to it. A new process would be safe. */
  onLapsed?(this: void, path: string): void
  /** It changed its copy of a repository's config, and this was kept out of the real file. None are given if the copy was spoilt. */
  onGitSettingsBlocked?(this: void, file: string, settings: GitSetting[]): void
}

/** With no values, it was removed. */
export interface GitSetting {
  key: string
  values: string[]
}

export type PathAccess = 'write' | 'read' | 'none'

/** The files as a confined process finds them. */
export interface SandboxView {
  accessAt(this: void, realPath: string): PathAccess
  /** The user's settings files of which it sees a copy without the passwords and tokens. */
  redacted: string[]
}

/** In place of a host, in a call's access or in a rule: all the hosts that `Sandbox.registries` lists. */
export const PACKAGE_REGISTRIES = 'package-registries'

export type SandboxFault = 'platform' | 'missing' | 'blocked' | 'failed' | 'unguarded' | 'drive'

export type SandboxStatus =
  | { available: true; backend: 'bubblewrap' | 'seatbelt' }
  /** `reason` gives the remedy too. The window words the `fault` itself, around the system, package or output in `detail`. */
  | {
      available: false
      fault: SandboxFault
      reason: string
      detail: string
      /** A probe has shown that the level `writes` works here. No other level does. */
      holdsWrites?: true
    }

export interface ConfinedCommand {
  argv: string[]
  /** To add to its environment. */
  env: Record<string, string>
  /** End the process if this settles. */
  lapsed?: Promise<void>
  /** Call it once the process has ended. It never throws. */
  release(this: void): Promise<void>
}

/** To confine a process, give `Subprocess.spawn` or `Shell.start` a `confinement`. They come here. */
export interface Sandbox {
  /** Found by trying, once. */
  status(): Promise<SandboxStatus>
  /** Throws if there is no working sandbox: nothing ever runs unconfined by accident. */
  confine(argv: string[], cwd: string, confinement: Confinement): Promise<ConfinedCommand>
  viewOf(confinement: Confinement): Promise<SandboxView>
  /** The public package registries, and the mirrors that the user's own settings name. Each is a `host` or a `host:port`. */
  registries(): Promise<string[]>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    sandbox: Sandbox
  }
}

declare module './rpc.ts' {
  interface RpcMethods {
    'sandbox.status'(input: NoInput): SandboxStatus
    /** Takes the write guard's mark off a workspace's files. */
    'sandbox.unmark'(input: { cwd: string }): void
  }
  interface RpcFeeds {
    /** Nothing if that workspace's machine has no sandbox. */
    'sandbox.statusAt'(input: { cwd: string }): SandboxStatus | null
  }
}
