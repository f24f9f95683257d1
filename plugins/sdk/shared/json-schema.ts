import { type Schema, Validator } from '@cfworker/json-schema'
import type { JsonObject } from '../messages.ts'

const validators = new WeakMap<JsonObject, Validator>()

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
