import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { BridleError, codeOf, messageOf } from '../errors.ts'

export const BACKUPS_FOLDER = 'backups'

/** A time in a file's name: it sorts, and every file system takes it. */
export function stampOf(time: Date): string {
  return time.toISOString().replace(/\..*/, 'Z').replaceAll(':', '')
}

export interface BackupFile {
  file: string
  time: number
  bytes: number
}

export function isBackupName(name: string): boolean {
  return /^bridle-.*\.(tar\.gz|db)$/.test(name)
}

/** Newest first. */
export function backupsIn(folder: string): BackupFile[] {
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter(isBackupName)
    .flatMap((name) => {
      const found = statSync(join(folder, name), { throwIfNoEntry: false })
      return found ? [{ file: join(folder, name), time: found.mtimeMs, bytes: found.size }] : []
    })
    .sort((a, b) => b.time - a.time)
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? '')
}

/** A full disk or a damaged bridle.db, as an error that says what to do. Any other error comes back as it is. */
export function explainStorageFault(error: unknown, home: string, consequence: string): unknown {
  const code = codeOf(error) ?? ''
  if (/^(ENOSPC|EDQUOT|SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE))$/.test(code))
    return new BridleError(
      'DISK_FULL',
      `The disk is full or cannot be written. ${consequence} Free some space, and try again.`,
      { cause: error },
    )
  if (!isDamage(error)) return error

  const [latest] = backupsIn(join(home, BACKUPS_FOLDER))
  const wayBack = latest
    ? `To go back to the backup of ${new Date(latest.time).toLocaleString()}, quit Bridle and run: bridle restore "${latest.file}"`
    : 'Quit Bridle and run "bridle restore FILE" with a backup, or move the file away to start anew.'
  const damage = `${join(home, 'bridle.db')} is damaged (${messageOf(error)}).`
  return new BridleError('DATABASE_DAMAGED', `${damage} ${consequence} ${wayBack}`, { cause: error })
}
