import { existsSync } from 'node:fs'
import { readdir, realpath } from 'node:fs/promises'
import { dirname, isAbsolute } from 'node:path'
import type { Host } from '#sdk'
import { join } from '#sdk/node/paths'
import type { Config } from './index.ts'

/** Only where installers put it. The PATH may lead into a workspace. */
async function placesIn(env: Host['env']): Promise<string[]> {
  if (process.platform === 'win32')
    return Object.entries(env).flatMap(([key, folder]) =>
      folder && /^Program(Files(\(x86\))?|W6432)$/i.test(key)
        ? join(folder, 'LibreOffice', 'program', 'soffice.exe')
        : [],
    )
  if (process.platform === 'darwin')
    return ['/', env.HOME ?? '/'].map((root) => join(root, 'Applications/LibreOffice.app/Contents/MacOS/soffice'))
  const optional = (await readdir('/opt').catch(() => [])).filter((name) => name.startsWith('libreoffice'))
  return [
    ...['/usr/bin', '/usr/local/bin', '/run/current-system/sw/bin'].map((folder) => join(folder, 'soffice')),
    ...optional
      .toSorted()
      .toReversed()
      .map((name) => join('/opt', name, 'program/soffice')),
  ]
}

export async function findLibreOffice(
  { useLibreOffice, program }: Config,
  env: Host['env'],
): Promise<string | undefined> {
  if (!useLibreOffice) return undefined
  for (const place of program ? [program] : await placesIn(env)) {
    const found = isAbsolute(place) && (await realpath(place).catch(() => undefined))
    if (found) return found
  }
  return undefined
}

/** Linux distributions package its formula editor apart, and without that it leaves equations out in silence. */
export function drawsEquations(program: string): boolean {
  const registry = join(dirname(program), '..', 'share', 'registry')
  return !existsSync(join(registry, 'main.xcd')) || existsSync(join(registry, 'math.xcd'))
}
