// A preset in dsh's form, as one of Bridle's. It never sets the mode or the model.
import { parse as parseYaml } from 'yaml'
import { z } from 'zod'
import { type Disposer, type Preset, UsageError } from '#sdk'
import { type Access, parse } from './access.ts'
import { Name } from './shapes.ts'

/** Bridle's tools for each of dsh's packages of tools. */
const TOOLS_OF = new Map(
  Object.entries({
    'ask-user': ['ask_user_question'],
    bash: ['bash'],
    'bash-persistent': ['bash'],
    fs: ['read', 'write', 'edit'],
    'fs-search': ['glob', 'grep'],
    jobs: ['job_output', 'job_kill'],
    skill: ['skill'],
    'str-replace-editor': ['str_replace_editor'],
    subagent: ['subagent', 'subagent_stop'],
    todo: ['todo_write'],
    web: ['web_fetch', 'web_search'],
  }).map(([name, tools]) => [`@deepseek-ai/dsh-tool-${name}`, tools]),
)
const PERSONA = '@deepseek-ai/dsh-persona'

const FileText = z.string().max(100_000)
const Files = z.object({
  name: z.string().regex(/^[\w-]{1,64}$/, 'Name a preset with up to 64 letters, digits, "_" and "-".'),
  about: FileText.default(''),
  rows: FileText,
})
const About = z.object({ name: Name.optional(), description: z.string().max(1000).optional() }).nullable()
const Rows = z.array(z.object({ name: Name, disabled: z.unknown().optional(), config: z.unknown().optional() }))
const Restriction = z.object({ allow: z.array(Name).optional(), deny: z.array(Name).optional() })

/** It offers the tools that its rows mount, those registered for it, and the plugin's others unless it restricts them. */
export class GuestPreset {
  readonly id: string
  readonly dispose: Disposer
  private readonly restrictions = new Set<z.infer<typeof Restriction>>()

  constructor(
    private readonly access: Access,
    spec: unknown,
  ) {
    access.need('Adding a preset', 'presets')
    const { ctx, plugin } = access
    const { presets } = ctx
    const files = parse(Files, spec)
    const id = (this.id = files.name)
    if (presets.find(id)) throw new UsageError(`There is already a preset "${id}". Choose another name.`)
    const about = parse(About, parseYaml(files.about, { logLevel: 'error' }))
    const rows = parse(Rows, parseYaml(files.rows, { logLevel: 'error' })).filter(({ disabled }) => disabled !== true)
    const unused = rows.map(({ name }) => name).filter((name) => name !== PERSONA && !TOOLS_OF.has(name))
    if (unused.length > 0) plugin.write('warn', `These rows of its preset ${id} are not run: ${unused.join(', ')}`)

    const persona = rows.find(({ name }) => name === PERSONA)
    const mounted = rows.flatMap(({ name }) => TOOLS_OF.get(name) ?? [])
    const own = (): string[] => this.ownTools()
    const preset: Preset = {
      id,
      description: [about?.name, about?.description].filter(Boolean).join(' · '),
      instructions: persona && parse(z.object({ text: z.string() }), persona.config).text,
      get tools() {
        return [...mounted, ...own()]
      },
    }
    const disposers = [
      presets.register(preset),
      presets.adjust(({ header }, given) =>
        given.id === id
          ? { ...given, instructions: given.instructions?.replaceAll('{{cwd}}', () => header.cwd) }
          : given,
      ),
    ]
    this.dispose = () => disposers.forEach((dispose) => dispose())
  }

  restrict(spec: unknown): Disposer {
    const restriction = parse(Restriction, spec)
    this.restrictions.add(restriction)
    return () => void this.restrictions.delete(restriction)
  }

  private ownTools(): string[] {
    const passes = (name: string): boolean =>
      [...this.restrictions].every(({ allow, deny }) => allow?.includes(name) !== false && !deny?.includes(name))
    return [...this.access.tools]
      .filter(({ name, preset }) => (preset === undefined ? passes(name) : preset === this.id))
      .map(({ name }) => name)
  }
}
