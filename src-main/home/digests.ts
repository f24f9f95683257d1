import { createHash } from 'node:crypto'
import { createReadStream } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'

/** The SHA-256 of every file under a folder, by its path with forward slashes. */
export async function digestsIn(folder: string, prefix = ''): Promise<Record<string, string>> {
  const digests: Record<string, string> = {}
  for (const entry of await readdir(join(folder, prefix), { withFileTypes: true })) {
    const path = prefix + entry.name
    if (entry.isDirectory()) Object.assign(digests, await digestsIn(folder, `${path}/`))
    else {
      const hash = createHash('sha256')
      await pipeline(createReadStream(join(folder, path)), hash)
      digests[path] = hash.digest('hex')
    }
  }
  return digests
}
