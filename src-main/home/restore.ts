// A restore has two halves. The backup is unpacked and checked beside the present data, which any kernel may still use.
// Then the two change places, by renames that a later start finishes if this one is killed.
import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { BridleError, codeOf, type RestoreOutcome, UsageError } from '#sdk'
import { explainStorageFault, stampOf } from '#sdk/node'
import { FileLocks } from '#sdk/node/locks'
import { PENDING_RESTORE } from '../kernel/places.ts'
import { DATABASES, MAIN_DATABASE } from './contents.ts'
import { withStaging } from './staging.ts'
import { type Unpacked, unpackVerified } from './verify.ts'

const PLAN = 'plan.json'
const LOCK_WAIT_MS = 10_000
/** Long enough for a kernel that was asked to stop. */
const USERS_WAIT_MS = 2000

interface Plan extends Unpacked {
  file: string
  aside: string
  stage: 'ready' | 'moving-out' | 'moving-in'
}

function writePlan(folder: string, plan: Plan): void {
  writeFileSync(join(folder, 'plan.new'), JSON.stringify(plan), { flush: true })
  renameSync(join(folder, 'plan.new'), join(folder, PLAN))
}

export async function prepareRestore(home: string, file: string): Promise<void> {
  if (!(await stat(file).catch(() => undefined))?.isFile()) throw new UsageError(`There is no file ${file}.`)
  try {
    await withStaging(home, 'restore', async (staging) => {
      const unpacked = await unpackVerified(file, staging)
      writePlan(staging, { file, ...unpacked, aside: `before-restore-${stampOf(new Date())}`, stage: 'ready' })
      renameSync(staging, join(home, PENDING_RESTORE))
    })
  } catch (error) {
    throw explainStorageFault(error, home, 'Nothing was restored or changed.')
  }
}

/** Nothing if no restore was prepared, or another process has just finished it. */
export function finishRestore(home: string): RestoreOutcome | undefined {
  try {
    return finishUnderLock(home)
  } catch (error) {
    throw explainStorageFault(
      error,
      home,
      'It was left as it is, and "bridle backup FILE" can copy it to another disk.',
    )
  }
}

function finishUnderLock(home: string): RestoreOutcome | undefined {
  // Every kernel takes this lock to open the database.
  const unlock = new FileLocks(join(home, 'locks')).take('open', LOCK_WAIT_MS)
  if (!unlock) throw new BridleError('HOME_BUSY', `Another process is opening or restoring ${home}. Try again.`)
  try {
    const pending = join(home, PENDING_RESTORE)
    const outcome = existsSync(join(pending, PLAN)) ? exchange(home, pending) : undefined
    rmSync(join(pending, PLAN), { force: true })
    rmSync(pending, { recursive: true, force: true })
    return outcome
  } finally {
    unlock()
  }
}

function exchange(home: string, pending: string): RestoreOutcome {
  const plan = JSON.parse(readFileSync(join(pending, PLAN), 'utf8')) as Plan
  const { file, entries, notes } = plan
  const aside = join(home, plan.aside)
  if (plan.stage === 'ready' && isInUse(home)) return { file, state: 'busy' }

  if (plan.stage !== 'moving-in') {
    writePlan(pending, { ...plan, stage: 'moving-out' })
    const journals = entries
      .filter((name) => DATABASES.includes(name))
      .flatMap((name) => [`${name}-wal`, `${name}-shm`])
    move([...journals, ...entries], home, aside)
    writePlan(pending, { ...plan, stage: 'moving-in' })
  }
  move(entries, pending, home)
  return { file, state: 'restored', aside: existsSync(aside) ? aside : undefined, notes }
}

function move(names: string[], from: string, to: string): void {
  for (const name of names.filter((each) => lstatSync(join(from, each), { throwIfNoEntry: false }))) {
    mkdirSync(to, { recursive: true })
    renameSync(join(from, name), join(to, name))
  }
}

/** Whoever has a database in WAL mode open holds a lock that an exclusive one has to wait for. */
function isInUse(home: string): boolean {
  if (!existsSync(join(home, MAIN_DATABASE))) return false
  const database = new Sqlite(join(home, MAIN_DATABASE), { timeout: USERS_WAIT_MS })
  try {
    database.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE')
    return false
  } catch (error) {
    // One that is too damaged to open is in nobody's use.
    return codeOf(error) === 'SQLITE_BUSY'
  } finally {
    database.close()
  }
}
