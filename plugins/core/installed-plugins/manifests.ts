// The JSON files of a Claude Code or Codex plugin, and the paths in them.
import { existsSync } from 'node:fs'
import { readFile, stat } from 'node:fs/promises'
import { isObject, type Json, type JsonObject, UsageError } from '#sdk'
import { isWithin } from '#sdk/node'
import { join, resolve } from '#sdk/node/paths'
import { orUndefined } from '#sdk/shared'

const MAX_MIB = 16

export const PLUGIN_MANIFESTS = ['.claude-plugin/plugin.json', '.codex-plugin/plugin.json']
export const MARKETPLACE_MANIFESTS = ['.claude-plugin/marketplace.json', '.agents/plugins/marketplace.json']

export function textIn(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value.trim() ? value : undefined
}

/** The absolute path of one that a manifest gives. */
export function pathIn(root: string, written: string): string {
  const path = resolve(root, written.replace(/^\$\{CLAUDE_PLUGIN_ROOT\}/, '.').replaceAll('\\', '/'))
  if (!isWithin(root, path)) throw new UsageError(`Its manifest names ${written}, which is outside its folder.`)
  return path
}

export async function readJson(root: string, file: string): Promise<JsonObject> {
  const path = pathIn(root, file)
  if ((await stat(path)).size > MAX_MIB * 2 ** 20) throw new UsageError(`${file} is larger than ${MAX_MIB} MiB.`)
  const text = new TextDecoder().decode(await readFile(path))
  const value = orUndefined(() => JSON.parse(text) as Json)
  if (!isObject(value)) throw new UsageError(`${file} is not a valid JSON object.`)
  return value as JsonObject
}

/** The first of these files that exists. */
export async function readManifest(
  root: string,
  files: string[],
): Promise<{ file: string; value: JsonObject } | undefined> {
  const file = files.find((each) => existsSync(join(root, each)))
  return file === undefined ? undefined : { file, value: await readJson(root, file) }
}
