import { createHash } from 'node:crypto'
import type { Machine, Workspace } from '../workspace.ts'
import { join } from './paths.ts'

/** Where tools keep what is too long to return. That session, and no other, reads it without asking. */
export function scratchFolderOf({ bridleHome }: Pick<Machine, 'bridleHome'>, sessionId: string): string {
  return join(bridleHome, 'tmp', sessionId)
}

/** The session's own temporary folder, which its sandboxed commands and its file tools share. */
export function tempFolderOf(machine: Pick<Machine, 'bridleHome'>, sessionId: string): string {
  return join(scratchFolderOf(machine, sessionId), 'temp')
}

/** Holds a folder of package caches for each workspace. */
export function cachesFolderOf({ bridleHome }: Pick<Machine, 'bridleHome'>): string {
  return join(bridleHome, 'caches')
}

/** One for each workspace, so that no project can poison another's. */
export function packageCachesOf(workspace: Pick<Workspace, 'bridleHome' | 'root'>): string {
  return join(cachesFolderOf(workspace), createHash('sha256').update(workspace.root).digest('hex').slice(0, 16))
}

/** The permissions of what is made there only for something of the real /tmp to be mounted on. */
export const PLACEHOLDER_MODES = { folder: 0o500, file: 0o400 }
