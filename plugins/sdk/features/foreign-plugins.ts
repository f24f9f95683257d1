// Plugins that are not built in. `foreignPlugins` compiles and runs one; `installedPlugins` keeps them and asks the user.
import type { Agent } from '../agent.ts'
import type { JsonObject } from '../messages.ts'
import type { ToolResult } from '../tools.ts'

export const PLUGIN_SWITCHES = [
  'sessions.read',
  'prompt',
  'agent.drive',
  'tools.intercept',
  'llm',
  'attachments',
  'subagents',
  'presets',
  'web',
  'settings',
  'node',
  'subprocess',
] as const
export const PLUGIN_LISTS = ['fs.read', 'fs.write', 'net', 'credentials', 'tools.replace', 'services'] as const

/**
 * A folder is absolute, or starts with `~` or `$workspace`. Writing includes reading. A host is a name, `*.name` or `*`,
 * with a port if only that one is meant. `credentials` names keys, `tools.replace` built-in tools, and `services` those of
 * other sandboxed plugins.
 */
export type PluginPermissions = { [Name in (typeof PLUGIN_SWITCHES)[number]]?: true } & {
  [Name in (typeof PLUGIN_LISTS)[number]]?: string[]
}

/** What a plugin counts on in dsh and does not find here, as far as its code shows. */
export interface Unsupported {
  /** Services and packages. */
  needs: string[]
  /** It has a half for dsh's web page. */
  browser: boolean
  /** It opens a window of its own. */
  desktop?: boolean
  /** Nothing of it can work. */
  whole: boolean
}

/** A plugin and all that it imports, as one script. It is JSON, and loading it needs no compiler. */
export interface PluginCode {
  /** Of its package, or of its file without the ending. */
  name: string
  version?: string
  description?: string
  /** The folder that it was compiled in. A plugin that has Node may read its own files there. */
  root: string
  script: string
  sourceMap: string
  /** Of the script and of everything else here that decides what it does. */
  hash: string
  /** The Cordis plugins in it. Most have one. `dsh` marks one that reads session events in dsh's shape. */
  rows: { id: string; config: JsonObject; dsh?: boolean }[]
  /** The services that another plugin can be allowed to use. */
  provides?: string[]
  /** What it asks for. */
  permissions: PluginPermissions
  /** It declares none, so they were worked out from its code. */
  inferred: boolean
  /** The rows of the profile whose place it takes. Only a trusted plugin can. */
  replaces: string[]
  unsupported?: Unsupported
}

export type PluginPlace = 'isolate' | 'node' | 'kernel'

export interface ForeignPluginSpec {
  /** Its name in the log, and the key of its storage and its private home. */
  id: string
  code: PluginCode
  /** With `node` it runs in a confined process, and otherwise in an isolate. */
  grants: PluginPermissions
  /** It runs in the kernel, with all the user's rights. */
  trusted?: boolean
  /** Laid over each row's own. */
  config?: JsonObject
}

export type ForeignStatus =
  | { state: 'starting' }
  /** With `unsupported`, only a part of it runs. */
  | { state: 'active'; unsupported?: Unsupported }
  /** `detail` names the services that it waits for, or says why it was stopped. */
  | { state: 'pending' | 'failed'; detail: string }

export interface PluginLogLine {
  time: number
  level: 'debug' | 'info' | 'warn' | 'error'
  text: string
}

export interface ForeignPlugin {
  readonly place: PluginPlace
  readonly status: ForeignStatus
  /** Resolves once it is no longer starting. It never rejects. */
  readonly settled: Promise<void>
  /** Its latest lines. */
  readonly log: readonly PluginLogLine[]
  /** Its `Config` as JSON Schema, once it has been evaluated. */
  readonly configSchema?: JsonObject
  /** At any moment. Afterwards nothing of it is registered or running. */
  unload(): Promise<void>
}

/** What became of a plugin that was run in an isolate with no permission, no storage of its own and no registration. */
export interface PluginTrial {
  status: ForeignStatus
  /** What it would register, such as `tool word_count`. */
  registrations: string[]
  results: ToolResult[]
  log: readonly PluginLogLine[]
}

export interface ForeignPlugins {
  /** A file or a package's folder. None of it runs, and nothing outside the folder is read. Throws a UsageError. */
  compile(path: string): Promise<PluginCode>
  load(spec: ForeignPluginSpec): ForeignPlugin
  /** Needs no consent, because the plugin can reach nothing. */
  tryOut(code: PluginCode, agent: Agent, calls: { tool: string; arguments: JsonObject }[]): Promise<PluginTrial>
  /** Removes what an unloaded plugin stored, and its private home. */
  forget(id: string): Promise<void>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    foreignPlugins: ForeignPlugins
  }
  interface Events {
    /** The status or the log of a loaded plugin changed. */
    'foreign-plugin/changed'(id: string): void
  }
}
