// A command changes a copy of a repository's config. What cannot run a program or send the code elsewhere is then
// brought into the real file, so tracking branches work.
import { constants, lstatSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs'
import { open, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Confinement, GitSetting, Subprocess } from '#sdk'
import { runGitForUser } from '#sdk/node/git'
import type { PathRule } from './layout.ts'
import { textOf } from './small-files.ts'

export interface GitConfigCopy {
  file: string
  copy: string
  /** Leads to the copy. Git follows a link before it replaces a file, which it cannot do to a mount. */
  link: string
  before: string
}

export interface GitConfigCopies {
  all: GitConfigCopy[]
  rules: PathRule[]
  /** Also removes the copies. It never throws. */
  bringBack(onBlocked: Confinement['onGitSettingsBlocked'], subprocess: Subprocess): Promise<void>
}

type Settings = Map<string, string[]>
type Git = (args: string[]) => Promise<string>

const HARMLESS =
  /^(branch\..+\.(merge|rebase|description|[\w-]+-merge-base)|user\.(name|email)|pull\.(rebase|ff)|push\.(default|autosetupremote)|fetch\.prune|core\.(autocrlf|eol|filemode|quotepath|sparsecheckout|sparsecheckoutcone))$/
/** These may also hold an address. */
const NAMES_A_REMOTE = /^(branch\..+\.(push)?remote|remote\.pushdefault)$/
/** Each takes a run of Git. */
const MAX_KEYS = 400
const MAX_VALUES = 8

export function copyGitConfigs(files: string[], parent: string): GitConfigCopies {
  if (files.length === 0) return { all: [], rules: [], bringBack: async () => undefined }
  mkdirSync(parent, { recursive: true, mode: 0o700 })
  const folder = mkdtempSync(join(parent, 'config-'))
  const writable = join(folder, 'copies')
  mkdirSync(writable)
  const all = files.map((file, index): GitConfigCopy => {
    const [copy, link, before] = [join(writable, `${index}`), join(writable, `${index}.link`), textOf(file, 'latin1')]
    writeFileSync(copy, before, 'latin1')
    symlinkSync(copy, link)
    return { file, copy, link, before }
  })
  return {
    all,
    rules: [{ path: writable, access: 'write' }],
    async bringBack(onBlocked, subprocess) {
      const git: Git = (args) =>
        runGitForUser({ root: '/', subprocess }, ['config', '--file', join(folder, 'draft'), ...args])
      for (const each of all) {
        const blocked = await merge(each, join(folder, 'draft'), git).catch(() => undefined)
        if (blocked?.length !== 0) onBlocked?.(each.file, blocked ?? [])
      }
      await rm(folder, { recursive: true, force: true }).catch(() => undefined)
    },
  }
}

/** Gives what was left out. `git` works on the `draft`. */
async function merge({ file, copy, before }: GitConfigCopy, draft: string, git: Git): Promise<GitSetting[]> {
  if (lstatSync(copy).isSymbolicLink()) throw new Error('The copy has become a link.')
  const after = textOf(copy, 'latin1')
  if (after === before) return []

  async function settingsIn(text: string): Promise<Settings> {
    await writeFile(draft, text, 'latin1')
    const settings: Settings = new Map()
    for (const entry of (await git(['--list', '-z'])).split('\0').slice(0, -1)) {
      const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(entry)!
      settings.set(key, [...(settings.get(key) ?? []), value])
    }
    return settings
  }

  const [old, now] = [await settingsIn(before), await settingsIn(after)]
  const changed = [...new Set([...old.keys(), ...now.keys()])].filter(
    (key) => !isDeepStrictEqual(old.get(key), now.get(key)),
  )
  const isRemote = (name: string): boolean => name === '.' || old.has(`remote.${name}.url`)
  const kept = changed
    .filter((key) => HARMLESS.test(key) || (NAMES_A_REMOTE.test(key) && (now.get(key) ?? []).every(isRemote)))
    .slice(0, MAX_KEYS)
  const left = changed.filter((key) => !kept.includes(key)).map((key) => ({ key, values: now.get(key) ?? [] }))
  if (kept.length === 0) return left

  await whileLocked(file, async () => {
    const present = await settingsIn(await readFile(file, 'latin1'))
    for (const key of kept) {
      if (present.has(key)) await git(['--unset-all', '--', key])
      for (const value of now.get(key)?.slice(-MAX_VALUES) ?? []) await git(['--add', '--', key, value])
    }
    await overwrite(file, await readFile(draft))
  })
  return left
}

/** Git's own lock. */
async function whileLocked(file: string, work: () => Promise<void>): Promise<void> {
  await writeFile(`${file}.lock`, '', { flag: 'wx' })
  await work().finally(() => rm(`${file}.lock`, { force: true }))
}

/** In place: a new file would be free of the mounts that lock it for the jobs that are running. */
async function overwrite(file: string, bytes: Buffer): Promise<void> {
  const handle = await open(file, constants.O_WRONLY | constants.O_NOFOLLOW)
  try {
    await handle.writeFile(bytes)
    await handle.truncate(bytes.length)
  } finally {
    await handle.close()
  }
}
