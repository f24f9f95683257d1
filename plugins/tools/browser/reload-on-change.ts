import { dirname } from 'node:path'
import type { Disposer } from '#sdk'
import { createBatch, orUndefined } from '#sdk/shared'
import type { SharedPage } from './shared-page.ts'

const SETTLE_MS = 200
const MAX_FOLDERS = 100

/** Loads a page again when a file that it asked for is changed, made or deleted. */
export function reloadOnChange(page: SharedPage): Disposer {
  const { fs } = page.rights.owner.workspace
  const folders = new Map<string, Disposer | undefined>()

  async function reloadIfChanged(): Promise<void> {
    if ((await page.files.changed()).length > 0) await page.reload()
  }
  const stirs = createBatch<void>(SETTLE_MS, () => void reloadIfChanged().catch(() => undefined))

  page.files.onSought = ({ targetKey, inside }) => {
    const path = dirname(targetKey)
    if (folders.has(path) || folders.size >= MAX_FOLDERS) return
    const folder = { targetKey: path, requestedPath: path, displayPath: path, inside }
    folders.set(
      path,
      orUndefined(() => fs.watch(folder, () => stirs.push())),
    )
  }
  return () => {
    page.files.onSought = undefined
    stirs.drop()
    for (const stop of folders.values()) stop?.()
  }
}
