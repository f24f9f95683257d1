// pnpm, Bun, uv and conda install a package by hard links into the user's cache. Writing such a file would change the
// cache, and every other project that uses it, so each is first replaced by a copy.
import { execFile } from 'node:child_process'
import { constants, existsSync, type Stats } from 'node:fs'
import { copyFile, lstat, mkdir, rename, rm, utimes, writeFile } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import { promisify } from 'node:util'
import { BridleError, type Confinement, messageOf } from '#sdk'
import { ENVIRONMENT_MARKS } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { createQueue } from '#sdk/shared'
import { foldersNear, namesIn, statsOf, textOf } from './small-files.ts'

const COPIED_AT_ONCE = 16
const DEEP_SEARCH = { depth: '10', restMs: 30_000, shareOfTime: 0.01 }
/** An installer goes on linking files for a while after it has made the folders that are watched. */
const SETTLING_MS = 2000
/** Below it, these change when a package is added or replaced. */
const HOLDS_PACKAGES = /^(@|\.(pnpm|bun|store)$)/

export class SharedFiles {
  private readonly deepSearches = new Map<string, { until: number; found: string[] }>()
  private readonly inTurn = createQueue()

  /** With `settled`, an installation that may still be under way is left for a later call. */
  async separate({ level, writable, caches, onCopying }: Confinement, only?: 'settled'): Promise<void> {
    if (level !== 'strict' || !caches) return
    // It says which installations have been seen to, and in which state.
    const record = join(caches, 'separated')
    return this.inTurn(async () => {
      const folders = (await Promise.all(writable.map((root) => this.installationsIn(root)))).flat()
      const all = folders.map((folder) => ({ folder, changed: lastChangeOf(folder) }))
      const settled = all.filter(({ changed }) => Math.abs(Date.now() - changed) > SETTLING_MS)
      const done = new Set(textOf(record).split('\n'))
      const pending = (only ? settled : all).filter((each) => !done.has(JSON.stringify(each)))
      if (pending.length === 0) return
      const places = pending.map(({ folder }) => withItsEnvironment(folder))
      await separateIn(places, writable, only ? undefined : onCopying)
      await mkdir(caches, { recursive: true, mode: 0o700 })
      await writeFile(record, settled.map((each) => JSON.stringify(each)).join('\n'))
    })
  }

  /** Those near the root are looked for each time, and all of them now and then. */
  private async installationsIn(root: string): Promise<string[]> {
    const names = ['(', '-name', 'node_modules', '-o', '-name', 'site-packages', ')']
    const tests = ['-maxdepth', DEEP_SEARCH.depth, '-name', '.git', '-prune', '-o', '-type', 'd', ...names, '-prune']
    const began = Date.now()
    if ((this.deepSearches.get(root)?.until ?? 0) < began) {
      const found = await find(root, ...tests)
      const rest = Math.max(DEEP_SEARCH.restMs, (Date.now() - began) / DEEP_SEARCH.shareOfTime)
      this.deepSearches.set(root, { found, until: began + rest })
    }
    const near = foldersNear(root).flatMap((folder) => [
      join(folder, 'node_modules'),
      ...['.venv', 'venv'].flatMap((name) => {
        const lib = join(folder, name, 'lib')
        return existsSync(lib) ? namesIn(lib).map((python) => join(lib, python, 'site-packages')) : []
      }),
    ])
    const all = [...this.deepSearches.get(root)!.found, ...near].filter((folder) => statsOf(folder)?.isDirectory())
    return [...new Set(all)]
  }
}

/** uv and conda link an environment's programs and libraries too. */
function withItsEnvironment(folder: string): string {
  const environment = join(folder, '../../..')
  return basename(folder) === 'site-packages' && ENVIRONMENT_MARKS.some((name) => existsSync(join(environment, name)))
    ? environment
    : folder
}

/** By the times of change, which no program can set. */
function lastChangeOf(folder: string): number {
  const inner = [
    ...namesIn(folder).filter((name) => HOLDS_PACKAGES.test(name)),
    ...(basename(folder) === 'site-packages' ? ['../../../conda-meta'] : []),
  ]
  const times = ['.', ...inner].map((name) => statsOf(join(folder, name))?.ctimeMs ?? 0)
  return Math.max(...times)
}

interface LinkedFile {
  file: string
  stats: Stats
}

async function linkedFilesIn(folders: string[]): Promise<LinkedFile[]> {
  const found = await Promise.all(folders.map((folder) => find(folder, '-type', 'f', '-links', '+1')))
  const files = [...new Set(found.flat())].map(async (file) => ({
    file,
    stats: await lstat(file).catch(() => undefined),
  }))
  // A command could not write another user's file either.
  return (await Promise.all(files)).filter((each): each is LinkedFile => each.stats?.uid === process.getuid?.())
}

/** A file whose names are all in reach stays as it is: pnpm links a workspace's own packages in that way too. */
async function separateIn(folders: string[], roots: string[], onCopying: Confinement['onCopying']): Promise<void> {
  const linked = await linkedFilesIn(folders)
  if (linked.length === 0) return
  const inodeOf = ({ stats }: LinkedFile): string => `${stats.dev} ${stats.ino}`
  const names = new Map<string, number>()
  for (const inode of (await linkedFilesIn(roots)).map(inodeOf)) names.set(inode, (names.get(inode) ?? 0) + 1)
  const shared = linked.filter((each) => (names.get(inodeOf(each)) ?? 0) < each.stats.nlink)
  if (shared.length > 0) onCopying?.(shared.length)
  try {
    for (let start = 0; start < shared.length; start += COPIED_AT_ONCE)
      await Promise.all(shared.slice(start, start + COPIED_AT_ONCE).map(replaceByCopy))
  } catch (error) {
    throw new BridleError(
      'SANDBOX_LIMIT',
      `The installed packages share their files with the user's cache, so they need copies before a command may write there. That failed: ${messageOf(error)}`,
    )
  }
}

async function replaceByCopy({ file, stats }: LinkedFile): Promise<void> {
  const draft = join(dirname(file), `.${crypto.randomUUID()}`)
  try {
    await copyFile(file, draft, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL)
    await utimes(draft, stats.atime, stats.mtime)
    await rename(draft, file)
  } catch (error) {
    await rm(draft, { force: true })
    // An installer may have removed it meanwhile.
    if (existsSync(file)) throw error
  }
}

/** What it found counts, though it met a folder that it may not read. */
async function find(root: string, ...tests: string[]): Promise<string[]> {
  const running = promisify(execFile)('find', [root, ...tests, '-print0'], {
    env: { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' },
    maxBuffer: Infinity,
  })
  const { stdout } = await running.catch((error: { code?: unknown; stdout: string }) => {
    if (error.code === 1) return error
    throw error
  })
  return stdout.split('\0').slice(0, -1)
}
