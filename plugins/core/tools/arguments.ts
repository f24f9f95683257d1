import { type JsonObject, messageOf, type ToolDefinition } from '#sdk'
import { findFaults } from '#sdk/json-schema'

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

/** A checked copy that nothing can change any more. */
export async function finalArguments(
  { name, parameters, check = (args) => findFaults(parameters, args) }: ToolDefinition,
  given: JsonObject,
): Promise<JsonObject> {
  let args = JSON.parse(JSON.stringify(given)) as JsonObject
  if (!(await check(args))) return deepFreeze(args)
  // Models often send null for an argument that they mean to leave out.
  args = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null))
  const faults = await check(args)
  if (faults) throw new Error(`Invalid arguments for ${name}: ${faults}`)
  return deepFreeze(args)
}

export function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze)
  return value
}
