import { type Context, messageOf, type RunningProcess, type SpawnOptions } from '#sdk'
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

  async function spawn(argv: string[], { cwd, env, signal }: SpawnOptions): Promise<RunningProcess> {
    userEnvironment ??= findUserEnvironment()
    const secrets = (await ctx.get('credentials')?.secretNames()) ?? []
    const child = await run(argv, cwd, childEnvironment(await userEnvironment, secrets, env), signal)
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
