import { createHash, randomUUID } from 'node:crypto'
import { constants, existsSync, readdirSync, rmSync } from 'node:fs'
import { copyFile, mkdir, open, rename, rm } from 'node:fs/promises'
import { basename } from 'node:path'
import { join } from '#sdk/node/paths'

const PIECE_BYTES = 1024 * 1024

/**
 * Git's large object files, each copied once. A hard link would share the damage of a write in place, so it is a copy,
 * which takes no space on a file system that can clone.
 */
export class Packs {
  constructor(private readonly folder: string) {}

  has(id: string): boolean {
    return existsSync(join(this.folder, id))
  }

  async put(path: string): Promise<string> {
    const id = await identify(path)
    if (this.has(id)) return id
    await mkdir(this.folder, { recursive: true, mode: 0o700 })
    const draft = join(this.folder, randomUUID())
    try {
      await copyDurably(path, draft)
      await rename(draft, join(this.folder, id))
    } finally {
      await rm(draft, { force: true })
    }
    return id
  }

  copyTo(id: string, path: string): Promise<void> {
    return copyDurably(join(this.folder, id), path)
  }

  keepOnly(ids: ReadonlySet<string | undefined>): void {
    for (const name of existsSync(this.folder) ? readdirSync(this.folder) : [])
      if (!ids.has(name)) rmSync(join(this.folder, name), { force: true })
  }
}

/** The name keeps its id apart from that of a stored file with the same bytes. */
async function identify(path: string): Promise<string> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW)
  const hash = createHash('sha256').update(basename(path))
  for await (const piece of file.createReadStream({ highWaterMark: PIECE_BYTES })) hash.update(piece)
  return hash.digest('hex')
}

async function copyDurably(from: string, to: string): Promise<void> {
  await copyFile(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL)
  // Windows syncs only what is open for writing, and a pack is read-only.
  if (process.platform === 'win32') return
  const file = await open(to, 'r')
  await file.sync().finally(() => file.close())
}
