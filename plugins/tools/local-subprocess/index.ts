import {
  BridleError,
  type ConfinedCommand,
  type Context,
  type Environment,
  messageOf,
  type Pty,
  type RunningProcess,
  type SpawnOptions,
} from '#sdk'
import { UNATTENDED, withoutSecretLooking } from '#sdk/node/processes'
import { findProgram } from '#sdk/node/programs'
import { merged, withLoginSettings, withoutAppImage, withoutSecrets } from './environment.ts'
import { run } from './running-process.ts'

export const name = 'local-subprocess'
export const inject = ['host', 'desktop']

function located([program = '', ...args]: string[], env: Environment, cwd: string): string[] {
  const path = findProgram(program, env, cwd)
  if (path) return [path, ...args]
  throw new BridleError(
    'SPAWN_FAILED',
    `Could not start ${program}: there is no such program. Install it, or give its full path.`,
  )
}

export function apply(ctx: Context): void {
  const { host, desktop } = ctx
  const running = new Set<RunningProcess>()
  let userEnvironment: Promise<Environment> | undefined

  async function findUserEnvironment(): Promise<Environment> {
    if (desktop.kind !== 'desktop' || process.platform === 'win32') return host.env
    return withLoginSettings(host.env).catch((error: unknown) => {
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

  async function environment(): Promise<Environment> {
    userEnvironment ??= findUserEnvironment().then(withoutAppImage)
    return withoutSecrets(await userEnvironment, (await ctx.get('credentials')?.secretNames()) ?? [])
  }

  async function inheritedBy({ confinement, withholdsSecrets }: SpawnOptions): Promise<Environment> {
    if (!withholdsSecrets && (!confinement || confinement.level === 'denials')) return environment()
    const granted = (confinement?.variables ?? []).map((variable) => [variable, host.env[variable]] as const)
    return { ...withoutSecretLooking(await environment()), ...Object.fromEntries(granted) }
  }

  async function openTerminal(cwd: string): Promise<Pty> {
    return (await import('./terminal.ts')).openShell(cwd, await environment())
  }

  async function spawn(argv: string[], options: SpawnOptions): Promise<RunningProcess> {
    const inherited = options.ownEnvOnly ? {} : { ...(await inheritedBy(options)), ...UNATTENDED }
    const asked = merged(inherited, options.env)
    const command = await confine(process.platform === 'win32' ? located(argv, asked, options.cwd) : argv, options)
    const env = merged(asked, command.env)
    const started = await run(command.argv, options.cwd, env, options).catch(async (error: unknown) => {
      await command.release()
      throw error
    })
    const child = { ...started, exited: started.exited.finally(command.release) }
    void command.lapsed?.then(() => child.kill())
    running.add(child)
    void child.exited.then(() => running.delete(child))
    return child
  }

  async function locate(): Promise<string> {
    return (await import('@vscode/ripgrep')).rgPath
  }

  ctx.provide('subprocess', { spawn, locate, openTerminal, environment })
  ctx.effect(() => async () => {
    for (const child of running) child.kill()
    await Promise.all([...running].map((child) => child.exited))
  })
}
