import { execFile } from 'node:child_process'
import { existsSync, mkdirSync } from 'node:fs'
import { mkdir, mkdtemp, rm } from 'node:fs/promises'
import { homedir } from 'node:os'
import { promisify } from 'node:util'
import {
  type ConfinedCommand,
  type Confinement,
  type Context,
  messageOf,
  type SandboxStatus,
  type SandboxView,
} from '#sdk'
import { cachesFolderOf } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { type Backend, explain, type Linux, PROBE_TIMEOUT_MS, Unavailable } from './backend.ts'
import { bubblewrap } from './bubblewrap.ts'
import { removeUnusedCaches } from './caches.ts'
import { copyGitConfigs } from './git-config.ts'
import { copyHooks } from './hook-copies.ts'
import { accessAt, type Layout, layoutOf } from './layout.ts'
import { openNamespace } from './namespace.ts'
import { NetworkPool, openLoopback } from './network.ts'
import { HostProxy } from './proxy.ts'
import { localMirrorsOf, registriesOf } from './registries.ts'
import { seatbelt } from './seatbelt.ts'
import { watchUnmountable } from './set-aside.ts'
import { SharedFiles } from './shared-files.ts'
import { Supervisor } from './supervisor.ts'
import { type Toolkit, toolkitOf } from './toolkit.ts'
import type { User } from './user.ts'

export class LocalSandbox {
  private readonly networks = new NetworkPool()
  private readonly sharedFiles = new SharedFiles()
  private readonly supervisor: Supervisor
  private readonly proxy: HostProxy
  private backend?: Promise<Backend>

  constructor(private readonly ctx: Context) {
    this.supervisor = new Supervisor(ctx, this.sharedFiles)
    this.proxy = new HostProxy(async (url) => ctx.get('http')?.proxyFor(url))
  }

  /** Runs a real command, which must be able to write in one folder and unable to write in another. */
  async probe(): Promise<SandboxStatus> {
    try {
      const { name } = await this.backendHere()
      await mkdir(join(this.ctx.host.home, 'tmp'), { recursive: true })
      const folder = await mkdtemp(join(this.ctx.host.home, 'tmp', 'probe-'))
      await this.tryIn(folder).finally(() => rm(folder, { recursive: true, force: true }))
      removeUnusedCaches(cachesFolderOf({ bridleHome: this.ctx.host.home })).catch((error: unknown) =>
        this.ctx.logger.warn(error),
      )
      return { available: true, backend: name }
    } catch (error) {
      return explain(error, process.platform)
    }
  }

  async confine(argv: string[], cwd: string, confinement: Confinement): Promise<ConfinedCommand> {
    const { level, temp, allowsHost, background, onSetAside, onGitSettingsBlocked } = confinement
    const backend = await this.backendHere()
    await this.sharedFiles.separate(confinement)
    const layout = await this.arrange(confinement)
    const { toolkit, rules, links, watched, gitConfigs } = layout
    await this.supervisor.stopJobsThatReach(layout.liftedControls)
    const copies = copyGitConfigs(backend.redirectsGitConfig ? gitConfigs : [], `${temp}.git`)
    const hooks = copyHooks(backend.mounts ? layout.hookFolders : [], `${temp}.git`)

    const joining = (level === 'strict' || allowsHost !== undefined) && this.join(backend, confinement)
    const { network, leave } = (await joining) || {}
    for (const { host, port } of confinement.loopbackHosts ?? [])
      await network?.listen(port, (socket) => void this.proxy.forward(socket, network, host, port))
    const pass = network && this.proxy.admit(network, confinement)
    const unpublish = background ? network?.publish() : undefined
    if (network?.connect) confinement.onOwnLoopback?.(network.connect)
    const setAside = watchUnmountable(watched, onSetAside)
    const { lapsed, end } = this.supervisor.watch(confinement, layout, backend.mounts)

    const warn = (error: unknown): void =>
      this.ctx.logger.warn(`A protected path that a command made could not be renamed: ${messageOf(error)}`)
    const release = async (): Promise<void> => {
      pass?.revoke()
      unpublish?.()
      leave?.()
      try {
        setAside()
        hooks.discard(confinement.onWriteBlocked)
      } catch (error) {
        warn(error)
      }
      await end().catch(warn)
      await copies.bringBack(onGitSettingsBlocked, this.ctx.get('subprocess')!)
    }

    try {
      const launch = { argv, cwd, level, temp, links, network, gitConfigs: copies.all }
      const wrapped = backend.wrap({ ...launch, rules: [...rules, ...copies.rules, ...hooks.rules] })
      const env = { ...pass?.env, ...toolkit?.variables(pass?.javaOptions ?? []) }
      return { argv: wrapped, env, lapsed, release }
    } catch (error) {
      await release()
      throw error
    }
  }

