/** What a confined process may do. It may read all but the user's secrets and what is `hidden`, and nothing else. */
export interface Confinement {
  /** Real paths. */
  writable: string[]
  /** Real paths that stay read-only even inside a writable folder. */
  readOnly: string[]
  /** Real paths that can be neither read nor written. */
  hidden: string[]
  /** Whether it may reach a host. */
  allowsHost(host: string, port: number): boolean | Promise<boolean>
  /** Its private temporary folder. */
  temp: string
}

export type SandboxStatus =
  | { available: true; backend: 'bubblewrap' | 'seatbelt' }
  /** `reason` gives the remedy too. */
  | { available: false; reason: string }

export interface ConfinedCommand {
  argv: string[]
  env: Record<string, string>
  /** The hosts that it was refused so far. */
  refusedHosts(): string[]
  /** Call it once the process has ended. */
  release(): Promise<void>
}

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
