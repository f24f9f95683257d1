// The Linux sandbox, with this machine's layout and proxy, on a machine behind a link.
import { randomUUID } from 'node:crypto'
import {
  BridleError,
  type ConfinedCommand,
  type Confinement,
  type Context,
  messageOf,
  type Sandbox,
  type SandboxStatus,
  type SandboxView,
} from '#sdk'
import { isWithin } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { type Link, quote } from '#sdk/node/remote/index'
import { type Backend, explain, PROBE_TIMEOUT_MS } from './backend.ts'
import { bubblewrap, missing } from './bubblewrap.ts'
import { disk } from './disk.ts'
import { accessAt, type Layout, layoutOf } from './layout.ts'
import { NetworkPool } from './network.ts'
import { HostProxy } from './proxy.ts'
import { registriesOf } from './registries.ts'
import { RemoteDisk } from './remote-disk.ts'
import { openRemoteNamespace } from './remote-network.ts'
import { separateRemotely, superviseRemotely } from './remote-supervision.ts'
import { type Toolkit, toolkitOf } from './toolkit.ts'
import type { User } from './user.ts'

/** Takes the places that must be out of sight. */
const TRIAL = `(echo > denied) 2>/dev/null; for each; do [ -z "$(ls -A -- "$each" 2>/dev/null)" ] || exit 0; done; echo > temp/allowed`

export class RemoteSandbox implements Sandbox {
  private readonly networks = new NetworkPool()
  private readonly files: RemoteDisk
  private readonly proxy: HostProxy
  private backend?: Backend
  private probed?: Promise<SandboxStatus>

  constructor(
    private readonly ctx: Context,
    private readonly link: Link,
    private readonly closedPlaces: () => Promise<string[]>,
  ) {
    this.files = new RemoteDisk(link)
    this.proxy = new HostProxy(async (url) => ctx.get('http')?.proxyFor(url))
  }

  /** A trial that failed with the link is made again. */
  status(): Promise<SandboxStatus> {
    return (this.probed ??= this.probe().catch((error: unknown) => {
      if (this.link.status.state !== 'connected') this.probed = undefined
      return explain(error, 'linux')
    }))
  }

  async confine(argv: string[], cwd: string, confinement: Confinement): Promise<ConfinedCommand> {
    return this.confineBy(await this.working(), argv, cwd, confinement)
  }

  async viewOf(confinement: Confinement): Promise<SandboxView> {
    const { rules, toolkit } = await this.files.look(await this.arranger(confinement), 'layout')
    return { accessAt: (path) => accessAt(rules, path), redacted: toolkit?.redacted ?? [] }
  }

  async registries(): Promise<string[]> {
    const user = await this.user()
    return this.files.look(() => registriesOf(user), 'registries')
  }

  close(): Promise<void> {
    return this.networks.close()
  }

  private async working(): Promise<Backend> {
    const status = await this.status()
    if (status.available) return this.backend!
    throw new BridleError('NO_SANDBOX', `There is no sandbox to run this in. ${status.reason}`)
  }

  private async confineBy(
    backend: Backend,
    argv: string[],
    cwd: string,
    confinement: Confinement,
  ): Promise<ConfinedCommand> {
    const { level, temp } = confinement
    await separateRemotely(this.link, confinement)
    const arrange = await this.arranger(confinement)
    const { network, leave } = level === 'strict' ? await this.networks.join(temp, () => this.openNetwork(backend)) : {}
    try {
      const { layout, wrapped } = await this.files.look(() => {
        const arranged = arrange()
        return {
          layout: arranged,
          wrapped: backend.wrap({ ...arranged, argv, cwd, level, temp, network, gitConfigs: [] }),
        }
      }, 'layout')
      const { lapsed, end } = await superviseRemotely(this.link, this.files, confinement, layout)
      const pass = network && this.proxy.admit(network, confinement)
      if (network?.connect) confinement.onOwnLoopback?.(network.connect)
      const release = async (): Promise<void> => {
        pass?.revoke()
        leave?.()
        await end().catch((error: unknown) =>
          this.ctx.logger.warn(`A protected path that a command made could not be renamed: ${messageOf(error)}`),
        )
      }
      return {
        argv: wrapped,
        env: { ...pass?.env, ...layout.toolkit?.variables(pass?.javaOptions ?? []) },
        lapsed,
        release,
      }
    } catch (error) {
      leave?.()
      throw error
    }
  }

