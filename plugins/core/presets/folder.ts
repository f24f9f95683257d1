import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { isMap } from 'yaml'
import { z } from 'zod'
import { type Preset, UsageError } from '#sdk'
import { isName } from '#sdk/shared'
import { SessionChoiceSchemas } from '#sdk/shared/choices'
import { type Checked, trackYamlFile, unwrap, YamlFile } from '#sdk/node'
import { join } from '#sdk/node/paths'

const isId = (id: string): boolean => isName(id, '_-', 64)
const ID_RULE = 'Name a preset with up to 64 letters, digits, "_" and "-".'
const MAX_PROMPT_CHARS = 100_000

/** A key with nothing after its colon is as good as absent. */
function optional<Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> {
  return z.preprocess((value) => (value === null || value === '' ? undefined : value), schema.optional()).optional()
}

const names = optional(z.array(z.string(), 'Write it as a list, such as [read, grep].'))
const words = optional(z.string().max(MAX_PROMPT_CHARS, `Use at most ${MAX_PROMPT_CHARS} characters.`))

export const PresetFields = z.strictObject({
  description: words.transform((text) => text ?? ''),
  tools: names,
  with: names,
  without: names,
  prompt: words,
  instructions: words,
  model: optional(SessionChoiceSchemas.model),
  mode: optional(SessionChoiceSchemas.mode),
})
const PresetFile = z.preprocess((value) => value ?? {}, PresetFields)

/** A folder of `<id>.yaml` files, as they stand now. */
export class PresetFolder {
  private readonly files = new Map<string, () => YamlFile>()
  private readonly parsed = new WeakMap<YamlFile, Checked<Preset>>()

  constructor(readonly path: string) {}

  /** Hidden files are left out, as editors leave those behind. */
  ids(): string[] {
    const files = existsSync(join(this.path, '/')) ? readdirSync(this.path) : []
    return [...new Set(files.flatMap((file) => /^([^.].*)\.ya?ml$/.exec(file)?.[1] ?? []))].sort()
  }

  fileOf(id: string): string {
    const path = join(this.path, id)
    return !existsSync(`${path}.yaml`) && existsSync(`${path}.yml`) ? `${path}.yml` : `${path}.yaml`
  }

  /** Nothing if there is no such file. */
  read(id: string): Checked<Preset> | undefined {
    if (!isId(id)) return this.ids().includes(id) ? this.fault(id, `Rename the file. ${ID_RULE}`) : undefined
    const path = this.fileOf(id)
    if (!existsSync(path)) return undefined
    if (!this.files.has(path)) this.files.set(path, trackYamlFile(path))
    const file = this.files.get(path)!()
    if (!this.parsed.has(file)) {
      const checked = file.check(PresetFile)
      this.parsed.set(file, checked.ok ? { ok: true, value: { id, ...checked.value } } : checked)
    }
    return this.parsed.get(file)
  }

  fault(id: string, message: string): Checked<Preset> {
    return { ok: false, problems: [{ severity: 'error', file: this.fileOf(id), line: 1, message }] }
  }

  /** Keeps the file's comments, and leaves a broken file alone. */
  write({ id, ...fields }: Preset): void {
    if (!isId(id)) throw new UsageError(ID_RULE)
    const existing = this.read(id)
    const before = existing && unwrap(existing)
    mkdirSync(this.path, { recursive: true })
    const file = new YamlFile(this.fileOf(id))
    const document = file.document.clone()
    if (!isMap(document.contents)) document.contents = document.createNode({})
    for (const key of PresetFields.keyof().options) {
      if (!fields[key]) document.delete(key)
      else if (!isDeepStrictEqual(fields[key], before?.[key])) document.set(key, document.createNode(fields[key]))
    }
    file.replaceWith(document)
  }

  remove(id: string): void {
    if (this.ids().includes(id)) rmSync(this.fileOf(id))
  }
}
