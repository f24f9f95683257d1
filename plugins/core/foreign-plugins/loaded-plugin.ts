import {
  type Context,
  type ForeignPlugin,
  type ForeignPluginSpec,
  type ForeignStatus,
  type Host,
  type Json,
  type JsonObject,
  messageOf,
  type PluginLogLine,
  type PluginPlace,
  type Storage,
  type Store,
} from '#sdk'
import { join } from '#sdk/node/paths'
import type { ScriptSetup } from '#sdk/shared/plugin-script'
import type { Access } from './access.ts'
import type { Limits } from './index.ts'
import { createLocator } from './source-places.ts'

const KEPT_LINES = 500
const MAX_LINE_CHARS = 4000

export function homeOf({ home }: Host, id: string): string {
  return join(home, 'plugin-homes', encodeURIComponent(id).replaceAll('.', '%2E'))
}

export function storeOf(storage: Storage, id: string): Store<Json> {
  return storage.open(`plugin:${id}`)
}

/** Runs a plugin in one of the three places until `signal` aborts, and resolves once nothing of it is left. */
export type Runner = (plugin: LoadedPlugin, signal: AbortSignal) => Promise<void>

async function runnerOf(place: PluginPlace): Promise<Runner> {
  return place === 'kernel'
    ? (await import('./in-kernel.ts')).runInKernel
    : (await import('./in-sandbox.ts')).runInSandbox
}

/** A foreign plugin's life, wherever it runs. */
export class LoadedPlugin implements ForeignPlugin {
  readonly place: PluginPlace
  readonly settled: Promise<void>
  readonly log: PluginLogLine[] = []
  readonly setup: ScriptSetup
  status: ForeignStatus = { state: 'starting' }
  configSchema?: JsonObject
  /** The plugins that are loaded beside it. */
  peers: ReadonlySet<LoadedPlugin> = new Set()
  /** While it runs in a sandbox: its services for other plugins, with the names of their methods. */
  offer?: { access: Access; services: Map<string, string[]> }
  private readonly ending = new AbortController()
  private readonly settling = Promise.withResolvers<void>()
  readonly locate: (text: string) => string
  private readonly ended: Promise<void>

  constructor(
    readonly ctx: Context,
    readonly spec: ForeignPluginSpec,
    readonly limits: Limits,
    onEnd: () => void,
    runner?: Runner,
  ) {
    const { id, code, config, trusted, grants } = spec
    this.place = trusted ? 'kernel' : grants.node ? 'node' : 'isolate'
    this.settled = this.settling.promise
    this.locate = createLocator(code)
    const rows = code.rows.map((row) => ({ ...row, config: { ...row.config, ...config } }))
    this.setup = {
      id,
      rows,
      root: code.root,
      home: homeOf(ctx.host, id),
      grants,
      options: config,
      unsupported: code.unsupported,
      provides: code.provides,
    }
    this.ended = this.run(runner).finally(onEnd)
  }

  unload(): Promise<void> {
    this.ending.abort()
    return this.ended
  }

  report(status: ForeignStatus): void {
    if (this.ending.signal.aborted) return
    if (status.state === 'failed') return this.fail(status.detail)
    const { unsupported } = this.spec.code
    this.status =
      status.state === 'active' && unsupported ? { ...status, unsupported: { ...unsupported, whole: false } } : status
    this.settling.resolve()
    this.changed()
  }

  /** Stops it, and names it to whoever is waiting on a turn. */
  fail(reason: string): void {
    if (this.ending.signal.aborted) return
    const detail = this.locate(reason).slice(0, MAX_LINE_CHARS)
    const wasActive = this.status.state === 'active'
    this.status = { state: 'failed', detail }
    this.ending.abort()
    this.write('error', detail)
    this.ctx.logger.warn(`The plugin ${this.spec.id} was stopped. ${detail}`)
    const running = wasActive ? (this.ctx.get('agents')?.list() ?? []).filter(({ status }) => status === 'running') : []
    for (const { session } of running) session.append('plugin/stopped', { plugin: this.spec.id, reason: detail })
  }

  write(level: PluginLogLine['level'], text: string): void {
    if (this.log.push({ time: Date.now(), level, text: this.locate(text.slice(0, MAX_LINE_CHARS)) }) > KEPT_LINES)
      this.log.shift()
    this.changed()
  }

  changed(): void {
    this.ctx.emit('foreign-plugin/changed', this.spec.id)
  }

  private async run(given?: Runner): Promise<void> {
    try {
      const runner = given ?? (await runnerOf(this.place))
      if (this.ctx.host.flags.safeMode) throw new Error('Safe mode is on, so no foreign plugin is loaded.')
      if (!this.ending.signal.aborted) await runner(this, this.ending.signal)
    } catch (error) {
      this.fail(messageOf(error))
    }
    this.settling.resolve()
  }
}

export function whenAborted(signal: AbortSignal): Promise<undefined> {
  return new Promise((resolve) =>
    signal.aborted ? resolve(undefined) : signal.addEventListener('abort', () => resolve(undefined)),
  )
}
