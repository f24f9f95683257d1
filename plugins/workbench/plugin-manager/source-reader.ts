import { isUtf8 } from 'node:buffer'
import { readdir, readFile } from 'node:fs/promises'
import { UsageError } from '#sdk'
import { isWithin } from '#sdk/node'
import { join, relative, resolve } from '#sdk/node/paths'

const MAX_CHARS = 200_000

/** The plugin's own files, nearest first, without its dependencies. */
export async function listFiles(root: string, folder: string = root): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true })
  const files = entries.filter((entry) => entry.isFile()).map(({ name }) => relative(root, join(folder, name)))
  const inner = entries.filter((entry) => entry.isDirectory() && entry.name !== 'node_modules')
  return [...files.sort(), ...(await Promise.all(inner.map(({ name }) => listFiles(root, join(folder, name))))).flat()]
}

/** A binary file has no text. */
export async function readSourceFile(root: string, path: string): Promise<{ text: string | null; cut: boolean }> {
  const file = resolve(root, path)
  if (!isWithin(root, file)) throw new UsageError(`${path} is not a file of this plugin.`)
  const bytes = await readFile(file)
  if (bytes.includes(0) && !isUtf8(bytes)) return { text: null, cut: false }
  const text = bytes.toString('utf8', 0, MAX_CHARS * 4)
  return { text: text.slice(0, MAX_CHARS), cut: text.length > MAX_CHARS }
}
