// What a collection would run, a line for each, leaving out nothing that decides it.
import { isObject, type Json, type JsonObject } from '#sdk'

const listed = (value: Json | undefined): JsonObject[] =>
  [value ?? []].flat().filter((each): each is JsonObject => isObject(each))

const written = (value: Json | undefined): string => (typeof value === 'string' ? value : JSON.stringify(value))

function lineOf({ command, url, args, ...rest }: JsonObject, trivial: string[]): string {
  const words = [args ?? []]
    .flat()
    .map((word) => (/^[^\s"']+$/.test(written(word)) ? written(word) : JSON.stringify(word)))
  const more = Object.entries(rest).filter(([key]) => !trivial.includes(key))
  const line = [command, ...words, url].flatMap((part) => (part === undefined ? [] : written(part))).join(' ')
  return [line, ...more.map(([key, value]) => `[${key}: ${written(value)}]`)].join(' ').trim()
}

export function describeHooks(hooks: JsonObject): string[] {
  return Object.entries(hooks).flatMap(([event, groups]) =>
    listed(groups).flatMap(({ matcher, ...group }) =>
      listed(group.hooks ?? group).map(
        (hook) =>
          `${event}${matcher ? ` (${written(matcher)})` : ''}: ${lineOf(hook, ['type', 'timeout', 'async', 'statusMessage'])}`,
      ),
    ),
  )
}

export function describeServers(servers: JsonObject): string[] {
  return Object.entries(servers).flatMap(([name, server]) =>
    listed(server).map((each) => `${name}: ${lineOf(each, ['type', 'description'])}`),
  )
}

/** An option's default goes into the lines that name it, so it is shown with them. */
export function withDefaults(lines: string[], options: JsonObject): string[] {
  const defaults = Object.entries(options).flatMap(([key, option]) =>
    isObject(option) && option.default !== undefined ? { name: `user_config.${key}`, value: option.default } : [],
  )
  return lines.map((line) =>
    [
      line,
      ...defaults.flatMap(({ name, value }) => (line.includes(`{${name}}`) ? `[${name}: ${written(value)}]` : [])),
    ].join(' '),
  )
}
