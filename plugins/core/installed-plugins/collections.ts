// An installed collection, as the plugins that use its parts get it.
import { type Collection, isObject, type Json, type JsonObject, UsageError } from '#sdk'
import { join } from '#sdk/node/paths'
import type { CollectionLayout } from './collection-layout.ts'

const OPTION = /\$\{user_config\.([\w-]+)\}/g
const VARIABLE = /^\$\{(\w+)\}$/

function optionsOf({ options }: CollectionLayout): [string, JsonObject][] {
  return Object.entries(options).map(([key, option]) => [key, Object(option) as JsonObject])
}

export function optionSchemaOf(layout: CollectionLayout): JsonObject {
  const properties = optionsOf(layout).map(([key, { type, title, description, default: usual }]) => {
    const words = Object.entries({ title, description }).filter(([, text]) => typeof text === 'string')
    const kind = type === 'number' || type === 'boolean' ? type : 'string'
    return [key, { type: kind, ...Object.fromEntries(words), ...(usual !== undefined && { default: usual }) }]
  })
  return { properties: Object.fromEntries(properties) }
}

/** Options are stored in the clear, and go into backups. */
export function refuseSecrets(layout: CollectionLayout, config: JsonObject): void {
  for (const [key, { sensitive }] of optionsOf(layout)) {
    const value = config[key]
    if (sensitive === true && value !== undefined && !(typeof value === 'string' && VARIABLE.test(value)))
      throw new UsageError(`${key} is a secret. Give the name of a variable that holds it, as \${NAME}.`)
  }
}

/** The required options that have no value. */
export function missingOptions(layout: CollectionLayout, config: JsonObject): string[] {
  return optionsOf(layout).flatMap(([key, option]) =>
    option.required === true && (config[key] ?? option.default) === undefined ? key : [],
  )
}

export function collectionOf(
  layout: CollectionLayout,
  config: JsonObject,
  place: Pick<Collection, 'id' | 'root' | 'data'>,
): Collection {
  const at = (path: string): string => join(place.root, path)
  const defaults = new Map(optionsOf(layout).map(([key, option]) => [key, option.default]))
  function filled(value: Json): Json {
    if (Array.isArray(value)) return value.map(filled)
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, filled(each as Json)]))
    if (typeof value !== 'string') return value
    return value.replaceAll(OPTION, (_, key: string) => {
      const given = config[key] ?? defaults.get(key) ?? ''
      return typeof given === 'string' ? given : JSON.stringify(given)
    })
  }
  const isReady = missingOptions(layout, config).length === 0
  return {
    ...place,
    variables: Object.values(config).flatMap((value) => (typeof value === 'string' && VARIABLE.exec(value)?.[1]) || []),
    skills: layout.skills.map(at),
    commands: layout.commands.map(at),
    agents: layout.agents.map(at),
    hooks: isReady
      ? layout.hooks.map(({ file, hooks }) => ({ file: at(file), hooks: filled(hooks) as JsonObject }))
      : [],
    mcpServers: isReady
      ? layout.mcpServers.map(({ file, servers }) => ({ file: at(file), servers: filled(servers) as JsonObject }))
      : [],
  }
}
