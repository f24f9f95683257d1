// The unfinished work of a backup or a restore, and the clearing of what a killed one left behind.
import { randomUUID } from 'node:crypto'
import { lstat, mkdir, readdir, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type { Disposer } from '#sdk'
import { BACKUPS_FOLDER, isBackupName } from '#sdk/node'
import { FileLocks } from '#sdk/node/locks'

/** Another home or machine may write to the same folder, so neither a lock nor a process id tells whether it is over. */
const ABANDONED_MS = 3_600_000

/** Gives `work` an empty folder, under a lock that dies with this process. Those whose lock is free are deleted first. */
export async function withStaging<Result>(
  home: string,
  kind: 'backup' | 'restore',
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const locks = new FileLocks(join(home, 'locks'))
  const tmp = join(home, 'tmp')
  async function discard(name: string, unlock: Disposer | undefined): Promise<void> {
    await rm(join(tmp, name), { recursive: true, force: true }).finally(unlock)
    locks.forget(name)
  }

  await sweep(tmp, async (name) => {
    const unlock = /^(backup|restore)-/.test(name) && locks.take(name, 0)
    if (unlock) await discard(name, unlock)
  })
  await sweepPartials(join(home, BACKUPS_FOLDER))

  const name = `${kind}-${randomUUID()}`
  const unlock = locks.take(name)
  try {
    await mkdir(join(tmp, name), { recursive: true, mode: 0o700 })
    return await work(join(tmp, name))
  } finally {
    await discard(name, unlock)
  }
}

/** Gives `work` the name to write under until `file` is whole. Abandoned ones beside it are deleted first. */
export async function withPartial<Result>(file: string, work: (partial: string) => Promise<Result>): Promise<Result> {
  await sweepPartials(dirname(file), basename(file))
  const partial = `${file}.${process.pid}.partial`
  return work(partial).finally(() => rm(partial, { force: true }))
}

/** Only those of `target`, and of the names that Bridle gives its backups. */
function sweepPartials(folder: string, target?: string): Promise<void> {
  return sweep(folder, async (name) => {
    const [, whole] = /^(.+)\.\d+\.partial$/.exec(name) ?? []
    if (!whole || (whole !== target && !isBackupName(whole))) return
    if (Date.now() - (await lstat(join(folder, name))).mtimeMs > ABANDONED_MS) await rm(join(folder, name))
  })
}

/** What cannot be cleared away is no reason to fail a backup. */
async function sweep(folder: string, clear: (name: string) => Promise<void>): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) await clear(name).catch(() => {})
}
