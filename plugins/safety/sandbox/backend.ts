import { type Confinement, messageOf, type SandboxFault, type SandboxStatus } from '#sdk'
import type { GitConfigCopy } from './git-config.ts'
import type { Layout } from './layout.ts'
import type { Network } from './network.ts'

export const PROBE_TIMEOUT_MS = 15_000
const NAMESPACES_REFUSED = /uid map|new namespace|namespace failed|RTM_NEW|Operation not permitted|Permission denied/i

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

/** The system that bubblewrap runs on, which need not be this one. */
export interface Linux {
  arch: string
  isRoot: boolean
  env: Record<string, string | undefined>
  /** Runs work that looks at `disk`. */
  look<Result>(this: void, work: () => Result): Promise<Result>
  /** Whether a trial command ends well. */
  succeeds(this: void, argv: string[]): Promise<boolean>
  openNetwork(this: void, level: Confinement['level'], bwrap: string): Promise<Network>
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

/** What a failed trial comes to. */
export function explain(error: unknown, platform: string): SandboxStatus {
  const { fault, message, detail } = error instanceof Unavailable ? error : faultIn(error, platform)
  return { available: false, fault, reason: message, detail }
}

function faultIn(error: unknown, platform: string): Unavailable {
  const detail = messageOf(error).slice(0, 500)
  if (platform !== 'linux' || !NAMESPACES_REFUSED.test(detail))
    return new Unavailable('failed', `The sandbox did not start (${detail}). Update it, then restart Bridle.`, detail)
  return new Unavailable(
    'blocked',
    `This system does not let bubblewrap make namespaces (${detail}). On Ubuntu 24.04 and later, give it an AppArmor ` +
      'profile with "userns," as docs/sandbox.md shows. Elsewhere, allow unprivileged user namespaces. Then restart Bridle.',
    detail,
  )
}
