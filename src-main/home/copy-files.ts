import { existsSync } from 'node:fs'
import { copyFile, lstat, mkdir, readdir, readFile, realpath, rm, stat, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { codeOf } from '#sdk'
import { PLUGINS_OWN, SETTINGS_FILES, USERS_OWN } from './contents.ts'
import { yamlWithoutSecrets } from './secrets.ts'

/** `skills` and `skills/one` are the user's links. A deeper one came with the skill, and may lead to anything. */
const LINKED_LEVELS = 2
const PATHS_IN_NOTE = 5

/** Copies all of a home that a backup holds, but for the databases. Returns what was left out, and why. */
export async function copyFiles(home: string, staging: string): Promise<string[]> {
  const links: string[] = []
  const envFiles: string[] = []

  /** Among the user's own files, `above` holds the real paths of the home and the folders on the way. */
  async function copy(path: string, above?: string[]): Promise<void> {
    if (basename(path).startsWith('.env')) return void envFiles.push(path)
    const [from, to] = [join(home, path), join(staging, path)]
    try {
      const found = await (above && above.length <= LINKED_LEVELS ? stat : lstat)(from)
      if (found.isFile()) return await copyFile(from, to)
      if (above && found.isSymbolicLink()) return void links.push(path)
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

  return [
    ...noteOn(links, 'Links inside a skill or preset were left out'),
    ...noteOn(envFiles, 'Files named .env* often hold keys, and were left out'),
    ...(await cleanSettings(staging)),
  ]
}

function noteOn(paths: string[], words: string): string[] {
  const more = paths.length > PATHS_IN_NOTE ? ` and ${paths.length - PATHS_IN_NOTE} more` : ''
  return paths.length > 0 ? [`${words}: ${paths.slice(0, PATHS_IN_NOTE).join(', ')}${more}.`] : []
}

async function cleanSettings(staging: string): Promise<string[]> {
  const notes: string[] = []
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
