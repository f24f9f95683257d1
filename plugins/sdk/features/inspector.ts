import type { PluginPlace } from './foreign-plugins.ts'
import type { InstalledPlugin } from './installed-plugins.ts'
import type { Contribution } from '../registry.ts'

export interface InspectedPlugin {
  /** Its row. Everything else in the snapshot names a plugin by this. */
  id: string
  /** The folder of a built-in plugin, such as `tools/bash`, or the source of another. */
  name: string
  installed: boolean
  place: PluginPlace
  state: InstalledPlugin['status']['state']
  /** What it waits for, or why it failed. */
  detail?: string
}

/** The running kernel, as JSON. Slots belong to a window, which lists its own. */
export interface SystemSnapshot {
  plugins: InspectedPlugin[]
  /** `users` inject it. */
  services: { name: string; provider: string; users: string[] }[]
  /** Tools, commands, guards, prompt parts and so on, in the order of the rows. */
  contributions: Contribution[]
  /** `listeners` are in the order in which they run. */
  events: { name: string; listeners: string[] }[]
}

interface Inspector {
  snapshot(): SystemSnapshot
}

declare module '../rpc.ts' {
  interface RpcFeeds {
    'inspector.snapshot'(input: Record<string, never>): SystemSnapshot
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    inspector: Inspector
  }
}
