import { messageOf } from '../errors.ts'
import type { JsonObject } from '../messages.ts'
import type { FileSystem } from '../workspace.ts'

const MAX_BYTES = 32 * 2 ** 20

/** Of JSON with a `problem`, `value` has what could still be made out. */
export interface ConfigFile {
  path: string
  value: JsonObject
  problem?: string
}

async function parse(text: string, path: string): Promise<Omit<ConfigFile, 'path'>> {
  if (path.endsWith('.toml')) return { value: (await import('smol-toml')).parse(text) as JsonObject }
  const { parse: parseJsonc } = await import('jsonc-parser/lib/esm/main.js')
  const errors: Parameters<typeof parseJsonc>[1] = []
  const value = Object(parseJsonc(text, errors, { allowTrailingComma: true, allowEmptyContent: true })) as JsonObject
  const line = errors[0] && text.slice(0, errors[0].offset).split('\n').length
  return { value, problem: line ? `It is not valid JSON from line ${line} on.` : undefined }
}

/** Another tool's settings, as JSON with comments or as TOML. Nothing if there is no such file. */
export async function readConfigFile(fs: FileSystem, path: string): Promise<ConfigFile | undefined> {
  try {
    const target = await fs.resolve(path, { cwd: path })
    if ((await fs.stat(target))?.type !== 'file') return undefined
    return { path, ...(await parse(await fs.decodeText(await fs.readBytes(target, undefined, MAX_BYTES), path), path)) }
  } catch (error) {
    // A parser quotes the line, which may hold a key.
    return { path, value: {}, problem: `It cannot be read. ${messageOf(error).split('\n')[0]}` }
  }
}
