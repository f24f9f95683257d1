// The tools as TypeScript. The same schemas always give the same text, so the request's prefix stays cached.
import { isObject, type Json, type JsonObject, type ProgramTool } from '#sdk'

const GUIDE = `You call the tools below from programs, which you run with run_code.

- A program is the body of an async TypeScript function. It has \`tools\`, \`console\` and timers, but no imports, files or network of its own. Nothing is kept from one program to the next.
- You see only what it prints or returns. Do several steps in one program, and print just what you need.
- A call that fails or is denied throws an Error, whose \`denied\` says which. A command that exits with a failure does not throw: check its \`exitCode\`.
- Calls under Promise.all overlap where that is safe, and otherwise run in order.
- read gives a file's own text and bash its whole output, with no line numbers and nothing cut. To look at an image, print the \`[image …]\` mark that stands for it.`

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/
const SIMPLE_TYPES = new Map([
  ['string', 'string'],
  ['number', 'number'],
  ['integer', 'number'],
  ['boolean', 'boolean'],
  ['null', 'null'],
])
/** A schema may be anyone's, and references can make a small one spell out a huge type. */
const MAX_NODES = 2000
const MAX_CHARS = 200_000
const MAX_DEPTH = 24

export function describeTools(tools: ProgramTool[]): string {
  const methods = tools
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, description, parameters, returns }) => {
      const optional = listOf(parameters.required).length === 0 && parameters.properties ? '?' : ''
      return `  ${comment(description).trimEnd()}\n  ${keyOf(name)}(args${optional}: ${typeOf(parameters)}): Promise<${typeOf(returns)}>`
    })
  return `${GUIDE}\n\n\`\`\`ts\ndeclare const tools: {\n${methods.join('\n')}\n}\n\`\`\``
}

function typeOf(root: JsonObject): string {
  let nodes = 0
  let chars = 0

  function visit(schema: Json | undefined, path: Json[]): string {
    if (schema === false) return 'never'
    if (!isObject(schema) || path.includes(schema) || path.length > MAX_DEPTH || ++nodes > MAX_NODES) return 'unknown'
    if (chars > MAX_CHARS) return 'unknown'
    const type = spell(schema, (each) => visit(each, [...path, schema]))
    chars += type.length
    return type
  }

  function spell(schema: JsonObject, inner: (schema: Json | undefined) => string): string {
    if (typeof schema.$ref === 'string') return inner(resolve(root, schema.$ref))
    if (schema.const !== undefined) return JSON.stringify(schema.const)
    if (Array.isArray(schema.enum)) return union(schema.enum.map((value) => JSON.stringify(value)))

    const implied = schema.properties ? 'object' : schema.items ? 'array' : []
    const parts = [
      union([...new Set([schema.type ?? implied].flat())].map((type) => shapeOf(type, schema, inner))),
      union(listOf(schema.anyOf ?? schema.oneOf).map(inner)),
      ...listOf(schema.allOf).map(inner),
    ].filter((part) => part !== 'unknown')
    return parts.length > 1 ? parts.map((part) => `(${part})`).join(' & ') : (parts[0] ?? 'unknown')
  }

  return visit(root, [])
}

function shapeOf(type: Json, schema: JsonObject, inner: (schema: Json | undefined) => string): string {
  if (type === 'array') {
    const tuple = schema.prefixItems ?? schema.items
    return Array.isArray(tuple) ? `[${tuple.map(inner).join(', ')}]` : `Array<${inner(schema.items)}>`
  }
  if (type !== 'object') return SIMPLE_TYPES.get(type as string) ?? 'unknown'
  const required = listOf(schema.required)
  const fields = Object.entries(isObject(schema.properties) ? schema.properties : {}).map(
    ([name, field]) => `${noteOn(field)}${keyOf(name)}${required.includes(name) ? '' : '?'}: ${inner(field)}`,
  )
  const rest = schema.additionalProperties
  if (isObject(rest) || (!schema.properties && rest !== false)) fields.push(`[key: string]: ${inner(rest)}`)
  return fields.length > 0 ? `{ ${fields.join('; ')} }` : '{}'
}

function noteOn(field: Json | undefined): string {
  if (!isObject(field)) return ''
  const words = typeof field.description === 'string' ? field.description : ''
  const note = field.default === undefined ? words : `${words} @default ${JSON.stringify(field.default)}`
  return note && `${comment(note)} `
}

function resolve(root: JsonObject, reference: string): Json | undefined {
  if (!reference.startsWith('#/')) return undefined
  const keys = reference
    .slice(2)
    .split('/')
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))
  return keys.reduce<Json | undefined>((node, key) => (Object(node) as JsonObject)[key], root)
}

function union(types: string[]): string {
  return types.length === 0 || types.includes('unknown') ? 'unknown' : [...new Set(types)].join(' | ')
}

function comment(text: string): string {
  const line = text.replaceAll(/\s+/g, ' ').trim()
  // A glob would end a block comment, and the model has to see it unescaped.
  return line.includes('*/') ? `// ${line}\n` : `/** ${line} */`
}

function keyOf(name: string): string {
  return IDENTIFIER.test(name) && name !== 'new' ? name : JSON.stringify(name)
}

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : []
}
