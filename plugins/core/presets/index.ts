import { readdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import { z } from 'zod'
import {
  type Context,
  describeProblem,
  type Disposer,
  type Preset,
  type Presets,
  Registry,
  Service,
  type Session,
  type SessionOptionsService,
  UsageError,
} from '#sdk'
import { YamlFile } from '#sdk/node'

export const name = 'presets'
export const inject = ['host', 'sessionOptions', 'rpc']

const PresetFile = z.strictObject({
  description: z.string(),
  tools: z.array(z.string()).optional(),
  with: z.array(z.string()).optional(),
  without: z.array(z.string()).optional(),
  prompt: z.string().optional(),
})

class PresetList extends Service implements Presets {
  private readonly presets = new Registry<Preset>()

  constructor(
    ctx: Context,
    private readonly options: SessionOptionsService,
  ) {
    super(ctx, 'presets')
  }

  register(preset: Preset): Disposer {
    if (this.list().some(({ id }) => id === preset.id)) throw new Error(`There is already a preset "${preset.id}".`)
    return this.presets.add(this.ctx, preset)
  }

  list(): Preset[] {
    return this.presets.items()
  }

  of(session: Session): Preset {
    return this.get(this.options.of(session).preset)
  }

  get(id: string): Preset {
    const presets = this.list()
    const preset = presets.find((each) => each.id === id)
    if (preset) return preset
    throw new UsageError(`There is no preset "${id}". The presets are: ${presets.map((each) => each.id).join(', ')}.`)
  }
}

export function apply(ctx: Context): void {
  const presets = new PresetList(ctx, ctx.sessionOptions)
  const folder = join(ctx.host.resources, 'presets')
  for (const file of readdirSync(folder).filter((each) => each.endsWith('.yaml'))) {
    const checked = new YamlFile(join(folder, file)).check(PresetFile)
    if (!checked.ok) throw new UsageError(checked.problems.map(describeProblem).join('\n'))
    presets.register({ id: basename(file, '.yaml'), ...checked.value })
  }
  ctx.rpc.state(
    'presets.list',
    z.strictObject({}),
    () => presets.list(),
    () => [],
  )
}
