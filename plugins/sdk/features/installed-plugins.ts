import type { Agent } from '../agent.ts'
import type { Contents, MarketplaceEntry } from './collections.ts'
import type { ForeignStatus, PluginCode, PluginLogLine, PluginPermissions, PluginPlace } from './foreign-plugins.ts'
import type { Awaitable, JsonObject } from '../messages.ts'

/** In the home. The agent writes there, so a source in it is never reloaded on save, however it was installed. */
export const DRAFTS_FOLDER = 'drafts'

/** Fetched and compiled. None of it has run. */
export interface StagedPlugin {
  id: string
  /** That of a collection or a marketplace has no script and no rows. */
  code: PluginCode
  /** What it asks for beyond what an installed version has. */
  more: PluginPermissions
  offer: PluginOffer
  /** Does nothing once it is installed. */
  discard(): Promise<void>
}

/** What the user is told before agreeing. */
/** One plugin's use of another's service. Without a `provider`, none that is installed has it. */
export interface ServiceLink {
  service: string
  user: string
  provider?: string
  /** The provider's, as `permissionKeys` keys. The service works with them. */
  permissions: string[]
}

export interface PluginOffer
  extends Contents, Pick<PluginCode, 'version' | 'description' | 'inferred' | 'replaces' | 'hash' | 'unsupported'> {
  id: string
  source: string
  /** Where its files can be read. */
  folder: string
  /** Each is a `permissionKeys` key. A `revoked` one stays revoked. */
  permissions: { key: string; state: 'new' | 'granted' | 'revoked' }[]
  /** Those in which it would be the user or the provider. */
  links: ServiceLink[]
  /** The plugin that has this id now. With `otherSource`, this one would take over its data, options and grants. */
  installed?: { source: string; otherSource: boolean; trusted: boolean }
  /** It comes from a folder or a source file here, so it can be reloaded on save. */
  local: boolean
  reloadOnSave: boolean
  /** Its source lies in a workspace, where the agent can change it. */
  inWorkspace: boolean
  /** The hooks or MCP servers of a collection differ from those of the installed version. */
  runsChanged?: boolean
  /** False for an update from the same source that asks for nothing more, of a plugin that is not trusted. */
  needsConsent: boolean
}

export interface PluginConsent {
  trusted: boolean
  reloadOnSave: boolean
}

export interface InstalledPlugin extends Contents {
  id: string
  version?: string
  description?: string
  source: string
  /** A collection or a marketplace is only `files`. */
  place: PluginPlace | 'files'
  enabled: boolean
  grants: PluginPermissions
  /** What it asks for and the user took back, as `permissionKeys` keys. */
  revoked: string[]
  replaces: string[]
  status: ForeignStatus | { state: 'off' | 'needs-consent'; detail?: string }
  /** Absent unless it comes from a folder or a source file here. */
  reloadOnSave?: boolean
  /** Why its last save was not loaded. The version before it still runs. */
  heldSave?: { reason: 'consent' } | { reason: 'error'; detail: string }
  config: JsonObject
  configSchema?: JsonObject
  /** Oldest first. Each keeps its source in `folder`. */
  versions: { number: number; version?: string; installedAt: number; folder: string; current: boolean }[]
}

export interface PluginChanges {
  enabled?: boolean
  reloadOnSave?: boolean
  config?: JsonObject
  revoked?: string[]
  /** Trust is given only by `install`. */
  trusted?: false
}

/** No installed plugin is loaded. `after` names the trusted one that the last kernel died loading. */
export interface SafeMode {
  after?: string
}

/** Whatever changes a plugin resolves once the plugin has settled. */
export interface InstalledPlugins {
  list(): InstalledPlugin[]
  logOf(id: string): readonly PluginLogLine[]
  /** By its id or its name. */
  get(name: string): InstalledPlugin
  /** Of the enabled marketplaces, or of the one with this id. */
  entries(id?: string): Promise<MarketplaceEntry[]>
  /** From a folder, a file, an archive, a git URL, npm or `NAME@MARKETPLACE`. No install script runs. A relative path starts at `cwd`. */
  stage(source: string, signal?: AbortSignal, cwd?: string): Promise<StagedPlugin>
  /** A kept version, to roll back to or to trust. */
  stageKept(id: string, version: number): Promise<StagedPlugin>
  /**
   * Shows the user the consent dialog, whatever the session's mode. If they agree, it becomes a new version and is
   * loaded before this resolves, never trusted and without reload on save. Nothing if they refuse, or if nobody can be asked.
   */
  propose(staged: StagedPlugin, asker: { agent: Agent; signal: AbortSignal }): Promise<InstalledPlugin | undefined>
  /** Only with what the user has agreed to, or for an offer that needs no consent. */
  install(staged: StagedPlugin, consent: PluginConsent, options?: JsonObject): Promise<InstalledPlugin>
  /** Also starts a plugin that has failed again. */
  change(id: string, changes: PluginChanges): Promise<void>
  /** By its id or its package's name, with its versions, its storage and its private home. */
  remove(id: string): Promise<void>
  safeMode(): SafeMode | undefined
  leaveSafeMode(): Promise<void>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    installedPlugins: InstalledPlugins
  }
  interface Events {
    /** Anything that `list`, `logOf` or `safeMode` gives may have changed. */
    'installed-plugins/changed'(): void
    /** Waterfall: whoever can reach the user answers. Nothing means no. */
    'installed-plugins/consent'(
      request: { offer: PluginOffer; sessionId: string; signal: AbortSignal },
      next: () => Awaitable<PluginConsent | undefined>,
    ): Awaitable<PluginConsent | undefined>
  }
}
