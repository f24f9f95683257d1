import { execFile } from 'node:child_process'
import { existsSync, mkdirSync } from 'node:fs'
import { mkdir, mkdtemp, rm } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { type ConfinedCommand, type Confinement, type Context, messageOf, type SandboxStatus } from '#sdk'
import { type Backend, Unavailable } from './backend.ts'
import { bubblewrap } from './bubblewrap.ts'
import { layoutOf } from './layout.ts'
import { NetworkPool } from './network.ts'
import { HostProxy } from './proxy.ts'
import { seatbelt } from './seatbelt.ts'
import { watchUnmountable } from './set-aside.ts'

const PROBE_TIMEOUT_MS = 15_000
const NAMESPACES_REFUSED = /uid map|new namespace|namespace failed|RTM_NEW|Operation not permitted|Permission denied/i

/** The user's own caches are read-only: a poisoned one would run outside the sandbox. */
const CACHES = {
  npm_config_cache: 'npm',
  npm_package_config_node_gyp_devdir: 'node-gyp',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  GOCACHE: 'go',
  CCACHE_DIR: 'ccache',
}

export class LocalSandbox {
  private readonly networks = new NetworkPool()
  private readonly proxy: HostProxy
  private backend?: Backend

  constructor(private readonly ctx: Context) {
    this.proxy = new HostProxy(async (url) => ctx.get('http')?.proxyFor(url))
  }

  /** Runs a real command, which must be able to write in one folder and unable to write in another. */
  async probe(): Promise<SandboxStatus> {
    try {
      const { name } = this.backendHere()
      await mkdir(join(this.ctx.host.home, 'tmp'), { recursive: true })
      const folder = await mkdtemp(join(this.ctx.host.home, 'tmp', 'probe-'))
      await this.tryIn(folder).finally(() => rm(folder, { recursive: true, force: true }))
      return { available: true, backend: name }
    } catch (error) {
      const { fault, message, detail } = error instanceof Unavailable ? error : explain(error)
      return { available: false, fault, reason: message, detail }
    }
  }

  async confine(argv: string[], cwd: string, confinement: Confinement): Promise<ConfinedCommand> {
    const { level, temp, allowsHost, background, onSetAside } = confinement
    const { home, env } = this.ctx.host
    const backend = this.backendHere()
    mkdirSync(temp, { recursive: true, mode: 0o700 })
    const { rules, watched } = layoutOf(confinement, { bridleHome: home, userHome: env.HOME ?? homedir() })

    const joining = (level === 'strict' || allowsHost !== undefined) && this.join(backend, confinement)
    const { network, leave } = (await joining) || {}
    const pass = network && this.proxy.admit(network, confinement)
    const unpublish = background ? network?.publish() : undefined
    const setAside = watchUnmountable(watched, onSetAside)

    const release = async (): Promise<void> => {
      pass?.revoke()
      unpublish?.()
      leave?.()
      try {
        setAside()
      } catch (error) {
        this.ctx.logger.warn(`A protected path that a command made could not be renamed: ${messageOf(error)}`)
      }
    }

    try {
      const wrapped = backend.wrap({ argv, cwd, level, temp, rules, network })
      return { argv: wrapped, env: { ...pass?.env, ...(level === 'strict' && scratchVariables(temp)) }, release }
    } catch (error) {
      await release()
      throw error
    }
  }

  close(): Promise<void> {
    return this.networks.close()
  }

  private join(backend: Backend, { level, temp }: Confinement): ReturnType<NetworkPool['join']> {
    return this.networks.join(`${level}:${temp}`, async () => {
      const network = await backend.openNetwork(level)
      this.proxy.serve(network)
      return network
    })
  }

  private backendHere(): Backend {
    if (process.platform === 'linux') return (this.backend ??= bubblewrap(this.ctx.host.env))
    if (process.platform === 'darwin') return (this.backend ??= seatbelt())
    const system = process.platform === 'win32' ? 'Windows' : process.platform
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
    const { argv, release } = await this.confine(script, folder, { level: 'strict', temp, ...rules })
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

function scratchVariables(temp: string): Record<string, string> {
  const caches = Object.entries(CACHES).map(([name, folder]) => [name, join(temp, '.cache', folder)] as const)
  return { ...Object.fromEntries(caches), TMPDIR: temp, npm_config_update_notifier: 'false' }
}

function explain(error: unknown): Unavailable {
  const detail = messageOf(error).slice(0, 500)
  if (process.platform !== 'linux' || !NAMESPACES_REFUSED.test(detail))
    return new Unavailable('failed', `The sandbox did not start (${detail}). Update it, then restart Bridle.`, detail)
  return new Unavailable(
    'blocked',
    `This system does not let bubblewrap make namespaces (${detail}). On Ubuntu 24.04 and later, give it an AppArmor ` +
      'profile with "userns," as docs/sandbox.md shows. Elsewhere, allow unprivileged user namespaces. Then restart Bridle.',
    detail,
  )
}
