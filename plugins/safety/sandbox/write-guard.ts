// Confinement on Windows: a restricted token, which holds writes and nothing else.
import { execFile } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, rmSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { promisify } from 'node:util'
import { BridleError, type ConfinedCommand, type Confinement, type Host, messageOf } from '#sdk'
import { isWithin } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { variableIn } from '#sdk/node/programs'
import { createQueue } from '#sdk/shared'
import { cacheVariables, homeVariables } from './caches.ts'
import type { Mark, RunnerTask } from './token-runner.ts'
import { placeOf, type User } from './user.ts'

/** No folder is marked for it. */
const NO_WORKSPACE = 'bridle:none'
const CACHE_PARTS = ['cache', 'cargo', 'gradle']
const RUNNER_ENV = {
  NODE_OPTIONS: '',
  ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: '1', ELECTRON_NO_ATTACH_CONSOLE: '1' }),
}

/** It follows a folder that is renamed, as its mark does, and is not passed on to another of the same name. */
function identityOf(path: string): string {
  const { dev, ino } = statSync(path, { bigint: true })
  return `bridle:${dev}:${ino}`
}

const keyOf = ({ identity, path }: Mark): string => `${identity} ${identityOf(path)}`

export class WriteGuard {
  private readonly marked = new Map<string, Mark>()
  private readonly inTurn = createQueue()

  constructor(private readonly host: Pick<Host, 'home' | 'resources' | 'env'>) {}

  /**
   * A token has two identities. The workspace's mark stays, since making it visits every file. The other is for the
   * temporary folder with just these other paths, so a command that was not granted them does not have it.
   */
  async confine(argv: string[], { writable, temp, caches, onMarking }: Confinement): Promise<ConfinedCommand> {
    const [root, ...granted] = writable
    const wide = writable.find((path) => isWithin(path, this.host.home))
    if (wide)
      throw new BridleError('SANDBOX_LIMIT', `${wide} holds Bridle's own files, so it cannot be opened for writing.`)
    const others = [...new Set(granted)]
      .filter((path) => !isWithin(root!, path) && !isWithin(temp, path) && existsSync(path))
      .toSorted()
    const cacheFolder = root && caches ? caches : undefined
    const parts = cacheFolder ? CACHE_PARTS.map((part) => join(cacheFolder, part)) : []
    for (const folder of [temp, ...parts]) mkdirSync(folder, { recursive: true })

    const workspace = root ? identityOf(root) : NO_WORKSPACE
    const session = JSON.stringify([temp, ...others])
    await this.mark(
      [
        ...(root ? [root, ...parts] : []).map((path): Mark => ({ kind: 'workspace', identity: workspace, path })),
        ...[temp, ...others].map((path): Mark => ({ kind: 'session', identity: session, path })),
      ],
      root ? onMarking : undefined,
    )
    const nodeOptions = variableIn(this.host.env, 'NODE_OPTIONS')
    const user = { home: homedir(), env: this.host.env }
    return {
      argv: [...this.runner({ kind: 'run', workspace, session, temp, nodeOptions }), ...argv],
      env: {
        ...(cacheFolder ? prepareCachesIn(cacheFolder, user) : cacheVariables(join(temp, 'cache'))),
        ...RUNNER_ENV,
        TEMP: temp,
        TMP: temp,
        TMPDIR: temp,
      },
      release: async () => undefined,
    }
  }

  /** The next command that may write there marks it again. */
  unmark(root: string): Promise<void> {
    const mark: Mark = { kind: 'workspace', identity: identityOf(root), path: root }
    return this.inTurn(async () => {
      this.marked.delete(keyOf(mark))
      await this.perform({ kind: 'unmark', marks: [mark] })
    })
  }

  /** Takes back the marks on what was granted outside a workspace. */
  close(): Promise<void> {
    return this.inTurn(async () => {
      const marks = [...this.marked.values()].filter(
        ({ kind, path }) => kind === 'session' && !isWithin(this.host.home, path),
      )
      this.marked.clear()
      for (const mark of marks) await this.perform({ kind: 'unmark', marks: [mark] })
    })
  }

  private async mark(marks: Mark[], onMarking: Confinement['onMarking']): Promise<void> {
    const pending = (): Mark[] => marks.filter((mark) => !this.marked.has(keyOf(mark)))
    if (pending().length === 0) return
    if (pending().some(({ path }) => !isWithin(this.host.home, path))) onMarking?.()
    await this.inTurn(async () => {
      const missing = pending()
      await this.perform({ kind: 'mark', marks: missing }).catch((error: unknown) => {
        throw new BridleError(
          'SANDBOX_LIMIT',
          `${messageOf(error)} A folder must be the user's own, on an NTFS drive. To ask the user, run it again with access: {"unconfined":true}`,
        )
      })
      for (const mark of missing) this.marked.set(keyOf(mark), mark)
    })
  }

  private runner(task: RunnerTask): string[] {
    return [process.execPath, join(this.host.resources, '../out/host/token-runner.cjs'), JSON.stringify(task)]
  }

  private async perform(task: RunnerTask): Promise<void> {
    const [program = '', ...args] = this.runner(task)
    await promisify(execFile)(program, args, { env: { ...this.host.env, ...RUNNER_ENV }, windowsHide: true }).catch(
      ({ stderr, code }: { stderr?: string; code?: unknown }) => {
        throw new Error(stderr?.trim() || `The write guard ended with ${String(code)}.`)
      },
    )
  }
}

/** Gives the variables that lead there. Settings are copied, as a link takes an administrator. */
function prepareCachesIn(caches: string, user: User): Record<string, string> {
  const settings: [part: string, from: string, names: string[]][] = [
    ['cargo', placeOf(user, 'CARGO_HOME', '.cargo'), ['config.toml', 'config']],
    ['gradle', placeOf(user, 'GRADLE_USER_HOME', '.gradle'), ['gradle.properties', 'init.gradle', 'init.gradle.kts']],
  ]
  for (const [part, from, names] of settings) {
    for (const name of names) {
      rmSync(join(caches, part, name), { force: true })
      if (existsSync(join(from, name))) cpSync(join(from, name), join(caches, part, name), { dereference: true })
    }
  }
  // The user's own settings stay in sight, so they are looked for where they are.
  const { XDG_CONFIG_HOME: _settings, ...homes } = homeVariables(caches, user, [])
  const cache = join(caches, 'cache')
  return {
    ...cacheVariables(cache),
    ...homes,
    YARN_CACHE_FOLDER: join(cache, 'yarn'),
    NUGET_PACKAGES: join(cache, 'nuget'),
  }
}
