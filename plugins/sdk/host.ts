import type { Awaitable, JsonObject } from './messages.ts'

/** The facts that the kernel was started with. */
export interface Host {
  version: string
  /** The real path of `$BRIDLE_HOME`. */
  home: string
  /** The folder of shipped profiles, presets and samples. */
  resources: string
  /** The process environment. Plugins read it here, never from `process.env`. */
  env: Record<string, string | undefined>
  /** Settings given on the command line, and `unattended` where nobody can be asked. */
  flags: JsonObject
  /** The enabled rows of the profile, in order. */
  plugins(): PluginStatus[]
}

export interface PluginStatus {
  id: string
  name: string
  state: 'active' | 'pending' | 'failed'
  /** What it waits for, or why it failed. */
  detail?: string
}

/** What only the desktop shell can do. The headless provider does without. */
export interface Desktop {
  readonly kind: 'desktop' | 'headless'
  /** The native dialog. Nothing if it is cancelled. */
  pickFolder(): Promise<string | undefined>
  /** The system's proxy for a URL, as a URL, or nothing for a direct connection. */
  resolveProxy(url: string): Promise<string | undefined>
}

export interface Http {
  /** Goes through the proxy of the environment or the system, except to loopback. */
  fetch: typeof fetch
}

export interface Finding {
  topic: string
  status: 'ok' | 'warning' | 'error'
  detail: string
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    host: Host
    desktop: Desktop
    http: Http
  }
  interface Events {
    /** The user started Bridle on a folder. */
    'desktop/open-folder'(path: string): void
    /** Serial. Each plugin checks what it depends on, and gives the remedy in `detail`. */
    'doctor/check'(report: (finding: Finding) => void): Awaitable<void>
  }
}
