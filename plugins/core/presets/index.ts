import { z } from 'zod'
import {
  type Context,
  type Disposer,
  type Preset,
  type Presets,
  Registry,
  type Session,
  type SessionOptionsService,
  UsageError,
} from '#sdk'
import { PlainService } from '#sdk/shared'
import { type Checked, unwrap } from '#sdk/node'
import { join } from '#sdk/node/paths'
import type { PresetOverview } from './contract.ts'
import { PresetFields, PresetFolder } from './folder.ts'

export const name = 'presets'
export const inject = ['host', 'sessionOptions', 'rpc']

const POLL_MS = 1000

class PresetList extends PlainService implements Presets {
  private readonly registered = new Registry<Preset>(() => this.ctx.emit('presets/changed')).listedAs(
    'preset',
    ({ id }) => id,
  )

  private readonly changes = new Registry<Parameters<Presets['adjust']>[0]>()

  constructor(
    ctx: Context,
    private readonly options: SessionOptionsService,
    private readonly own: PresetFolder,
  ) {
    super(ctx, 'presets')
  }

  register(preset: Preset): Disposer {
    if (this.builtIn(preset.id)) throw new Error(`There is already a preset "${preset.id}".`)
    return this.registered.add(this.ctx, preset)
  }

  list(): Preset[] {
    const { builtIn, own } = this.overview()
    return [...builtIn, ...own]
  }

  find(id: string): Preset | undefined {
    const checked = this.read(id)
    return checked?.ok ? checked.value : undefined
  }

  get(id: string): Preset {
    const checked = this.read(id)
    if (checked) return unwrap(checked)
    const ids = this.list().map((each) => each.id)
    throw new UsageError(
      `There is no preset "${id}". Choose another under the composer or with --preset, or create ${this.own.fileOf(id)}. The presets are: ${ids.join(', ')}.`,
    )
  }

  of(session: Session): Preset {
    return this.changes
      .items()
      .reduce((preset, change) => change(session, preset), this.get(this.options.of(session).preset))
  }

  adjust(change: Parameters<Presets['adjust']>[0]): Disposer {
    return this.changes.add(this.ctx, change)
  }

  builtIn(id: string): Preset | undefined {
    return this.registered.items().find((each) => each.id === id)
  }

  overview(): Omit<PresetOverview, 'tools'> {
    const overview: Omit<PresetOverview, 'tools'> = {
      folder: this.own.path,
      builtIn: this.registered.items(),
      own: [],
      broken: [],
    }
    for (const id of this.own.ids()) {
      const checked = this.builtIn(id)
        ? this.own.fault(id, `"${id}" is a built-in preset, so this file is ignored. Rename it.`)
        : this.own.read(id)
      if (checked?.ok) overview.own.push(checked.value)
      else if (checked) overview.broken.push({ id, problems: checked.problems })
    }
    return overview
  }

  private read(id: string): Checked<Preset> | undefined {
    const value = this.builtIn(id)
    return value ? { ok: true, value } : this.own.read(id)
  }
}

export function apply(ctx: Context): void {
  const { host, rpc } = ctx
  const own = new PresetFolder(join(host.home, 'presets'))
  const presets = new PresetList(ctx, ctx.sessionOptions, own)
  const shipped = new PresetFolder(join(host.resources, 'presets'))
  for (const id of shipped.ids()) presets.register(unwrap(shipped.read(id)!))

  /** The kernel reads a file whenever it needs it. Only a window has to be told of a hand edit. */
  function onChange(refresh: () => void): Disposer[] {
    const look = (): string => JSON.stringify(own.ids().map((id) => [id, own.read(id)]))
    let seen = look()
    const timer = setInterval(() => {
      const before = seen
      seen = look()
      if (seen !== before) ctx.emit('presets/changed')
    }, POLL_MS).unref()
    return [ctx.on('presets/changed', refresh), () => clearInterval(timer)]
  }

  rpc.state('presets.list', z.strictObject({}), () => presets.list(), onChange)
  rpc.state(
    'presets.overview',
    z.strictObject({}),
    // Not injected, because the tools need the presets.
    () => ({ ...presets.overview(), tools: ctx.get('tools')?.catalog() ?? [] }),
    onChange,
    'tools/changed',
  )
  const Save = z.object({ preset: PresetFields.extend({ id: z.string().trim() }), isNew: z.boolean() })
  rpc.method('presets.save', Save, ({ preset, isNew }) => {
    if (presets.builtIn(preset.id) || (isNew && own.read(preset.id)))
      throw new UsageError(`There is already a preset "${preset.id}". Choose another name.`)
    own.write(preset)
    ctx.emit('presets/changed')
  })
  rpc.method('presets.delete', z.object({ id: z.string() }), ({ id }) => {
    own.remove(id)
    ctx.emit('presets/changed')
  })
}
