// Neither command starts a kernel, so both work on a home that none can open.
import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { BridleError } from '#sdk'
import { forStdout, note, print } from '#sdk/front-end'
import { backUp } from '../home/back-up.ts'
import { finishRestore, prepareRestore } from '../home/restore.ts'
import { PENDING_RESTORE, prepareHome } from '../kernel/places.ts'

export async function backup(path: string): Promise<void> {
  const home = prepareHome(process.env)
  if (existsSync(join(home, PENDING_RESTORE))) finishRestore(home)
  const { file, notes } = await backUp(home, resolve(path))
  for (const each of notes) note(`Warning: ${each}`)
  print(forStdout(`Wrote ${file}`))
}

export async function restore(path: string): Promise<void> {
  const home = prepareHome(process.env)
  finishRestore(home)
  await prepareRestore(home, resolve(path))
  const outcome = finishRestore(home)
  if (outcome?.state === 'busy')
    throw new BridleError(
      'HOME_BUSY',
      'Bridle is running on this home, so nothing was changed. Quit it, or restore under Settings → Backups.',
    )
  for (const each of outcome?.notes ?? []) note(`Warning: ${each}`)
  print(forStdout(`Restored ${resolve(path)}`))
  if (outcome?.aside) note(`The data from before is in ${outcome.aside}`)
}
