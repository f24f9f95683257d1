import type { Agent } from './agent.ts'
import type { ForeignStatus, PluginCode, PluginPermissions, PluginPlace } from './foreign-plugins.ts'

/** Fetched and compiled. None of it has run. */
export interface StagedPlugin {
  id: string
  code: PluginCode
  /** What it asks for beyond what an installed version has. */
  more: PluginPermissions
  discard(): Promise<void>
}

export interface InstalledPlugin {
  id: string
  description?: string
  source: string
  place: PluginPlace
  grants: PluginPermissions
  status: ForeignStatus | { state: 'off' | 'needs-consent'; detail?: string }
  /** Oldest first. Each keeps its source in `folder`. */
  versions: { number: number; installedAt: number; folder: string; current: boolean }[]
}

export interface InstalledPlugins {
  list(): InstalledPlugin[]
  /** From a folder, a file, a tarball, a git URL or npm. No install script runs. */
  stage(source: string, signal?: AbortSignal): Promise<StagedPlugin>
  /**
   * Shows the user the consent dialog, whatever the session's mode. If they agree, it becomes a new version and is
   * loaded before this resolves. Nothing if they refuse, or if nobody can be asked.
   */
  propose(staged: StagedPlugin, asker: { agent: Agent; signal: AbortSignal }): Promise<InstalledPlugin | undefined>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    installedPlugins: InstalledPlugins
  }
}
