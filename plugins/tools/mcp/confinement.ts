// Where a local server runs, and what it sees there.
import { existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, delimiter, dirname, isAbsolute } from 'node:path'
import { text } from 'node:stream/consumers'
import { parse as parseIni } from 'ini'
import { BridleError, type Confinement, type Context, isLoopback, type SpawnOptions, type Workspace } from '#sdk'
import { certificateVariablesIn, coversHost, isWithin, realLocationOf } from '#sdk/node'
import { join, resolve } from '#sdk/node/paths'
import type { Access } from './contract.ts'
import type { Entry } from './entry.ts'
import { digest, slugOf } from './names.ts'
import type { Declared } from './server.ts'

export interface Launch {
  workspace: Workspace
  argv: string[]
  options: SpawnOptions
}

export const userHome = (ctx: Context): string => ctx.host.env.HOME ?? homedir()

export function expandHome(ctx: Context, path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => userHome(ctx))
}

/** The user's mirror, which a server could not find from its own home. A password in its address stays behind. */
function npmRegistry(ctx: Context, { env }: Entry): string {
  const npmrc = join(userHome(ctx), '.npmrc')
  const variables = { ...ctx.host.env, ...env }
  const named: unknown =
    env?.NPM_CONFIG_REGISTRY ??
    variables.npm_config_registry ??
    variables.NPM_CONFIG_REGISTRY ??
    (existsSync(npmrc) && parseIni(readFileSync(npmrc, 'utf8')).registry)
  if (typeof named !== 'string' || !URL.canParse(named)) return 'https://registry.npmjs.org/'
  const { origin, pathname } = new URL(named)
  return origin + pathname
}

/** The hosts that its launcher fetches it from. */
export function registriesOf(ctx: Context, entry: Entry): string[] {
  const program = basename(entry.command ?? '')
  if (/^(npx|npm|pnpm|pnpx|bunx)$/.test(program)) return [new URL(npmRegistry(ctx, entry)).host]
  return /^(uvx?|pipx)$/.test(program) ? ['pypi.org', 'files.pythonhosted.org'] : []
}

/** The PATH that commands get, which on the desktop is the login shell's. */
async function commandPath({ subprocess, root }: Workspace): Promise<string> {
  const shell = await subprocess.spawn(['/bin/sh', '-c', 'printf %s "$PATH"'], { cwd: root })
  return text(shell.stdout)
}

/** What a program needs in order to run, where it is installed outside the system's folders, as under nvm. */
function installationOf(program: string, path: string): string[] {
  const places = isAbsolute(program) ? [program] : path.split(delimiter).map((folder) => join(folder, program))
  const found = places.find((place) => isAbsolute(place) && existsSync(place))
  if (!found) return []
  return [found, realpathSync(found)].flatMap((file) => {
    const packages = /^.*?\/node_modules(?=\/)/.exec(file)
    if (packages) return [packages[0]]
    const folder = dirname(file)
    return basename(folder) === 'bin' ? [folder, join(folder, '../lib'), join(folder, '../pyvenv.cfg')] : [file]
  })
}

/** Variables and their real paths. One in the workspace is left out, since a command could point it at any file. */
function certificatesFor(ctx: Context, { root }: Workspace): [string, string][] {
  const { env, home } = ctx.host
  return certificateVariablesIn(env)
    .filter((key) => isAbsolute(env[key]!) && existsSync(env[key]!) && !isWithin(root, env[key]!))
    .map((key): [string, string] => [key, realLocationOf(env[key]!)])
    .filter(([, path]) => !isWithin(path, realLocationOf(userHome(ctx))) && !isWithin(home, path))
}

