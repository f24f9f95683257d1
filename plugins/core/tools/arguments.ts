import { type Effect, isObject, type JsonObject, messageOf, type ToolDefinition } from '#sdk'
import { clip } from '#sdk/shared'
import { findFaults } from '#sdk/shared/json-schema'
import { fullSchema } from './repair.ts'
import { namesOf } from './shapes.ts'

const MAX_NAMES_CHARS = 400
/** Arguments in which a model says why it makes a call, and not how. */
const REMARKS = ['description', 'explanation', 'instruction', 'justification', 'reason']

export function parseArguments(text: string): JsonObject {
  let value: unknown
  try {
    value = JSON.parse(text.trim() || '{}')
    // Some models and gateways encode the object twice.
    if (typeof value === 'string' && value.trimStart().startsWith('{')) value = JSON.parse(value)
  } catch (error) {
    throw new Error(`The arguments are not valid JSON (${messageOf(error)}). Send the call again with one JSON object.`)
  }
  if (!isObject(value)) throw new Error('The arguments must be one JSON object. Send the call again.')
  return value
}

/** A checked copy that nothing can change any more. */
export async function finalArguments(definition: ToolDefinition, given: JsonObject): Promise<JsonObject> {
  const { name, check = (args) => findFaults(fullSchema(definition), args) } = definition
  const args = JSON.parse(JSON.stringify(given)) as JsonObject
  const faults = await check(args)
  if (faults) throw new Error(`Invalid arguments for ${name}: ${faults}${schemaIfUnseen(definition)}`)
  return deepFreeze(args)
}

function schemaIfUnseen({ onDemand, searchOnly, description, parameters }: ToolDefinition): string {
  return onDemand || searchOnly ? `\n${description}\nIts schema: ${JSON.stringify(parameters)}` : ''
}

/** To write a file and pass over something like `append` would lose data. */
export function refuseUnknownInWrite(unknown: string[], effects: readonly Effect[]): void {
  if (effects.some(({ kind }) => kind === 'write') && unknown.some((name) => !REMARKS.includes(name)))
    throw new Error('Nothing was changed, because an unknown argument might have asked for a different change.')
}

export function describeUnknown({ name, parameters }: ToolDefinition, unknown: string[]): string {
  const names = clip(unknown.map((each) => JSON.stringify(each)).join(', '), MAX_NAMES_CHARS)
  const known = clip(namesOf([parameters]).join(', '), MAX_NAMES_CHARS) || 'none'
  return `Unknown to ${name}, so expect no effect from: ${names}. Its arguments: ${known}.`
}

export function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze)
  return value
}
