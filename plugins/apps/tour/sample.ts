import { mkdir, mkdtemp, readFile, realpath, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import type { Shell } from '#sdk'
import { join } from '#sdk/node/paths'
import { DRAWING } from './drawing.ts'

/** The sample project in one shell's language, so that its test needs nothing installed. */
export interface Sample {
  source: string
  test: string
  command: string
  bug: string
  fix: string
}

export const SAMPLES: Record<Shell['dialect'], Sample> = {
  bash: {
    source: 'cart.sh',
    test: 'test.sh',
    command: 'sh test.sh',
    bug: 'total=$((total + price))',
    fix: 'total=$((total + price * quantity))',
  },
  powershell: {
    source: 'cart.ps1',
    test: 'test.ps1',
    command: './test.ps1',
    bug: '$total += $price',
    fix: '$total += $price * $quantity',
  },
}

/** Makes a fresh copy and gives its real path. It lies outside Bridle's home, where an agent may not write. */
export async function copySample(resources: string, { source, test }: Sample): Promise<string> {
  const folder = join(await mkdtemp(join(tmpdir(), 'bridle-')), 'tour')
  await mkdir(folder)
  // Copying would keep the read-only modes of an installed app.
  for (const name of ['README.md', DRAWING, source, test])
    await writeFile(join(folder, name), await readFile(join(resources, 'tour', 'project', name)))
  return realpath(folder)
}

export function isSampleCopy(folder: string): boolean {
  return /[\\/]bridle-\w+[\\/]tour$/.test(folder)
}
