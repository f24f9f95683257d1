import { isObject, type JsonObject, UsageError } from '#sdk'
import { findFaults } from '#sdk/shared/json-schema'

/** Of a foreign schema, only these are checked in the kernel: a pattern or a reference could take for ever. */
const BOUNDS = /^(enum|(exclusiveM|m)(in|ax)imum|(min|max)(Length|Items))$/

/** Throws for a changed option that is plainly out of range. */
export function checkBounds(schema: JsonObject | undefined, config: JsonObject, before: JsonObject): void {
  const properties = isObject(schema?.properties) ? schema.properties : {}
  for (const [field, value] of Object.entries(config)) {
    const node = properties[field]
    if (!isObject(node) || JSON.stringify(value) === JSON.stringify(before[field])) continue
    const bounds = Object.fromEntries(Object.entries(node).filter(([keyword]) => BOUNDS.test(keyword)))
    const fault = findFaults(bounds as JsonObject, value)
    if (fault) throw new UsageError(`${field} was not saved. ${fault}`)
  }
}
