import { createWriteStream, existsSync } from 'node:fs'
import {
  copyFile,
  lstat,
  mkdir,
  mkdtemp,
  open,
  readdir,
  readFile,
  realpath,
  rename,
  rm,
  stat,
  writeFile,
} from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { createGzip } from 'node:zlib'
import Sqlite from 'better-sqlite3'
import { create, list } from 'tar'
import { type BackupReport, BridleError, codeOf, UsageError } from '#sdk'
import { explainStorageFault } from '#sdk/node'
import packageJson from '../../package.json'
import {
  BACKUP_FORMAT,
  CHECKPOINTS,
  MAIN_DATABASE,
  MANIFEST,
  type Manifest,
  PLUGINS_OWN,
  SETTINGS_FILES,
  USERS_OWN,
} from './contents.ts'
import { digestsIn } from './digests.ts'
import { removeSecretOptions, yamlWithoutSecrets } from './secrets.ts'
import { checkDatabase, withoutDamagedCheckpoints } from './soundness.ts'

/** Writes a home into one file, while any number of kernels work in it. The file appears whole or not at all. */
export async function backUp(home: string, file: string): Promise<BackupReport> {
  await checkTarget(file)
  const partial = `${file}.${process.pid}.partial`
  let staging: string | undefined
  try {
    await mkdir(join(home, 'tmp'), { recursive: true })
    staging = await mkdtemp(join(home, 'tmp', 'backup-'))
    const notes = [...(await copyDatabases(home, staging)), ...(await copyFiles(home, staging))]
    const files = await digestsIn(staging)
    const manifest: Manifest = { format: BACKUP_FORMAT, version: packageJson.version, createdAt: Date.now(), files, notes }
    await writeFile(join(staging, MANIFEST), JSON.stringify(manifest))

    const names = (await readdir(staging)).filter((name) => name !== MANIFEST)
    // A gzip stream of Node's own works off the main thread, which a kernel needs for its turns.
    await pipeline(
      create({ cwd: staging, portable: true }, [MANIFEST, ...names]),
      createGzip(),
      createWriteStream(partial, { mode: 0o600 }),
    )
    const written = await open(partial, 'r+')
    await written.sync().finally(() => written.close())
    await rename(partial, file)
    return { file, bytes: (await stat(file)).size, notes }
  } catch (error) {
    throw explainStorageFault(error, home, `No backup was written to ${file}.`)
  } finally {
    await rm(partial, { force: true })
    if (staging) await rm(staging, { recursive: true, force: true })
  }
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
      ? withoutDamagedCheckpoints(staging, copyDatabase(home, staging, CHECKPOINTS))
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
  const source = new Sqlite(join(home, name), { fileMustExist: true })
  try {
    // A read that stays open sees one moment, whatever is written meanwhile, and holds no writer up.
    source.exec('BEGIN; SELECT count(*) FROM sqlite_master')
    await source.backup(join(staging, name))
  } finally {
    source.close()
  }
  const copy = new Sqlite(join(staging, name))
  // Or a damaged home would go on to replace every sound backup.
  await checkDatabase(copy).finally(() => copy.close())
}

async function copyFiles(home: string, staging: string): Promise<string[]> {
  const notes: string[] = []

  /** `above` holds the real paths of the folders on the way, where links are followed. */
  async function copy(path: string, above?: string[]): Promise<void> {
    const [from, to] = [join(home, path), join(staging, path)]
    try {
      const found = await (above ? stat : lstat)(from)
      if (found.isFile()) return await copyFile(from, to)
      const real = found.isDirectory() && (await realpath(from))
      if (!real || above?.includes(real) || path === join('plugins', '.staging')) return
      await mkdir(to)
      for (const name of await readdir(from)) await copy(join(path, name), above && [...above, real])
    } catch (error) {
      // It was never there, is a link to nothing, or has just been deleted.
      if (codeOf(error) !== 'ENOENT') throw error
    }
  }
  for (const path of USERS_OWN) await copy(path, [home])
  for (const path of PLUGINS_OWN) await copy(path)

  for (const name of SETTINGS_FILES.filter((each) => existsSync(join(staging, each)))) {
    const text = await readFile(join(staging, name), 'utf8')
    const clean = yamlWithoutSecrets(text)
    if (clean === text) continue
    await rm(join(staging, name))
    if (clean === undefined)
      notes.push(`${name} was left out: it is not valid YAML, so it cannot be checked for secrets.`)
    else {
      await writeFile(join(staging, name), clean)
      notes.push(`Secrets written in ${name} were left out. Keep them in the keychain, with bridle auth set.`)
    }
  }
  return notes
}
