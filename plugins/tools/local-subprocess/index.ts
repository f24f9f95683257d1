import {
  BridleError,
  type ConfinedCommand,
  type Context,
  messageOf,
  type RunningProcess,
  type SpawnOptions,
} from '#sdk'
import { childEnvironment, type Environment, withLoginPath } from './environment.ts'
import { run } from './running-process.ts'

export const name = 'local-subprocess'
export const inject = ['host', 'desktop']

export function apply(ctx: Context): void {
  const { host, desktop } = ctx
  const running = new Set<RunningProcess>()
  let userEnvironment: Promise<Environment> | undefined

  async function findUserEnvironment(): Promise<Environment> {
    if (desktop.kind !== 'desktop' || process.platform === 'win32') return host.env
    return withLoginPath(host.env).catch((error: unknown) => {
      ctx.logger.warn(`Commands get the app's own PATH, because the login shell failed: ${messageOf(error)}`)
      return host.env
    })
  }

  async function confine(argv: string[], { cwd, confinement }: SpawnOptions): Promise<ConfinedCommand> {
    if (!confinement) return { argv, env: {}, release: async () => undefined }
    const sandbox = ctx.get('sandbox')
    if (!sandbox) throw new BridleError('NO_SANDBOX', `${argv[0]} must run in a sandbox, and no plugin provides one.`)
    return sandbox.confine(argv, cwd, confinement)
  }

  async function spawn(argv: string[], options: SpawnOptions): Promise<RunningProcess> {
    userEnvironment ??= findUserEnvironment()
    const secrets = (await ctx.get('credentials')?.secretNames()) ?? []
    const inherited = await userEnvironment
    const command = await confine(argv, options)
    const env = childEnvironment(inherited, secrets, { ...options.env, ...command.env })
    const started = await run(command.argv, options.cwd, env, options.signal).catch(async (error: unknown) => {
      await command.release()
      throw error
    })
    const child = { ...started, exited: started.exited.finally(command.release) }
    running.add(child)
    void child.exited.then(() => running.delete(child))
    return child
  }

  async function locate(): Promise<string> {
    const { rgPath } = await import('@vscode/ripgrep')
    // The system cannot run a file inside an archive, so the packaged app keeps a copy beside it.
    return rgPath.replace(/\.asar(?=[\\/])/, '.asar.unpacked')
  }

  ctx.provide('subprocess', { spawn, locate })
  ctx.effect(() => async () => {
    for (const child of running) child.kill()
    await Promise.all([...running].map((child) => child.exited))
  })
}
