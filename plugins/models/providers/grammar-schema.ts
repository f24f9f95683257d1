// llama.cpp, and what is built on it, compiles the tools into one grammar. A pattern without anchors or a schema of
// `true` fails the request. `\d` in a pattern, or a large bound, silently leaves every tool without a grammar.
import type { Json, JsonObject, ToolSchema } from '#sdk'

const LARGEST_BOUND = 1999
const BOUND = /^(min|max)(Length|Items)$/
const HOLDS_SCHEMAS = /^(items|prefixItems|additionalProperties|anyOf|oneOf|allOf)$/
const NAMES_SCHEMAS = /^(properties|\$defs|definitions)$/

const compilable = new WeakMap<ToolSchema, ToolSchema>()

/** What a grammar cannot hold goes into the description. The arguments are still checked against the whole schema. */
export function forGrammar(tool: ToolSchema): ToolSchema {
  const result = compilable.get(tool) ?? { ...tool, parameters: simplified(tool.parameters) as JsonObject }
  compilable.set(tool, result)
  return result
}

function simplified(schema: Json): Json {
  if (Array.isArray(schema)) return schema.map(simplified)
  if (schema === true) return {}
  if (!schema || typeof schema !== 'object') return schema
  const kept: JsonObject = {}
  const notes: string[] = []
  for (const [key, value] of Object.entries(schema)) {
    if (key === 'pattern' || (BOUND.test(key) && Number(value) > LARGEST_BOUND)) notes.push(`(${key}: ${value})`)
    else if (NAMES_SCHEMAS.test(key))
      kept[key] = Object.fromEntries(Object.entries(value ?? {}).map(([name, each]) => [name, simplified(each)]))
    else if (key === 'additionalProperties' && value === true) kept[key] = value
    else kept[key] = HOLDS_SCHEMAS.test(key) ? simplified(value!) : value
  }
  return notes.length > 0 ? { ...kept, description: [kept.description ?? [], notes].flat().join(' ') } : kept
}
