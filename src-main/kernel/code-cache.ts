// V8 compiles a function when it is first called, which is a third of a start. Node's compile cache is made before any
// has been called. This one is made after the code has run, so it holds them all.
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { cachedDataVersionTag } from 'node:v8'
import { Script } from 'node:vm'
import { orUndefined } from '#sdk/shared/or-undefined'

/** A built file. Its name has a hash of its content, which V8 does not check. */
const CHUNK = /-[\w-]{8}\.cjs$/
const OPENING = Buffer.from('(function (exports, require, module, __filename, __dirname) {')
const ENDING = Buffer.from('\n})')
const DIGEST_BYTES = 32
/** Long enough for a start, and too short for V8 to have dropped the code that only a start runs. */
const SAVE_AFTER_MS = 2000
/** A file is written again when a run has compiled this much more of its chunk. */
const GROWTH = 1.05
const UNUSED_MS = 24 * 60 * 60_000

interface Loaded {
  script: Script
  /** Where its compiled code is kept. */
  file: string
  cachedBytes: number
}

/**
 * Loads the chunks in `chunks` through a cache in the home. What is kept there is run, so it must not lie where an
 * agent can write. The cache only saves time: whatever goes wrong with it, the source is compiled as usual.
 */
export function cacheCompiledCode(chunks: string, home: string): void {
  const folder = join(home, 'compiled')
  const unsaved: Loaded[] = []

  function load(module: NodeJS.Module, path: string): void {
    if (dirname(path) !== chunks || !CHUNK.test(path)) return require.extensions['.js'](module, path)
    const file = join(folder, cacheNameOf(basename(path)))
    const cachedData = orUndefined(() => readIntact(file))
    // Joined as bytes, because V8 would copy a joined string once more.
    const source = Buffer.concat([OPENING, readFileSync(path), ENDING]).toString()
    const script = new Script(source, { filename: path, cachedData })
    if (unsaved.length === 0) setTimeout(save, SAVE_AFTER_MS).unref()
    unsaved.push({ script, file, cachedBytes: cachedData && !script.cachedDataRejected ? cachedData.length : 0 })
    script.runInThisContext().call(module.exports, module.exports, require, module, path, chunks)
  }

  function save(): void {
    const written = unsaved.splice(0).filter((loaded) => orUndefined(() => saveIfGrown(loaded)))
    if (written.length > 0) orUndefined(() => removeUnused(folder, chunks))
  }

  // Not enumerable, or Node would try it as an ending for every name that has none.
  Object.defineProperty(require.extensions, '.cjs', { value: load })
  process.on('exit', save)
}

/** Compiled code fits only one version of V8 with one set of flags. */
function cacheNameOf(chunk: string): string {
  return `${chunk}.${cachedDataVersionTag()}`
}

function digestOf(code: Buffer): Buffer {
  return createHash('sha256').update(code).digest()
}

/** V8 would crash on damaged code. */
function readIntact(file: string): Buffer | undefined {
  const bytes = readFileSync(file)
  const code = bytes.subarray(DIGEST_BYTES)
  return digestOf(code).equals(bytes.subarray(0, DIGEST_BYTES)) ? code : undefined
}

function saveIfGrown({ script, file, cachedBytes }: Loaded): boolean {
  // A flag was changed after the chunk was loaded.
  if (!file.endsWith(cacheNameOf(''))) return false
  const code = script.createCachedData()
  if (code.length <= cachedBytes * GROWTH) return false
  // Not recursive: a command that needs no home makes none.
  if (!existsSync(dirname(file))) mkdirSync(dirname(file), { mode: 0o700 })
  const draft = `${file}.${process.pid}.tmp`
  try {
    writeFileSync(draft, Buffer.concat([digestOf(code), code]), { mode: 0o600 })
    renameSync(draft, file)
  } finally {
    rmSync(draft, { force: true })
  }
  return true
}

/** Another installation may share the home, so what it wrote lately stays. */
function removeUnused(folder: string, chunks: string): void {
  const own = new Set(readdirSync(chunks))
  for (const name of readdirSync(folder)) {
    const file = join(folder, name)
    const chunk = name.slice(0, name.lastIndexOf('.'))
    if (!own.has(chunk) && statSync(file).mtimeMs < Date.now() - UNUSED_MS) rmSync(file)
  }
}
