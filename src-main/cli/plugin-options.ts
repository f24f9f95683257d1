import { isObject, type Json, type JsonObject, UsageError } from '#sdk'
import { orUndefined } from '#sdk/shared'

/** Of `KEY=VALUE`. A value is JSON where it can be, unless the plugin's schema wants text. */
export function parseOptions(pairs: string[], schema?: JsonObject): JsonObject {
  const properties = isObject(schema?.properties) ? schema.properties : {}
  return Object.fromEntries(
    pairs.map((pair): [string, Json] => {
      const [, key, text = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? []
      if (!key) throw new UsageError('Write an option as KEY=VALUE.')
      const value = orUndefined(() => JSON.parse(text) as Json)
      const node = properties[key]
      const wantsText = isObject(node) && node.type === 'string' && typeof value !== 'string'
      return [key, value === undefined || wantsText ? text : value]
    }),
  )
}

/** Those that a plugin with a schema does not declare. */
export function undeclared(options: JsonObject, schema?: JsonObject): string[] {
  const declared = Object.keys(isObject(schema?.properties) ? schema.properties : {})
  return declared.length > 0 ? Object.keys(options).filter((key) => !declared.includes(key)) : []
}
