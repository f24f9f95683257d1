import { SourceMap } from 'node:module'
import { messageOf, type PluginCode } from '#sdk'

/** The name of every plugin's script in a stack trace. */
export const SCRIPT_NAME = 'plugin.js'

/** Rewrites the places of the compiled script in a text as places in the author's files. */
export function createLocator({ sourceMap }: PluginCode): (text: string) => string {
  let map: SourceMap | undefined
  return (text) =>
    text.replaceAll(/\bplugin\.js:(\d+):(\d+)/g, (place, line: string, column: string) => {
      map ??= new SourceMap(JSON.parse(sourceMap))
      const entry = map.findEntry(Number(line) - 1, Number(column) - 1)
      return 'originalSource' in entry ? `${entry.originalSource}:${entry.originalLine + 1}` : place
    })
}

/** Its message, and the innermost place in the script. */
export function describeThrow(error: unknown): string {
  const [place] = /\bplugin\.js:\d+:\d+/.exec((error as Error | undefined)?.stack ?? '') ?? []
  return messageOf(error) + (place ? ` (${place})` : '')
}
