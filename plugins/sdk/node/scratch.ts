import { join } from 'node:path'
import type { Host } from '../host.ts'

/** Where tools keep what is too long to return. That session, and no other, reads it without asking. */
export function scratchFolderOf({ home }: Host, sessionId: string): string {
  return join(home, 'tmp', sessionId)
}
