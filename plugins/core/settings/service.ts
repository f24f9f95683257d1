import { isCollection } from 'yaml'
import { z } from 'zod'
import {
  type Context,
  describeProblem,
  type FileProblem,
  type Json,
  type JsonObject,
  Registry,
  type Setting,
  type SettingDefinition,
  type Settings,
  UsageError,
  type WorkspaceTrust,
} from '#sdk'
import { PlainService } from '#sdk/shared'
import { unwrap, type YamlFile } from '#sdk/node'
import { defineAppearance } from './appearance.ts'
import { Layers } from './layers.ts'

const TopLevel = z.record(z.string(), z.unknown(), 'Expected lines of the form "key: value".').default({})

/** Only the app loads the plugins that read these, so elsewhere they would be taken for mistakes. */
const APP_SETTINGS = ['backup', 'keybindings', 'remote', 'updates']

export class LayeredSettings extends PlainService implements Settings {
  readonly file: string
  readonly appearance: Settings['appearance']
  private readonly definitions = new Registry<SettingDefinition<unknown>>()
  private readonly layers: Layers
  private readonly flags: JsonObject
  private readonly unread: string[]

  constructor(ctx: Context) {
    super(ctx, 'settings')
    this.layers = new Layers(ctx)
    this.file = this.layers.userPath
    this.flags = ctx.host.flags
    this.unread = ctx.host.profile === 'app' ? [] : APP_SETTINGS
    this.appearance = defineAppearance(this, () => this.layers.user().text)
  }

  define<Value>(definition: SettingDefinition<Value>): Setting<Value> {
    const { key, schema, workspace } = definition
    const { layers, flags } = this
    if (this.definitionOf(key)) throw new Error(`The setting "${key}" is already defined.`)
    this.definitions.add(this.ctx, definition)

    const parsed = new WeakMap<YamlFile, { isSet: boolean; value: Value }>()
    function parse(file: YamlFile): { isSet: boolean; value: Value } {
      const entry = parsed.get(file) ?? {
        isSet: (unwrap(file.check(TopLevel))[key] ?? null) !== null,
        value: unwrap(file.check(schema, key)),
      }
      parsed.set(file, entry)
      return entry
    }

    function flag(): Value | undefined {
      if (flags[key] === undefined) return undefined
      const result = schema.safeParse(flags[key])
      if (result.success) return result.data
      throw new UsageError(`--${key}: ${result.error.issues[0]!.message}`)
    }

    function get(cwd?: string): Value {
      const own = workspace ? layers.trusted(cwd) : undefined
      return flag() ?? parse(own && parse(own).isSet ? own : layers.user()).value
    }

    return { get, flag }
  }

  set(path: string[], value: Json | undefined): void {
    const errors = this.problems().filter(({ severity }) => severity === 'error')
    if (errors.length > 0) throw new UsageError(`${errors.map(describeProblem).join('\n')}\nFix the file first.`)
    const [key = ''] = path
    const definition = this.definitionOf(key)
    if (!definition) throw new UsageError(`There is no setting "${key}".`)

    const file = this.layers.user()
    const document = file.document.clone()
    if (!isCollection(document.contents)) document.contents = document.createNode({})
    // A key with nothing after its colon cannot hold children.
    for (let depth = 1; depth < path.length; depth++) {
      const parent = path.slice(0, depth)
      if (!isCollection(document.getIn(parent))) document.setIn(parent, document.createNode({}))
    }
    if (value === undefined) document.deleteIn(path)
    else document.setIn(path, value)

    const result = definition.schema.safeParse(document.toJS()[key] ?? undefined)
    const [issue] = result.error?.issues ?? []
    if (issue) throw new UsageError(`${[key, ...issue.path].join('.')}: ${issue.message}`)

    file.replaceWith(document)
    this.layers.forget()
    this.ctx.emit('settings/changed')
  }

  problems(cwd?: string): FileProblem[] {
    const own = this.layers.trusted(cwd)
    return [...this.problemsIn(this.layers.user(), false), ...(own ? this.problemsIn(own, true) : [])]
  }

  trustOf(cwd: string): WorkspaceTrust {
    return this.layers.trustOf(cwd)
  }

  setTrust(cwd: string, hash: string, trusted: boolean): void {
    this.layers.decide(cwd, hash, trusted)
    this.ctx.emit('settings/changed')
  }

  private definitionOf(key: string): SettingDefinition<unknown> | undefined {
    return this.definitions.items().find((definition) => definition.key === key)
  }

  private problemsIn(file: YamlFile, ofWorkspace: boolean): FileProblem[] {
    const top = file.check(TopLevel)
    if (!top.ok) return top.problems
    return Object.keys(top.value).flatMap((key) => {
      const definition = this.definitionOf(key)
      if (!definition && !ofWorkspace && this.unread.includes(key)) return []
      if (!definition) return [file.problemAt([key], 'No plugin reads this setting, so it is ignored.', 'warning')]
      if (ofWorkspace && !definition.workspace) {
        return [file.problemAt([key], 'A workspace cannot set this. It is ignored.', 'warning')]
      }
      const checked = file.check(definition.schema, key)
      return checked.ok ? [] : checked.problems
    })
  }
}
