import { createReadStream, createWriteStream, existsSync } from 'node:fs'
import { mkdtemp, open, readdir, rename, rm, stat, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import Sqlite from 'better-sqlite3'
import { create, list } from 'tar'
import { type BackupReport, BridleError, codeOf, UsageError } from '#sdk'
import { explainStorageFault, isWithin } from '#sdk/node'
import packageJson from '../../package.json'
import { BACKUP_FORMAT, CHECKPOINTS, MAIN_DATABASE, MANIFEST, type Manifest } from './contents.ts'
import { copyFiles } from './copy-files.ts'
import { digestsIn } from './digests.ts'
import { removePrivateCopies, removeSecretOptions } from './secrets.ts'
import { checkDatabase, withoutDamagedCheckpoints } from './soundness.ts'
import { withPartial, withStaging } from './staging.ts'

/** Writes a home into one file, while any number of kernels work in it. The file appears whole or not at all. */
export async function backUp(home: string, file: string): Promise<BackupReport> {
  await checkTarget(file)
  try {
    return await withPartial(file, (partial) => {
      async function write(staging: string): Promise<BackupReport> {
        const notes = [...(await copyDatabases(home, staging)), ...(await copyFiles(home, staging))]
        await pack(staging, notes, partial)
        await rename(partial, file)
        return { file, bytes: (await stat(file)).size, notes }
      }
      // A full or read-only home is when a backup matters most.
      return withStaging(home, 'backup', write).catch(async (error: unknown) => {
        if (!isUnwritable(error) || isWithin(home, file)) throw error
        const beside = await mkdtemp(`${file}.staging-`)
        return write(beside).finally(() => rm(beside, { recursive: true, force: true }))
      })
    })
  } catch (error) {
    throw explainStorageFault(error, home, `No backup was written to ${file}.`)
  }
}

async function pack(staging: string, notes: string[], archive: string): Promise<void> {
  const files = await digestsIn(staging)
  const manifest: Manifest = {
    format: BACKUP_FORMAT,
    version: packageJson.version,
    createdAt: Date.now(),
    files,
    notes,
  }
  await writeFile(join(staging, MANIFEST), JSON.stringify(manifest))

  const names = (await readdir(staging)).filter((name) => name !== MANIFEST)
  // A gzip stream of Node's own works off the main thread, which a kernel needs for its turns.
  await pipeline(
    create({ cwd: staging, portable: true }, [MANIFEST, ...names]),
    createGzip(),
    createWriteStream(archive, { mode: 0o600 }),
  )
  const written = await open(archive, 'r+')
  await written.sync().finally(() => written.close())
}

async function checkTarget(file: string): Promise<void> {
  if (!(await stat(dirname(file)).catch(() => undefined))?.isDirectory())
    throw new UsageError(`There is no folder ${dirname(file)}.`)
  const present = await stat(file).catch(() => undefined)
  if (present?.isDirectory()) throw new UsageError(`${file} is a folder. Name a file in it, such as bridle.tar.gz.`)
  if (!present || (present.isFile() && present.size === 0)) return
  let isBackup = false
  if (present.isFile())
    await list({ file, onReadEntry: ({ path }) => (isBackup ||= path === MANIFEST) }).catch(() => {})
  if (!isBackup) throw new UsageError(`${file} exists and is not a backup, so it was left alone. Choose another name.`)
}

async function copyDatabases(home: string, staging: string): Promise<string[]> {
  if (!existsSync(join(home, MAIN_DATABASE)))
    throw new BridleError('NOTHING_TO_BACK_UP', `There is no data in ${home} yet.`)
  // Begun together and in this order, so that every checkpoint that the log names is there.
  const copies = [
    copyDatabase(home, staging, MAIN_DATABASE),
    existsSync(join(home, CHECKPOINTS))
      ? withoutDamagedCheckpoints(
          staging,
          copyDatabase(home, staging, CHECKPOINTS).then(() => removePrivateCopies(join(staging, CHECKPOINTS))),
        )
      : [],
  ] as const
  const [, notes] = await Promise.all(copies).finally(() => Promise.allSettled(copies))
  const copy = new Sqlite(join(staging, MAIN_DATABASE))
  try {
    const plugins = removeSecretOptions(copy)
    return [...notes, ...plugins.map((id) => `A secret among the options of the plugin ${id} was left out.`)]
  } finally {
    copy.close()
  }
}

async function copyDatabase(home: string, staging: string, name: string): Promise<void> {
  await snapshot(join(home, name), join(staging, name)).catch(async (error: unknown) => {
    if (!/^SQLITE_(CANTOPEN|READONLY|IOERR_SHM)/.test(codeOf(error) ?? '')) throw error
    // Reading needs a file beside the database. Where that cannot be made, nothing is writing either.
    for (const file of [name, `${name}-wal`].filter((each) => existsSync(join(home, each))))
      await pipeline(createReadStream(join(home, file)), createWriteStream(join(staging, file), { mode: 0o600 }))
  })
  const copy = new Sqlite(join(staging, name))
  // Or a damaged home would go on to replace every sound backup.
  await checkDatabase(copy).finally(() => copy.close())
}

async function snapshot(from: string, to: string): Promise<void> {
  const source = new Sqlite(from, { fileMustExist: true })
  try {
    // A read that stays open sees one moment, whatever is written meanwhile, and holds no writer up.
    source.exec('BEGIN; SELECT count(*) FROM sqlite_master')
    await source.backup(to)
  } finally {
    source.close()
  }
}

/** The disk is full or read-only, or the files belong to someone else. */
function isUnwritable(error: unknown): boolean {
  return /^(ENOSPC|EDQUOT|EROFS|EACCES|SQLITE_(FULL|IOERR|READONLY|CANTOPEN)\w*)$/.test(codeOf(error) ?? '')
}
