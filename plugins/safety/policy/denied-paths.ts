import { readdirSync, statSync } from 'node:fs'
import { setImmediate as breathe } from 'node:timers/promises'
import { BridleError, type Workspace } from '#sdk'
import { followLinks, isWithin } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { pathPattern, type PathTest, scopeOf } from './path-patterns.ts'

const MAX_FOLDERS = 100_000
const FOLDERS_PER_BREATH = 200
const MAX_REMEMBERED_SEARCHES = 8
/** A folder that changed this recently may change again within the same timestamp. */
const SETTLING_MS = 2000

interface Listing {
  changed: number
  matches: string[]
  folders: string[]
}

/** Turns patterns into the paths that match now. A folder is listed again only once it has changed. */
export class DeniedPaths {
  private readonly searches = new Map<string, Map<string, Listing>>()

  async matching(patterns: string[], site: Workspace): Promise<string[]> {
    const { root } = site
    const scoped = patterns.map((pattern) => ({
      ...scopeOf(pattern, site),
      covers: pathPattern(pattern, site),
    }))
    const found = scoped.flatMap(({ fixed, covers }) => [...(fixed ? [fixed] : []), ...(covers(root) ? [root] : [])])
    const searches = scoped.flatMap(({ search, covers }) => (search ? [{ ...search, covers }] : []))
    for (const base of new Set(searches.map((search) => search.base))) {
      const here = searches.filter((search) => search.base === base)
      const matches: PathTest = (path) => here.some(({ mayEnd, covers }) => mayEnd(path) && covers(path))
      const depth = Math.max(...here.map((search) => search.depth))
      const key = JSON.stringify([patterns, root, base])
      found.push(
        ...(await (site.origin ? searchRemotely(site, base, depth, matches) : this.search(key, base, depth, matches))),
      )
    }
    if (site.origin) await followLinks(site, found)
    // A link is named too, so that it cannot be swapped for a file.
    const paths = found.flatMap((path) => [site.realPathOf(path), ...(isWithin(root, path) ? [path] : [])])
    return [...new Set(paths)]
  }

  private async search(key: string, base: string, depth: number, matches: PathTest): Promise<string[]> {
    const known = this.searches.get(key)
    const listings = new Map<string, Listing>()
    for (let level = [base], left = depth; level.length > 0 && left > 0; left--) {
      for (const folder of level) {
        listings.set(folder, list(folder, matches, known?.get(folder)))
        if (listings.size % FOLDERS_PER_BREATH === 0) await breathe()
        if (listings.size > MAX_FOLDERS) throw tooLarge(base)
      }
      level = level.flatMap((folder) => listings.get(folder)?.folders ?? [])
    }
    this.searches.delete(key)
    this.searches.set(key, listings)
    for (const old of [...this.searches.keys()].slice(0, -MAX_REMEMBERED_SEARCHES)) this.searches.delete(old)
    return [...listings.values()].flatMap((listing) => listing.matches)
  }
}

function list(folder: string, matches: PathTest, known?: Listing): Listing {
  try {
    const { ctimeMs } = statSync(folder)
    if (known?.changed === ctimeMs) return known
    const listing: Listing = { changed: Date.now() - ctimeMs > SETTLING_MS ? ctimeMs : -1, matches: [], folders: [] }
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name)
      if (matches(path)) listing.matches.push(path)
      else if (entry.isDirectory() && entry.name !== '.git') listing.folders.push(path)
    }
    return listing
  } catch (error) {
    // What cannot be listed may hold a match, so all of it is denied.
    return { changed: -1, matches: (error as NodeJS.ErrnoException).code === 'EACCES' ? [folder] : [], folders: [] }
  }
}

/** One `find` lists it all, each entry behind a letter: `u` for a folder that cannot be listed, `d` for any other. */
async function searchRemotely(
  { subprocess }: Workspace,
  base: string,
  depth: number,
  matches: PathTest,
): Promise<string[]> {
  const tests = String.raw`-type d ! -readable -printf u%p\0 -prune -o -printf %y%p\0 -name .git -prune`.split(' ')
  const limit = Number.isFinite(depth) ? ['-maxdepth', String(depth)] : []
  const script = '[ ! -d "$1" ] || exec find -H "$@" 2>/dev/null'
  const find = await subprocess.spawn(['sh', '-c', script, 'sh', base, '-mindepth', '1', ...limit, ...tests], {
    cwd: '/',
  })
  const found: string[] = []
  let [rest, folders] = ['', 0]
  for await (const piece of find.stdout) {
    const entries = (rest + piece).split('\0')
    rest = entries.pop()!
    for (const entry of entries) {
      const path = entry.slice(1)
      if (entry.startsWith('d') && ++folders > MAX_FOLDERS) throw (find.kill(), tooLarge(base))
      const isCovered = found.length > 0 && isWithin(found.at(-1)!, path)
      if (!isCovered && (entry.startsWith('u') || matches(path))) found.push(path)
    }
  }
  if ((await find.exited).code === 0) return found
  throw new BridleError(
    'SANDBOX_LIMIT',
    `The command did not run: ${base} could not be searched for what policy.yaml denies.`,
  )
}

function tooLarge(base: string): BridleError {
  return new BridleError(
    'SANDBOX_LIMIT',
    `The command did not run: ${base} has over ${MAX_FOLDERS} folders, too many to search for what policy.yaml denies. ` +
      'Open a smaller folder, or start the patterns at a fixed path such as ./config.',
  )
}
