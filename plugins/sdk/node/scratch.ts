import { join } from 'node:path'
import type { Machine } from '../workspace.ts'

/** Where tools keep what is too long to return. That session, and no other, reads it without asking. */
export function scratchFolderOf({ bridleHome }: Pick<Machine, 'bridleHome'>, sessionId: string): string {
  return join(bridleHome, 'tmp', sessionId)
}
