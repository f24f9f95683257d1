// Makes a call's arguments what the model meant, where the schema leaves no doubt.
import { isDeepStrictEqual } from 'node:util'
import { isObject, type Json, type JsonObject, type ToolDefinition } from '#sdk'
import { parseJson } from '#sdk/shared'
import { fitting, namesOf, type Shapes, shapesOf, shapesOfItem, shapesOfProperty, takeAnyName } from './shapes.ts'

export type Signature = Pick<ToolDefinition, 'parameters' | 'unlistedParameters' | 'argumentAliases'>

export interface Repaired {
  args: JsonObject
  /** What the tool does not know, such as `colour` or `todos[].id`. It is still among the arguments. */
  unknown: string[]
}

/** Models that write a whole call where its arguments belong put them under one of these. */
const WRAPPERS = ['arguments', 'parameters', 'input', 'args']

const schemas = new WeakMap<Signature, JsonObject>()

/** The schema of all that a tool understands, listed or not. */
export function fullSchema(tool: Signature): JsonObject {
  const { parameters, unlistedParameters } = tool
  if (!unlistedParameters) return parameters
  const properties = { ...(parameters.properties as JsonObject), ...unlistedParameters }
  if (!schemas.has(tool)) schemas.set(tool, { ...parameters, properties })
  return schemas.get(tool)!
}

export function repairArguments(tool: Signature, given: JsonObject): Repaired {
  const root = fullSchema(tool)
  const unknown = new Set<string>()

  function repairValue(written: Json, shapes: Shapes, place: string): Json {
    const value = typeof written === 'string' ? decoded(written, shapes) : written
    const fits = fitting(shapes, value)
    if (fits.length === 0) return value
    if (Array.isArray(value))
      return value.map((item, index) => repairValue(item, shapesOfItem(fits, index, root), `${place}[]`))
    return isObject(value) ? repairObject(value, fits, `${place}.`) : value
  }

  function repairObject(written: JsonObject, shapes: Shapes, place: string, aliases = {}): JsonObject {
    const names = namesOf(shapes)
    const open = takeAnyName(shapes)
    const required = shapes.flatMap((shape) => shape.required ?? [])
    const entries = [...renamed(written, names, open, aliases)].flatMap(([key, value]): [string, Json][] => {
      const isKnown = open || names.includes(key)
      const inner = shapesOfProperty(shapes, key, root)
      // Models often send null for an argument that they mean to leave out.
      if (value === null && !required.includes(key) && (!isKnown || fitting(inner, null).length === 0)) return []
      if (!isKnown) unknown.add(place + key)
      return [[key, repairValue(value, inner, place + key)]]
    })
    return Object.fromEntries(entries)
  }

  const shapes = shapesOf([root], root)
  const args = repairObject(unwrapped(given, shapes), shapes, '', tool.argumentAliases)
  return { args, unknown: [...unknown] }
}

function unwrapped(given: JsonObject, shapes: Shapes): JsonObject {
  const [key = '', ...others] = Object.keys(given)
  if (others.length > 0 || !WRAPPERS.includes(key) || takeAnyName(shapes) || namesOf(shapes).includes(key)) return given
  const inner = given[key]
  const value = typeof inner === 'string' ? decoded(inner, [{ type: 'object' }]) : inner
  return isObject(value) ? value : given
}

/** The value that a string spells, if a string will not do and that value will. */
function decoded(text: string, shapes: Shapes): Json {
  if (fitting(shapes, text).length > 0) return text
  const value = parseJson(/^(True|False)$/.test(text) ? text.toLowerCase() : text)
  const loses = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER
  return value !== undefined && !loses && fitting(shapes, value).length > 0 ? value : text
}

/** The same for `filePath`, `file_path` and `file-path`. In an option such as `-A`, case matters. */
function spelling(name: string): string {
  return name.startsWith('-') ? name : name.replaceAll(/(?<=.)[_-]/g, '').toLowerCase()
}

/** The entries under the tool's own names. One that contradicts another keeps its name, and so is reported. */
function renamed(
  written: JsonObject,
  names: string[],
  open: boolean,
  aliases: NonNullable<Signature['argumentAliases']>,
): Map<string, Json> {
  function meaningOf(key: string, value: Json): JsonObject | undefined {
    const alike = (among: string[]): string[] => among.filter((name) => spelling(name) === spelling(key))
    const candidates = Object.hasOwn(aliases, key) ? [key] : open ? [] : alike([...names, ...Object.keys(aliases)])
    const [name] = candidates
    if (name === undefined || candidates.length > 1) return undefined
    const alias = Object.hasOwn(aliases, name) ? aliases[name]! : name
    return typeof alias === 'string' ? { [alias]: value } : alias(value, written)
  }

  const entries = new Map(Object.entries(written) as [string, Json][])
  for (const [key, value] of Array.from(entries)) {
    const meaning = names.includes(key) || value === null ? undefined : meaningOf(key, value)
    if (!meaning) continue
    const meant = Object.entries(meaning) as [string, Json][]
    const fits = ([name, each]: [string, Json]): boolean =>
      (open || names.includes(name)) && isDeepStrictEqual(entries.get(name) ?? each, each)
    if (!meant.every(fits)) continue
    entries.delete(key)
    for (const [name, each] of meant) entries.set(name, each)
  }
  return entries
}
