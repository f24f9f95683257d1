// What a JSON Schema lets a value be. It reads structure alone, so a foreign schema's patterns never run here.
import { isObject, type Json, type JsonObject } from '#sdk'

/** The schemas of which a value must fit one. `{}` among them lets it be anything. */
export type Shapes = JsonObject[]

const ANYTHING: JsonObject = {}
const OPENING_KEYWORDS = ['patternProperties', 'allOf', 'anyOf', 'oneOf', '$ref', 'if', 'dependentSchemas']

function own(holder: Json | undefined, key: string): Json | undefined {
  return isObject(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined
}

function follow(reference: string, root: JsonObject): Json | undefined {
  const [start, ...steps] = reference.split('/')
  if (start !== '#') return undefined
  return steps.reduce<Json | undefined>((at, step) => own(at, step.replaceAll('~1', '/').replaceAll('~0', '~')), root)
}

/** Takes references and alternatives apart. */
export function shapesOf(schemas: (Json | undefined)[], root: JsonObject): Shapes {
  const shapes: Shapes = []
  const pending = new Set(schemas)
  for (const schema of pending) {
    if (!isObject(schema)) {
      if (schema !== false) shapes.push(ANYTHING)
      continue
    }
    const { type, properties, $ref, anyOf, oneOf, allOf } = schema
    const alternatives = anyOf ?? oneOf ?? (Array.isArray(allOf) && allOf.length === 1 ? allOf : undefined)
    if (type || properties) shapes.push(schema)
    else if (typeof $ref === 'string') pending.add(follow($ref, root))
    else if (Array.isArray(alternatives)) for (const each of alternatives) pending.add(each)
    else shapes.push(schema)
  }
  return shapes
}

function typeOf(value: Json | undefined): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value
}

/** The shapes that take a value of this one's type. */
export function fitting(shapes: Shapes, value: Json): Shapes {
  return shapes.filter((shape) => {
    if (value === null && shape.nullable === true) return true
    const choices = 'const' in shape ? [shape.const] : shape.enum
    const types = shape.type ? [shape.type].flat() : Array.isArray(choices) ? choices.map(typeOf) : undefined
    return !types || types.includes(typeOf(value)) || (types.includes('integer') && Number.isInteger(value))
  })
}

export function shapesOfItem(arrays: Shapes, index: number, root: JsonObject): Shapes {
  const schemas = arrays.map(({ prefixItems, items, additionalItems }) =>
    Array.isArray(items)
      ? (items[index] ?? additionalItems)
      : ((Array.isArray(prefixItems) ? prefixItems[index] : undefined) ?? items),
  )
  return shapesOf(schemas, root)
}

export function shapesOfProperty(objects: Shapes, key: string, root: JsonObject): Shapes {
  const schemas = objects.map(
    (shape) => own(shape.properties, key) ?? (shape.patternProperties ? undefined : shape.additionalProperties),
  )
  return shapesOf(schemas, root)
}

export function namesOf(objects: Shapes): string[] {
  return objects.flatMap(({ properties }) => (isObject(properties) ? Object.keys(properties) : []))
}

/** Whether names that the shapes do not list may still mean something. */
export function takeAnyName(objects: Shapes): boolean {
  return objects.some(
    (shape) => !shape.properties || shape.additionalProperties || OPENING_KEYWORDS.some((keyword) => keyword in shape),
  )
}
