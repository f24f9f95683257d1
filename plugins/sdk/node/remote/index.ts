// What a provider of other machines builds on: files, processes and terminals, all through a POSIX shell there.
import { BridleError, type Context, type Machine, type Store } from '#sdk'
import { bash } from '#sdk/node/bash/index'
import { join } from '#sdk/node/paths'
import { Link, type LinkStatus } from './link.ts'
import { RemoteFileSystem } from './remote-file-system.ts'
import { remoteSubprocess } from './remote-subprocess.ts'
import type { Transport } from './transport.ts'

export type { Connection } from './connection.ts'
export { reconcileCutOffCalls } from './cut-off-calls.ts'
export type { Link } from './link.ts'
export { quote } from './sections.ts'
export type { Transport } from './transport.ts'

declare module '@deepseek-ai/cordis' {
  interface Events {
    'link/changed'(origin: string, status: LinkStatus): void
  }
}

export type LinkScheme = 'ssh' | 'wsl'

declare module '#sdk/rpc' {
  interface RpcMethods extends Record<`${LinkScheme}.connect`, (input: { origin: string }) => void> {}
  interface RpcFeeds extends Record<`${LinkScheme}.status`, (input: { origin: string }) => LinkStatus> {}
}

declare module '#sdk/sandbox' {
  interface Sandbox {
    /** The same sandbox on a Linux machine that shares this one's network. No grant opens its `closedPlaces`. */
    across?(link: Link, closedPlaces: () => Promise<string[]>): Sandbox
  }
}

/** What must be known of a machine without waiting, so it is kept from one start to the next. */
export type KnownMachine = Pick<Machine, 'platform' | 'userHome'>

export interface Remote {
  link: Link
  machine: Machine
}

/** The machines of one scheme. Their links end when the plugin unloads. */
export class Remotes {
  private readonly all = new Map<string, Remote>()

  constructor(
    private readonly ctx: Context,
    private readonly store: Store<KnownMachine>,
    private readonly transportTo: (origin: string) => Transport,
    private readonly extrasOf: (link: Link) => Pick<Machine, 'connect' | 'sandbox'>,
  ) {
    ctx.effect(() => async () => void (await Promise.all([...this.all.values()].map(({ link }) => link.end()))))
  }

  /** Nothing unless it has been asked for. */
  linkAt(origin: string): Link | undefined {
    return this.all.get(origin)?.link
  }

  at(origin: string): Remote {
    const existing = this.all.get(origin)
    if (existing) return existing
    let last = this.store.get(origin)
    const link = new Link(
      origin,
      () => this.transportTo(origin),
      (status, found) => {
        if (found) this.store.set(origin, (last = { platform: found.platform, userHome: found.userHome }))
        this.ctx.emit('link/changed', origin, status)
      },
    )
    function known(): KnownMachine {
      if (last) return last
      throw new BridleError('NEVER_REACHED', `Bridle has never reached ${origin}. Open the folder there first.`)
    }
    const remote = { link, machine: machineBehind(this.ctx, link, known, this.extrasOf(link)) }
    this.all.set(origin, remote)
    return remote
  }
}

function machineBehind(
  ctx: Context,
  link: Link,
  known: () => KnownMachine,
  extras: Pick<Machine, 'connect' | 'sandbox'>,
): Machine {
  const fs = new RemoteFileSystem(link)
  const subprocess = remoteSubprocess(ctx, link, fs, extras.sandbox)
  return {
    origin: link.origin,
    get platform() {
      return known().platform
    },
    get userHome() {
      return known().userHome
    },
    get bridleHome() {
      return join(known().userHome, '.bridle')
    },
    fs,
    subprocess,
    shell: bash(subprocess, async () => ({ HOME: known().userHome })),
    ...extras,
    realPathOf: (path) => fs.detours.get(path) ?? path,
  }
}
