import type { Effect, FileChange, FileState, UncoveredReason } from '#sdk'

/** Something is there, but its content was not kept. `version` tells whether it changed. */
export type Uncovered = { kind: 'uncovered'; reason: UncoveredReason; version: string }

/** What was found at a path. */
export type Sighting = FileState | Uncovered | undefined

export interface Difference {
  /** Absolute. */
  path: string
  before: Sighting
  after: Sighting
}

export function same(a: Sighting, b: Sighting): boolean {
  if (a?.kind === 'folder' && b?.kind === 'folder') return (a.mode ?? b.mode) === (b.mode ?? a.mode)
  return identityOf(a) === identityOf(b)
}

function identityOf(sighting: Sighting): string | undefined {
  if (!sighting || sighting.kind === 'folder') return sighting?.kind
  if (sighting.kind === 'uncovered') return sighting.version
  return sighting.kind === 'link' ? `link ${sighting.blob}` : (sighting.staged ?? `${sighting.mode} ${sighting.blob}`)
}

export function blobOf(sighting: Sighting): string | undefined {
  return sighting && 'blob' in sighting ? sighting.blob : undefined
}

export function mayChangeAnyFile(effects: readonly Effect[]): boolean {
  return effects.some(({ kind }) => kind === 'run' || kind === 'unknown')
}

/** Whether it lies among a repository's objects, which Git adds and removes but never changes. */
export function isGitObject({ path, repository }: { path: string; repository?: string }): boolean {
  const below = repository ? path.slice(repository.length + 1).replaceAll('\\', '/') : ''
  return /^(modules\/.+\/)?(lfs\/)?objects(\/|$)/.test(below) && !below.includes('/refs/')
}

/** What it is reverted with: its repository, its database, or only itself. */
export function unitOf({ path, repository, database }: Pick<FileChange, 'path' | 'repository' | 'database'>): string {
  return repository ?? database ?? path
}

/** Even reading a database changes this file, and SQLite makes it anew. */
export function isDatabaseIndex({ path, database }: Pick<FileChange, 'path' | 'database'>): boolean {
  return database !== undefined && path === `${database}-shm`
}

/** Every folder that holds one of the paths, at any depth. */
export function foldersAbove(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>()
  for (const path of paths) for (const { index } of path.matchAll(/[\\/]/g)) folders.add(path.slice(0, index))
  return folders
}
