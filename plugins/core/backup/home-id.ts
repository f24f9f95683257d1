import { createHash, randomUUID } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from '#sdk/node/paths'

/**
 * Tells this home's backups from those of others in the same folder. It is in no backup, so a restore does not pass it
 * on, and it depends on the path, so neither does a copy of the home.
 */
export function homeIdOf(home: string): string {
  const file = join(home, 'backup-id')
  if (!existsSync(file)) writeFileSync(file, randomUUID())
  return createHash('sha256').update(readFileSync(file)).update(home).digest('hex').slice(0, 8)
}
