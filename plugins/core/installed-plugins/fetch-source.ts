// Loaded on the first install, with the libraries that it needs.
import { existsSync } from 'node:fs'
import { copyFile, cp, mkdir, readdir, realpath, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { type Host, UsageError } from '#sdk'
import { isWithin } from '#sdk/node'
import { Budget } from './budget.ts'
import { dependenciesOf, installDependencies } from './dependencies.ts'
import { NpmRegistry, withoutSecrets } from './npm-registry.ts'
import { parseSource } from './package-spec.ts'
import { type Fetching, fetchRemote, readArchive } from './remote.ts'
import type { Origin } from './plugin-store.ts'
import { copyFolder, unpack } from './unpack.ts'

const TARBALL = /\.(tgz|tar\.gz|tar)$/i
const SCRIPT = /\.[cm]?[jt]s$/i
const FILE_NAME = /^[^:@]*\.([cm]?ts|tgz|tar\.gz|tar)$/i

export interface FetchRequest extends Pick<Fetching, 'subprocess' | 'scratch' | 'signal'> {
  source: string
  cwd: string
  env: Host['env']
  /** The copy of a version from this origin, whose dependencies are used again if the same ones are wanted. */
  earlier(origin: Origin): string | undefined
}

/** Copies a plugin and its dependencies into `scratch`. `entry` is what to compile: `folder`, or the one file in it. */
export async function fetchSource(request: FetchRequest): Promise<{ origin: Origin; folder: string; entry: string }> {
  const { env, scratch, signal } = request
  const fetching = { ...request, budget: new Budget(), registry: await NpmRegistry.of(env, signal) }
  // A path pasted from a file manager comes in quotes.
  const source = request.source.trim().replace(/^(["'])(.*)\1$/, '$2')
  if (!source) throw new UsageError('Name a folder, a file, a tarball, a git URL or an npm package.')
  const typed = resolve(
    request.cwd,
    source.replace(/^~(?=$|[/\\])/, () => env.HOME ?? homedir()),
  )
  let folder = join(scratch, 'source')
  let origin: Origin

  if (existsSync(typed)) {
    const path = await realpath(typed)
    const found = await stat(path)
    origin = { source: path, key: path, local: !(found.isFile() && TARBALL.test(path)) }
    if (found.isDirectory()) {
      if (isWithin(path, scratch))
        throw new UsageError("That folder holds Bridle's home. Name the plugin's own folder.")
      // A package without a name is called after its folder.
      folder = join(folder, basename(path))
      await copyFolder(path, folder, fetching.budget, signal)
    } else if (!origin.local) {
      await unpack(await readArchive(path), folder, fetching.budget, 0)
      folder = await packageIn(folder)
    } else if (found.isFile() && SCRIPT.test(path)) {
      fetching.budget.addFile(found.size)
      await mkdir(folder)
      await copyFile(path, join(folder, basename(path)))
      return { origin, folder, entry: join(folder, basename(path)) }
    } else throw new UsageError('It is not a TypeScript or JavaScript file, a folder or a tarball.')
  } else {
    // A mistyped `mine.ts` must not fetch a stranger's npm package.
    const spec = FILE_NAME.test(source) ? undefined : parseSource(source)
    if (!spec) throw new UsageError(`There is no file or folder ${typed}, and it is not a URL or an npm name.`)
    const shown = withoutSecrets(source)
    const key = spec.kind === 'npm' ? `npm:${spec.name}` : shown.replace(/#.*/, '')
    origin = { source: shown, key, local: false }
    await fetchRemote(spec, folder, fetching)
  }

  const earlier = origin.local ? request.earlier(origin) : undefined
  const same = earlier && isDeepStrictEqual(await dependenciesOf(earlier), await dependenciesOf(folder))
  if (same && existsSync(join(earlier, 'node_modules')))
    await cp(join(earlier, 'node_modules'), join(folder, 'node_modules'), { recursive: true })
  else await installDependencies(folder, fetching)
  return { origin, folder, entry: folder }
}

/** npm's tarballs wrap the package in one folder. One made by hand may not. */
async function packageIn(folder: string): Promise<string> {
  const entries = (await readdir(folder, { withFileTypes: true })).filter(({ name }) => !name.startsWith('._'))
  return entries.length === 1 && entries[0]!.isDirectory() ? join(folder, entries[0]!.name) : folder
}
