import type { Confinement, SandboxFault } from '#sdk'
import type { GitConfigCopy } from './git-config.ts'
import type { Layout } from './layout.ts'
import type { Network } from './network.ts'

export interface Launch extends Pick<Confinement, 'level' | 'temp'>, Pick<Layout, 'rules' | 'links'> {
  argv: string[]
  cwd: string
  gitConfigs: GitConfigCopy[]
  network?: Network
}

/** One operating system's way to confine a process. */
export interface Backend {
  name: 'bubblewrap' | 'seatbelt'
  /** It can show one path in the place of another, so a rule may have a `source`. */
  mounts: boolean
  /** It can put a link to a copy in the place of a repository's config. */
  redirectsGitConfig: boolean
  openNetwork(level: Confinement['level']): Promise<Network>
  wrap(launch: Launch): string[]
}

/** Why there is no sandbox, with the remedy. */
export class Unavailable extends Error {
  constructor(
    readonly fault: SandboxFault,
    message: string,
    readonly detail: string,
  ) {
    super(message)
  }
}
