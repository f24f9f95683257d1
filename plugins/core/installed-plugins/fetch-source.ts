// Loaded on the first install, with the libraries that it needs.
import { existsSync } from 'node:fs'
import { copyFile, cp, mkdir, realpath, stat, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { isDeepStrictEqual } from 'node:util'
import { type Host, UsageError } from '#sdk'
import { isWithin } from '#sdk/node'
import { Budget } from './budget.ts'
import { dependenciesOf, installDependencies } from './dependencies.ts'
import { type EntryRequest, fetchEntry } from './fetch-entry.ts'
import { MARKETPLACE_MANIFESTS } from './manifests.ts'
import { NpmRegistry, withoutSecrets } from './npm-registry.ts'
import { parseSource } from './package-spec.ts'
import { recognise, type Recognised } from './recognise.ts'
import { type Fetching, fetchRemote, readArchive } from './remote.ts'
import type { Origin } from './plugin-store.ts'
import { copyFolder, unpackAny } from './unpack.ts'

const TARBALL = /\.(tgz|tar\.gz|tar|zip)$/i
const SCRIPT = /\.[cm]?[jt]s$/i
const FILE_NAME = /^[^:@]*\.([cm]?ts|tgz|tar\.gz|tar)$/i

export interface FetchRequest extends Pick<Fetching, 'subprocess' | 'scratch' | 'signal'> {
  source: string
  cwd: string
  env: Host['env']
  /** The agent's drafts, which are always code. */
  drafts: string
  /** What `NAME@MARKETPLACE` means, if the source is that. */
  listed(source: string): EntryRequest | undefined
  /** The copy of a version from this origin, whose dependencies are used again if the same ones are wanted. */
  earlier(origin: Origin): string | undefined
}

interface Fetched {
  origin: Origin
  folder: string
  /** What to compile: the one file in `folder`, if not all of it. */
  entry?: string
  /** It has nothing to compile. */
  recognised?: Recognised
}

/** Copies a plugin and its dependencies into `scratch`. */
export async function fetchSource(request: FetchRequest): Promise<Fetched> {
  const { env, scratch, signal } = request
  const fetching = { ...request, budget: new Budget(), registry: await NpmRegistry.of(env, signal) }
  // A path pasted from a file manager comes in quotes.
  const source = request.source.trim().replace(/^(["'])(.*)\1$/, '$2')
  if (!source) throw new UsageError('Name a folder, a file, a tarball, a git URL or an npm package.')
  const listed = request.listed(source)
  if (listed) return fetchEntry(listed, fetching)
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
    if (['HEAD', 'objects', 'refs'].every((name) => existsSync(join(path, name)))) {
      // A bare repository has no files to copy.
      origin.local = false
      await fetchRemote({ kind: 'git', url: pathToFileURL(path).href, ref: 'HEAD' }, folder, fetching)
    } else if (found.isDirectory()) {
      if (isWithin(path, scratch))
        throw new UsageError("That folder holds Bridle's home. Name the plugin's own folder.")
      // A package without a name is called after its folder.
      folder = join(folder, basename(path))
      await copyFolder(path, folder, fetching.budget, signal)
    } else if (!origin.local) {
      folder = await unpackAny(await readArchive(path), folder, fetching.budget)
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
    if (spec.kind === 'tarball' && /\.json(\?|$)/.test(spec.url)) {
      const list = join(folder, MARKETPLACE_MANIFESTS[0]!)
      await mkdir(dirname(list), { recursive: true })
      await writeFile(list, await fetching.registry.download(spec.url))
    } else await fetchRemote(spec, folder, fetching)
  }

  const isDraft = isWithin(request.drafts, origin.source)
  const recognised = isDraft ? undefined : await recognise(folder, origin, fetching.budget.links)
  // A hook's script can change while its command line does not, so a save must not reach it unasked.
  if (recognised) return { origin: { ...origin, local: false }, folder, recognised }

  const earlier = origin.local ? request.earlier(origin) : undefined
  const same = earlier && isDeepStrictEqual(await dependenciesOf(earlier), await dependenciesOf(folder))
  if (same && existsSync(join(earlier, 'node_modules')))
    await cp(join(earlier, 'node_modules'), join(folder, 'node_modules'), { recursive: true })
  else await installDependencies(folder, fetching)
  return { origin, folder }
}
