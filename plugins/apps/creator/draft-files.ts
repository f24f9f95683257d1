// A draft's files, and what they may be. They are judged as a whole before any is written.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { messageOf, UsageError } from '#sdk'
import { join } from '#sdk/node/paths'

const MAX_FILES = 100
const MAX_BYTES = 1024 * 1024
const TOO_LARGE = `A draft may have ${MAX_FILES} files and ${MAX_BYTES / 2 ** 20} MiB.`
const NAME = /^[\p{L}\p{N}_]([\p{L}\p{M}\p{N}_. -]*[\p{L}\p{M}\p{N}_])?$/u

export const MANIFEST = 'package.json'

/** By path inside the plugin, with `/` between folders. */
export type Files = Map<string, Buffer>

export function checkedPath(given: string): string {
  const names = given.replace(/^\.[\\/]/, '').split(/[\\/]/)
  if (names.every((name) => NAME.test(name) && name.toLowerCase() !== 'node_modules')) return names.join('/')
  throw new UsageError(
    `"${given}" is not a path inside the plugin. Give one such as index.ts or lib/parse.ts, without "..", hidden files or node_modules.`,
  )
}

/** Without links, hidden files and dependencies. */
export function pathsIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const { name } = entry
    if (name.startsWith('.') || name === 'node_modules') return []
    if (entry.isDirectory()) return pathsIn(join(folder, name)).map((path) => `${name}/${path}`)
    return entry.isFile() ? [name] : []
  })
}

function checkSizes(sizes: number[]): void {
  if (sizes.length > MAX_FILES || sizes.reduce((sum, size) => sum + size, 0) > MAX_BYTES)
    throw new UsageError(TOO_LARGE)
}

export function readFiles(folder: string): Files {
  const paths = pathsIn(folder)
  checkSizes(paths.map((path) => statSync(join(folder, path)).size))
  return new Map(paths.map((path) => [path, readFileSync(join(folder, path))]))
}

function checkManifest(bytes: Buffer | undefined): void {
  let manifest: { dependencies?: unknown; bridle?: { replaces?: unknown } }
  try {
    manifest = Object(JSON.parse(new TextDecoder().decode(bytes))) as typeof manifest
  } catch (error) {
    throw new UsageError(`${MANIFEST} is not valid JSON: ${messageOf(error)}`)
  }
  // They are fetched before anyone is asked, from wherever the manifest says.
  if (Object.keys(manifest.dependencies ?? {}).length > 0)
    throw new UsageError(`A draft cannot have dependencies in its ${MANIFEST}. bridle and zod are there without any.`)
  if (Object.keys(manifest.bridle?.replaces ?? []).length > 0)
    throw new UsageError('A draft cannot have bridle.replaces: that takes trust, which a draft is never given.')
}

export function checkFiles(files: Files): void {
  checkSizes([...files.values()].map(({ length }) => length))
  const paths = [...files.keys()].map((path) => path.toLowerCase())
  const clash = paths.find(
    (path, index) => paths.indexOf(path) !== index || paths.some((other) => other.startsWith(`${path}/`)),
  )
  if (clash) throw new UsageError(`Two files or folders would be called ${clash}. Rename one.`)
  checkManifest(files.get(MANIFEST))
}

/** Into a new folder, so that a failure leaves the old files and no link among them is followed. */
export function writeFiles(folder: string, files: Files): void {
  checkFiles(files)
  const fresh = `${folder}.new`
  rmSync(fresh, { recursive: true, force: true })
  for (const [path, bytes] of files) {
    mkdirSync(dirname(join(fresh, path)), { recursive: true })
    writeFileSync(join(fresh, path), bytes)
  }
  rmSync(folder, { recursive: true, force: true })
  renameSync(fresh, folder)
}
