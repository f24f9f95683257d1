import { setImmediate as breathe } from 'node:timers/promises'
import fuzzysort from 'fuzzysort'
import type { Workspace } from '#sdk'
import { FILE_NAME, ripgrep } from '#sdk/node'
import { relative } from '#sdk/node/paths'

const MAX_FILES = 500_000
const MAX_RESULTS = 50
/** Only the shortest of the paths that hold the query's letters are ranked. */
const MAX_RANKED = 300
const FRESH_MS = 3000

/** The names of a workspace's files, as git's ignore rules leave them. */
export class FileIndex {
  /** Shortest first. */
  private paths?: string[]
  private loading?: Promise<string[]>
  private loadedAt = 0

  constructor(private readonly workspace: Workspace) {}

  markStale(): void {
    this.loadedAt = 0
  }

  /** A path that names a file comes first, even if that is ignored or lies outside the workspace. */
  async find(typed: string): Promise<string[]> {
    const query = typed.replaceAll('\\', '/').replace(/^(\.\/)+/, '')
    const [exact, loose] = await Promise.all([this.fileAt(typed), this.search(query)])
    return exact ? [exact, ...loose.filter((path) => path !== exact)].slice(0, MAX_RESULTS) : loose
  }

  private async fileAt(path: string): Promise<string | undefined> {
    // Looking at a network path makes Windows connect to the host that it names.
    if (!/[/\\]/.test(path) || /^[/\\]([/\\]|\?\?)/.test(path)) return undefined
    const { fs, root } = this.workspace
    const target = await fs.resolve(path, { cwd: root }).catch(() => undefined)
    if (!target || (await fs.stat(target).catch(() => undefined))?.type !== 'file') return undefined
    return target.inside ? relative(root, target.targetKey).replaceAll('\\', '/') : target.targetKey
  }

  /** An old list answers at once while a new one is made, unless it is known to be out of date. */
  private async search(query: string): Promise<string[]> {
    const current = this.loadedAt > 0 ? this.paths : undefined
    if (Date.now() - this.loadedAt > FRESH_MS && (query === '' || !current)) this.loading ??= this.load()
    this.loading?.catch(() => {})
    const paths = current ?? (await this.loading!)
    return query ? rank(query, paths) : paths.slice(0, MAX_RESULTS)
  }

  private async load(): Promise<string[]> {
    try {
      const paths: string[] = []
      for await (const [path = ''] of ripgrep(
        ['--files', '--follow', '--path-separator=/'],
        FILE_NAME,
        this.workspace,
      )) {
        if (paths.push(path) >= MAX_FILES) break
        if (paths.length % 5000 === 0) await breathe()
      }
      paths.sort((a, b) => a.length - b.length)
      this.loadedAt = Date.now()
      return (this.paths = paths)
    } finally {
      this.loading = undefined
    }
  }
}

function rank(query: string, paths: string[]): string[] {
  const escaped = Array.from(query.replaceAll(/\s/g, ''), (letter) => letter.replace(/[\\^$.*+?()[\]{}|/-]/, '\\$&'))
  const whole = new RegExp(escaped.join(''), 'i')
  const loose = new RegExp(`^${escaped.map((letter) => `[^${letter}]*${letter}`).join('')}`, 'i')
  const exact = firstMatches(paths, whole)
  const scattered = exact.length < MAX_RESULTS ? firstMatches(paths, loose) : []
  // The files in a folder of that name must not crowd out a file of that name.
  const named = exact.length === MAX_RANKED ? firstMatches(paths, new RegExp(`${whole.source}[^/]*$`, 'i')) : []
  const ranked = [...new Set([...named, ...exact, ...scattered])]
  return fuzzysort.go(query, ranked, { limit: MAX_RESULTS, threshold: 0 }).map(({ target }) => target)
}

function firstMatches(paths: string[], pattern: RegExp): string[] {
  const found: string[] = []
  for (const path of paths) if (pattern.test(path) && found.push(path) === MAX_RANKED) break
  return found
}
