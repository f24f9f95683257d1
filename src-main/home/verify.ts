import { existsSync } from 'node:fs'
import { copyFile, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { extract, type ReadEntry } from 'tar'
import { BridleError, codeOf, messageOf } from '#sdk'
import { DATA_VERSION } from '#sdk/node'
import { BACKUP_FORMAT, CHECKPOINTS, CONTENTS, MAIN_DATABASE, MANIFEST, Manifest } from './contents.ts'
import { digestsIn } from './digests.ts'
import { checkDatabase, withoutDamagedCheckpoints } from './soundness.ts'

export interface Unpacked {
  /** The entries of a home that the backup stands for. */
  entries: string[]
  /** What it lacks. */
  notes: string[]
}

/** Unpacks a backup into an empty folder and checks all of it. */
export async function unpackVerified(file: string, folder: string): Promise<Unpacked> {
  try {
    // The copy that is made before an upgrade is the database alone.
    const isDatabase = file.endsWith('.db')
    if (isDatabase) await copyFile(file, join(folder, MAIN_DATABASE))
    const notes = isDatabase ? [] : (await unpack(file, folder)).notes
    await verifyDatabase(join(folder, MAIN_DATABASE))
    if (existsSync(join(folder, CHECKPOINTS)))
      notes.push(...(await withoutDamagedCheckpoints(folder, verifyDatabase(join(folder, CHECKPOINTS)))))
    return { entries: isDatabase ? [MAIN_DATABASE] : CONTENTS, notes }
  } catch (error) {
    if (codeOf(error) === 'ENOSPC') throw error
    const fault = codeOf(error) === 'TOO_NEW' ? messageOf(error) : `is not a sound backup (${messageOf(error)}).`
    throw new BridleError('BAD_BACKUP', `${file} ${fault} Nothing was changed.`)
  }
}

function tooNew(): BridleError {
  return new BridleError('TOO_NEW', 'is from a newer Bridle. Update Bridle to restore it.')
}

async function unpack(file: string, folder: string): Promise<Manifest> {
  let isBackup: boolean | undefined
  function filter(path: string, entry: ReadEntry): boolean {
    isBackup ??= path === MANIFEST
    entry.mode = 0o600 | ((entry.mode ?? 0) & 0o100)
    return isBackup && entry.type === 'File' && [MANIFEST, ...CONTENTS].includes(path.split('/')[0]!)
  }
  await extract({ file, cwd: folder, strict: true, preserveOwner: false, filter })
  if (!isBackup) throw new Error('it was not made by bridle backup')

  const described = JSON.parse(await readFile(join(folder, MANIFEST), 'utf8')) as { format: number }
  if (described.format > BACKUP_FORMAT) throw tooNew()
  await rm(join(folder, MANIFEST))
  const manifest = Manifest.parse(described)
  const { files } = manifest
  const found = await digestsIn(folder)
  const wrong = Object.keys({ ...files, ...found }).find((path) => files[path] !== found[path])
  if (wrong) throw new Error(`${wrong} is missing or has changed`)
  return manifest
}

async function verifyDatabase(file: string): Promise<void> {
  const database = new Sqlite(file, { fileMustExist: true })
  try {
    if ((database.pragma('user_version', { simple: true }) as number) > DATA_VERSION) throw tooNew()
    if (file.endsWith(MAIN_DATABASE)) database.prepare('SELECT owner FROM migrations')
    await checkDatabase(database)
  } finally {
    database.close()
  }
}
