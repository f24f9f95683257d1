/** What a confined process may do. Every path is a real one, and the rule of the nearest folder holds. */
export interface Confinement {
  /**
   * `strict`: it writes only where it is let, reaches no Unix socket and no host unless it is let, and cannot read
   * Bridle's home or the user's secrets. Git's hooks and config stay read-only unless `writable` names them.
   * `denials`: it has all the user's access but for `readOnly` and `hidden`, and may ignore the proxy.
   */
  level: 'strict' | 'denials'
  /** With `strict`: beyond what is named here, it can read only the system's own folders. */
  sealed?: boolean
  writable: string[]
  /** In sight even inside a hidden folder or the system's temporary one. */
  readable: string[]
  /** Read-only even inside a writable folder. */
  readOnly: string[]
  /** Neither read nor written. */
  hidden: string[]
  /** Its private temporary folder. Processes that share one share their loopback too. */
  temp: string
  /** Asked at each connection. Without it, `strict` lets none through and `denials` uses no proxy. */
  allowsHost?(this: void, host: string, port: number): boolean
  /** While it runs, the ports that it listens on can be reached on this machine's loopback. */
  background?: boolean
  /** It made a path that it may not write, which the system could not prevent. That now has another name. */
  onSetAside?(this: void, path: string, renamed: string): void
}

export type SandboxFault = 'platform' | 'missing' | 'blocked' | 'failed'

export type SandboxStatus =
  | { available: true; backend: 'bubblewrap' | 'seatbelt' }
  /** `reason` gives the remedy too. The window words the `fault` itself, around the system, package or output in `detail`. */
  | { available: false; fault: SandboxFault; reason: string; detail: string }

export interface ConfinedCommand {
  argv: string[]
  /** To add to its environment. */
  env: Record<string, string>
  /** Call it once the process has ended. It never throws. */
  release(this: void): Promise<void>
}

/** To confine a process, give `Subprocess.spawn` or `Shell.start` a `confinement`. They come here. */
export interface Sandbox {
  /** Found by trying, once. */
  status(): Promise<SandboxStatus>
  /** Throws if there is no working sandbox: nothing ever runs unconfined by accident. */
  confine(argv: string[], cwd: string, confinement: Confinement): Promise<ConfinedCommand>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    sandbox: Sandbox
  }
}
