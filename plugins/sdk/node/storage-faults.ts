import { accessSync, constants, existsSync, readdirSync, statfsSync, statSync } from 'node:fs'
import { BridleError, codeOf, messageOf } from '../errors.ts'
import { join } from './paths.ts'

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

export function isBusy(error: unknown): boolean {
  return codeOf(error) === 'SQLITE_BUSY'
}

/** A disk that cannot be written, a lock that is not let go, or a damaged bridle.db, as an error that says what to do. Any other error comes back as it is. */
export function explainStorageFault(error: unknown, home: string, consequence: string): unknown {
  const code = codeOf(error) ?? ''
  if (/^(ENOSPC|EDQUOT|SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE))$/.test(code))
    return new BridleError(
      'DISK_FULL',
      `The disk is full or cannot be written. ${consequence} Free some space, and try again.`,
      { cause: error },
    )
  if (isBusy(error)) {
    const holder = `Another Bridle process is in the middle of writing to ${home}, and seems to be suspended.`
    return new BridleError('DATABASE_BUSY', `${holder} ${consequence} Resume that process, or end it.`, {
      cause: error,
    })
  }
  if (/^(EROFS|EACCES|SQLITE_(READONLY|CANTOPEN)\w*)$/.test(code)) {
    const obstacle = obstacleIn(home)
    if (obstacle) return new BridleError('HOME_UNWRITABLE', `${obstacle} ${consequence}`, { cause: error })
  }
  if (!isDamage(error)) return error

  const [latest] = backupsIn(join(home, BACKUPS_FOLDER))
  const wayBack = latest
    ? `To go back to the backup of ${new Date(latest.time).toLocaleString()}, quit Bridle and run: bridle restore "${latest.file}"`
    : 'Quit Bridle and run "bridle restore FILE" with a backup, or move the file away to start anew.'
  const damage = `${join(home, 'bridle.db')} is damaged (${messageOf(error)}).`
  return new BridleError('DATABASE_DAMAGED', `${damage} ${consequence} ${wayBack}`, { cause: error })
}

/** SQLite says only that it cannot open a file. */
function obstacleIn(home: string): string | undefined {
  const { bavail, ffree, files } = statfsSync(home)
  for (const path of [home, join(home, 'locks'), join(home, 'bridle.db')].filter((each) => existsSync(each))) {
    try {
      accessSync(path, constants.W_OK)
    } catch (error) {
      return codeOf(error) === 'EROFS' ? `${home} is on a read-only disk.` : `You have no permission to write ${path}.`
    }
  }
  return bavail === 0 || (files > 0 && ffree === 0) ? `The disk that holds ${home} is full.` : undefined
}