  private async openNetwork(backend: Backend): ReturnType<Backend['openNetwork']> {
    const network = await backend.openNetwork('strict')
    // The proxy would look for that process on this machine.
    this.proxy.serve({ ...network, pid: undefined })
    return network
  }

  /** The work that lays out a confinement, with the closed places taken from all that it opens. */
  private async arranger(given: Confinement): Promise<() => Layout & { toolkit?: Toolkit }> {
    const [user, closed] = await Promise.all([this.user(), given.level === 'strict' ? this.closedPlaces() : []])
    const open = (paths: string[]): string[] => paths.filter((path) => !closed.some((place) => isWithin(place, path)))
    const confinement = {
      ...given,
      readable: open(given.readable),
      writable: open(given.writable),
      hidden: [...given.hidden, ...closed],
    }
    const env = { ...user.env, PATH: open(user.env.PATH!.split(':')).join(':') }
    return () => {
      disk.makeFolder(confinement.temp, 0o700)
      const toolkit = confinement.level === 'strict' ? toolkitOf(confinement, { ...user, env }, true) : undefined
      const places = { bridleHome: join(user.home, '.bridle'), userHome: user.home, toolkit: toolkit?.rules }
      return { ...layoutOf(confinement, places), toolkit }
    }
  }

  private async user(): Promise<User> {
    const { userHome, path, settings } = await this.link.connect()
    return { home: userHome, env: { ...settings, HOME: userHome, PATH: path } }
  }

  /** Runs a real command, which must be able to write in one folder, unable to write in another, and blind to the closed places. */
  private async probe(): Promise<SandboxStatus> {
    const { link } = this
    const [{ arch }, { home, env }, closed] = await Promise.all([link.connect(), this.user(), this.closedPlaces()])
    const run = (argv: string[]): Promise<Buffer> =>
      link.run(['timeout', String(PROBE_TIMEOUT_MS / 1000), 'env', '-i', ...argv].map(quote).join(' '))
    if (!String(await link.run('command -v perl || true'))) missing('perl', 'perl')
    const backend = await bubblewrap({
      arch,
      env: {
        ...env,
        PATH: env
          .PATH!.split(':')
          .filter((path) => !closed.some((place) => isWithin(place, path)))
          .join(':'),
      },
      isRoot: Number(String(await link.run('id -u'))) === 0,
      look: (work) => this.files.look(work),
      succeeds: (argv) =>
        run(argv).then(
          () => true,
          () => false,
        ),
      openNetwork: async (_, bwrap) => openRemoteNamespace((await link.connect()).connection, bwrap),
    })
    const folder = join(home, '.bridle', 'tmp', `probe-${randomUUID()}`)
    const rules = { temp: join(folder, 'temp'), writable: [], readable: [folder], readOnly: [], hidden: [] }
    try {
      const script = ['/bin/sh', '-c', TRIAL, 'sh', ...closed]
      const { argv, release } = await this.confineBy(backend, script, folder, {
        level: 'strict',
        sealed: true,
        ...rules,
      })
      await run(argv).finally(release)
      const found = await link.run(`cd ${quote(folder)} && find . -name allowed -o -name denied`)
      if (String(found) !== './temp/allowed\n') throw new Error('a trial command was not confined as it should be')
    } finally {
      await this.networks.close()
      await link.run(`rm -rf -- ${quote(folder)}`)
    }
    this.backend = backend
    return { available: true, backend: backend.name }
  }
}
