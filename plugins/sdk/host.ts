import type { z } from 'zod'
import type { EventDefinitions } from './events/define.ts'
import type { Awaitable, JsonObject } from './messages.ts'

export type Environment = Record<string, string | undefined>

/** The facts that the kernel was started with. */
export interface Host {
  version: string
  /** Only `app` serves windows. */
  profile: 'app' | 'headless'
  /** The real path of `$BRIDLE_HOME`. */
  home: string
  /** The folder of shipped profiles, presets and samples. */
  resources: string
  /** The process environment. Plugins read it here, never from `process.env`. */
  env: Environment
  /** Settings given on the command line, and `unattended` where nobody can be asked. */
  flags: JsonObject
  /** The enabled rows of the profile, in order. */
  plugins(): PluginStatus[]
  /** The schema and the row's own values, for each plugin that has a `Config`. */
  configs(): { id: string; schema: z.ZodType; config: JsonObject }[]
  /** Restarts a plugin with these values over its row's own config. */
  configure(id: string, overrides: JsonObject): Promise<void>
  /** Unloads rows, once no turn is running, so that a trusted plugin can take their place. The result brings them back. */
  setAside(ids: string[]): Promise<() => Promise<void>>
  /** Every event that a built-in plugin can log, whether the plugin is on or not. */
  events(): Promise<EventDefinitions>
  /** Resolves when no row is loading or unloading. */
  settled(): Promise<void>
  /** Writes the home into one file, without its secrets. */
  backUp(file: string): Promise<BackupReport>
  /** Verifies a backup, and has the kernel restarted with it. */
  restore(file: string): Promise<void>
  /** Present if this start finished a restore. */
  restored?: RestoreOutcome
}

export interface BackupReport {
  file: string
  bytes: number
  /** What was left out, and why. */
  notes: string[]
}

/**
 * `busy`: another process was using the home, so nothing changed. `aside` is where the data from before went, and
 * `notes` say what the backup lacks.
 */
export type RestoreOutcome = { file: string } & (
  | { state: 'busy' }
  | { state: 'restored'; aside?: string; notes: string[] }
)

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
  /** The system's language, such as `zh-CN`. */
  locale(): Promise<string>
  /** While there is work, the machine stays awake, a closed window leaves it in the tray, and quitting asks first. */
  setWork(work: RunningWork | null): void
  /** While something is to come, a closed window leaves the app in the tray. The machine may sleep. */
  setStandby(standby: Standby | null): void
  /** Whether the app starts at login, hidden in the tray. Nothing where it cannot. */
  startsAtLogin(): Promise<boolean | undefined>
  setStartAtLogin(enabled: boolean): Promise<void>
  /** A click on it shows the session. */
  notify(notice: SessionNotice): void
  /** Moves a file to the system's trash, or shows it in the file manager. Both throw where there is no desktop. */
  trash(path: string): Promise<void>
  reveal(path: string): Promise<void>
  /** The command that starts the app's own Chromium as a browser with no window. */
  browserCommand?(): Promise<string[]>
  /** A utility process for isolates. */
  startPluginHost?(events: PluginHostEvents): PluginHostLine
}

export interface PluginHostEvents {
  receive(this: void, line: string): void
  ended(this: void, reason: string): void
}

export interface PluginHostLine {
  send(line: string): void
  kill(): void
}

/** What the tray says. The desktop puts it in the user's language. */
export interface Standby {
  summary: string
  show: string
  quit: string
}

export interface RunningWork extends Standby {
  cancel: string
  consequence: string
}

export interface SessionNotice {
  title: string
  body: string
  cwd: string
  sessionId: string
}

/** A large part of a body, which is read only as it is sent. */
export interface LateText {
  bytes: number
  read(): Iterable<string>
}

/** Bytes are UTF-8, and end with a whole character. */
export type PostBody = string | (string | Uint8Array | LateText)[]

export function wholeText(body: PostBody): string {
  if (typeof body === 'string') return body
  const texts = body.flatMap((part) => {
    if (typeof part === 'string') return part
    return 'read' in part ? [...part.read()] : new TextDecoder().decode(part)
  })
  return texts.join('')
}

export interface TextPost {
  body: PostBody
  headers: Record<string, string>
  signal?: AbortSignal
}

export interface TextResponse {
  /** After any redirects. */
  url: string
  status: number
  /** By lower-case name. */
  headers: Record<string, string>
  text: AsyncIterable<string>
}

export interface Http {
  /** Goes through the proxy of the environment or the system, except to loopback. */
  fetch: typeof fetch
  /** Goes the same way as `fetch`, without the cost of its classes. For a request that is made at every step. */
  post(url: string, request: TextPost): Promise<TextResponse>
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
    /** Serial, once the built-in plugins have loaded: the moment to load foreign ones. */
    'kernel/extend'(): Awaitable<void>
    /** Parallel, after the last turn has ended and before any row unloads. */
    'kernel/stopping'(): Awaitable<void>
    /** Serial, once every plugin has loaded and before any client is served. */
    'kernel/ready'(): Awaitable<void>
    /** Serial. Each plugin checks what it depends on, and gives the remedy in `detail`. */
    'doctor/check'(report: (finding: Finding) => void): Awaitable<void>
  }
}
