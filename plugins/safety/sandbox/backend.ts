import type { Confinement, SandboxFault } from '#sdk'
import type { PathRule } from './layout.ts'
import type { Network } from './network.ts'

export interface Launch extends Pick<Confinement, 'level' | 'temp'> {
  argv: string[]
  cwd: string
  rules: PathRule[]
  network?: Network
}

/** One operating system's way to confine a process. */
export interface Backend {
  name: 'bubblewrap' | 'seatbelt'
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
