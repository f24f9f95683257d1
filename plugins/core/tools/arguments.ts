import { type Schema, Validator } from '@cfworker/json-schema'
import { type JsonObject, messageOf, type ToolDefinition } from '#sdk'

const validators = new WeakMap<JsonObject, Validator>()

export function parseArguments(text: string): JsonObject {
  let value: unknown
  try {
    value = JSON.parse(text.trim() || '{}')
  } catch (error) {
    throw new Error(`The arguments are not valid JSON (${messageOf(error)}). Send the call again with one JSON object.`)
  }
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw new Error('The arguments must be one JSON object. Send the call again.')
  }
  return value as JsonObject
}

/** What is wrong with a value, in words for the model, or nothing. */
export function findFaults(schema: JsonObject, value: unknown): string | undefined {
  const validator = validators.get(schema) ?? new Validator(JSON.parse(JSON.stringify(schema)) as Schema, '2019-09')
  validators.set(schema, validator)
  const { valid, errors } = validator.validate(value)
  if (valid) return undefined
  // Errors come from the outside in: the first names the property, the last says what is wrong with it.
  const ends = new Set([errors[0]!.error, errors.at(-1)!.error])
  return [...ends].join(' ')
}

/** A checked copy that nothing can change any more. */
export function finalArguments({ name, parameters }: ToolDefinition, given: JsonObject): JsonObject {
  let args = JSON.parse(JSON.stringify(given)) as JsonObject
  // Models often send null for an argument that they mean to leave out.
  if (findFaults(parameters, args))
    args = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null))
  const faults = findFaults(parameters, args)
  if (faults) throw new Error(`Invalid arguments for ${name}: ${faults}`)
  return deepFreeze(args)
}

export function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze)
  return value
}