  async viewOf(confinement: Confinement): Promise<SandboxView> {
    const { rules, toolkit } = await this.arrange(confinement)
    return { accessAt: (path) => accessAt(rules, path), redacted: toolkit?.redacted ?? [] }
  }

  async registries(): Promise<string[]> {
    return registriesOf(await this.user())
  }

  close(): Promise<void> {
    return this.networks.close()
  }

  private join(backend: Backend, { level, temp, sealed }: Confinement): ReturnType<NetworkPool['join']> {
    return this.networks.join(`${level}:${temp}`, async () => {
      const network = await backend.openNetwork(level)
      this.proxy.serve(network)
      // Programs go to a mirror on localhost without their proxy.
      for (const { hostname, port } of sealed ? [] : localMirrorsOf(await this.user()))
        await network.listen(Number(port), (socket) => void this.proxy.forward(socket, network, hostname, Number(port)))
      return network
    })
  }

  private async user(): Promise<User> {
    const { env } = this.ctx.host
    return { home: env.HOME ?? homedir(), env: (await this.ctx.get('subprocess')?.environment?.()) ?? env }
  }

  private async arrange(confinement: Confinement): Promise<Layout & { toolkit?: Toolkit }> {
    const [{ mounts }, user] = await Promise.all([this.backendHere(), this.user()])
    mkdirSync(confinement.temp, { recursive: true, mode: 0o700 })
    const toolkit = confinement.level === 'strict' ? toolkitOf(confinement, user, mounts) : undefined
    const places = { bridleHome: this.ctx.host.home, userHome: user.home, toolkit: toolkit?.rules }
    return { ...layoutOf(confinement, places), toolkit }
  }

  private async backendHere(): Promise<Backend> {
    if (process.platform === 'linux') return (this.backend ??= bubblewrap(thisLinux(this.ctx.host.env)))
    if (process.platform === 'darwin') return seatbelt()
    const system = process.platform
    throw new Unavailable(
      'platform',
      `Bridle has no sandbox on ${system}. For one, run it in WSL 2 or on Linux.`,
      system,
    )
  }

  private async tryIn(folder: string): Promise<void> {
    const temp = join(folder, 'temp')
    const script = ['/bin/sh', '-c', 'echo > temp/allowed; (echo > denied) 2>/dev/null; true']
    const rules = { writable: [], readable: [folder], readOnly: [], hidden: [] }
    const { argv, release } = await this.confine(script, folder, { level: 'strict', sealed: true, temp, ...rules })
    const [program = '', ...args] = argv
    await promisify(execFile)(program, args, { env: {}, timeout: PROBE_TIMEOUT_MS })
      .catch(({ stderr }: { stderr?: string }) => {
        throw new Error(stderr?.trim() || 'a trial command did not finish')
      })
      .finally(async () => {
        await release()
        await this.networks.close()
      })
    if (!existsSync(join(temp, 'allowed')) || existsSync(join(folder, 'denied')))
      throw new Error('a trial command was not confined as it should be')
  }
}

function thisLinux(env: Linux['env']): Linux {
  return {
    arch: process.arch,
    isRoot: process.getuid?.() === 0,
    env,
    look: async (work) => work(),
    succeeds: ([program = '', ...args]) =>
      promisify(execFile)(program, args, { env: {}, timeout: PROBE_TIMEOUT_MS }).then(
        () => true,
        () => false,
      ),
    openNetwork: (level, bwrap) => (level === 'strict' ? openNamespace(bwrap, env) : openLoopback()),
  }
}
