import { createHash } from 'node:crypto'
import { mkdir, mkdtemp, readFile, rename, rm, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { type Subprocess, UsageError } from '#sdk'
import { runGitForUser } from '#sdk/node'
import { join } from '#sdk/node/paths'
import { Budget } from './budget.ts'
import type { NpmRegistry } from './npm-registry.ts'
import type { PackageSpec } from './package-spec.ts'
import { unpack, unpackAny } from './unpack.ts'

/** What one install works with. */
export interface Fetching {
  registry: NpmRegistry
  budget: Budget
  subprocess: Subprocess | undefined
  /** A folder that is removed afterwards. */
  scratch: string
  signal: AbortSignal
}

/** Every kind of package arrives as an archive of plain files, so nothing of it can run. */
export async function fetchRemote(spec: PackageSpec, folder: string, fetching: Fetching): Promise<void> {
  const { registry, budget } = fetching
  if (spec.kind === 'git') return unpack(await archiveOf(spec, fetching), folder, budget, 0)
  if (spec.kind === 'tarball') {
    const archive = await registry.download(spec.url)
    if (spec.sha256 && spec.sha256.toLowerCase() !== createHash('sha256').update(archive).digest('hex'))
      throw new UsageError('The archive does not have the checksum that the marketplace gives.')
    const unpacked = await unpackAny(archive, await mkdtemp(join(fetching.scratch, 'archive-')), budget)
    await mkdir(dirname(folder), { recursive: true })
    return rename(unpacked, folder)
  }
  const release = await registry.resolve(spec.name, spec.wanted)
  return unpack(await registry.tarballOf(release), folder, budget, 1)
}

export async function readArchive(path: string): Promise<Buffer> {
  if ((await stat(path)).size > Budget.maxBytes) throw Budget.tooLarge()
  return readFile(path)
}

/** Nothing is checked out, so no hook, filter or submodule comes into it. */
async function archiveOf(
  { url, ref: wanted }: PackageSpec & { kind: 'git' },
  { subprocess, scratch, signal }: Fetching,
): Promise<Buffer> {
  if (!subprocess) throw new UsageError('The subprocess plugin is off, so git cannot be run.')
  if (/[:*]|^[-+]/.test(wanted))
    throw new UsageError('Name a branch, a tag or a commit after "#", not a range of versions.')
  const root = await mkdtemp(join(scratch, 'git-'))
  const git = (...args: string[]): Promise<string> => runGitForUser({ root, subprocess }, args, signal)
  // A server gives a single commit only by its whole hash.
  const abbreviated = /^[\da-f]{7,39}$/.test(wanted)
  await git('init', '--bare', '--quiet', '--template=')
  if (abbreviated) await git('fetch', '--quiet', '--', url, '+refs/heads/*:refs/heads/*')
  else await git('fetch', '--quiet', '--depth=1', '--', url, wanted)
  await git('archive', '--output=tree.tar', abbreviated ? wanted : 'FETCH_HEAD')
  const archive = await readArchive(join(root, 'tree.tar'))
  await rm(root, { recursive: true, force: true })
  return archive
}