export async function launchOf(
  ctx: Context,
  { name, root, collection }: Declared,
  entry: Entry,
  access: Access | undefined,
  listeners: Pick<Confinement, 'onHostBlocked' | 'onLapsed'>,
): Promise<Launch> {
  const { home: bridleHome } = ctx.host
  const workspace = ctx.workspaces.of(root ?? bridleHome)
  const argv = [entry.command!, ...(entry.args ?? [])].map((word) => expandHome(ctx, word))
  const place = (path: string): string => resolve(workspace.root, expandHome(ctx, path))
  // Never in a workspace, whose files could otherwise choose what a trusted command runs.
  if (!access)
    return { workspace, argv, options: { cwd: place(entry.cwd ?? '.'), env: entry.env, withholdsSecrets: true } }

  const status = await workspace.sandbox?.status()
  if (!status?.available) {
    const why = status?.reason ?? 'No plugin provides a sandbox.'
    throw new BridleError('NO_SANDBOX', `It runs only in the sandbox, unless you trust it in your settings. ${why}`)
  }

  const home = join(bridleHome, 'mcp', `${slugOf(name)}-${digest(JSON.stringify([root ?? collection?.id, name]), 12)}`)
  mkdirSync(home, { recursive: true, mode: 0o700 })
  const outside = (paths: string[]): string[] =>
    paths.map((path) => realLocationOf(place(path))).filter((path) => !isWithin(bridleHome, path))
  const [read, write] = [outside(access.read), outside(access.write)]
  const limits = await Promise.all([...read, ...write].map((folder) => ctx.policy.limitsIn(ctx.workspaces.of(folder))))
  const PATH = await commandPath(workspace)
  // A workspace could name any file of the user's as its command, and so bring it into sight.
  const programs = (root !== undefined || collection) && argv[0]!.includes('/') ? ['node'] : [argv[0]!, 'node']
  const installed = outside(programs.flatMap((program) => installationOf(program, PATH)))
  const certificates = certificatesFor(ctx, workspace)
  const { LANG = 'C.UTF-8', TZ } = ctx.host.env

  const allowsHost = (host: string, port: number): boolean =>
    access.hosts.some((granted) => coversHost(granted, host, port)) && !ctx.policy.deniesHost(host)

  // The sandbox has a loopback of its own, so this machine's is reached through the proxy like any other host.
  const usesLoopback = access.hosts.some(
    (host) => URL.canParse(`http://${host}`) && isLoopback(new URL(`http://${host}`)),
  )
  // Until the sandbox is up, the launcher runs with these variables, so the entry's own are set only inside it.
  const own = { npm_config_registry: npmRegistry(ctx, entry), ...(usesLoopback && { NO_PROXY: '', no_proxy: '' }) }
  const carried = Object.entries({ ...own, ...Object.fromEntries(certificates), ...entry.env })
  const odd = carried.find(([key]) => !/^[A-Za-z_]\w*$/.test(key))
  if (odd) throw new BridleError('USAGE', `"${odd[0]}" cannot name a variable. Use letters, digits and _.`)
  const exports = carried.map(([key], index) => `export ${key}="$BRIDLE_${index}"; unset BRIDLE_${index};`)
  const values = Object.fromEntries(carried.map(([, value], index) => [`BRIDLE_${index}`, value]))
  return {
    workspace,
    argv: ['/bin/sh', '-c', `${exports.join(' ')} exec "$@"`, 'sh', ...argv],
    options: {
      cwd:
        entry.cwd === undefined
          ? (root ?? home)
          : resolve(collection?.root ?? workspace.root, expandHome(ctx, entry.cwd)),
      env: { HOME: home, PATH, LANG, TZ, ...values },
      ownEnvOnly: true,
      confinement: {
        level: 'strict',
        sealed: true,
        writable: [home, ...write, ...(collection ? [collection.data] : [])],
        readable: [
          ...read,
          ...installed,
          ...certificates.map(([, path]) => path),
          ...(collection ? [collection.root] : []),
        ],
        readOnly: limits.flatMap(({ readOnly }) => readOnly),
        hidden: limits.flatMap(({ hidden }) => hidden),
        // It holds the package caches, which so last from one start to the next.
        temp: `${home}.tmp`,
        allowsHost,
        ...listeners,
      },
    },
  }
}
