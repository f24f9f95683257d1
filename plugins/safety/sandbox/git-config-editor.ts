// Reads and changes a repository's config through Git, working on a draft so that Git never loads the real file.
import { constants } from 'node:fs'
import { open, readFile, rm, writeFile } from 'node:fs/promises'
import { isDeepStrictEqual } from 'node:util'
import type { GitSetting, Subprocess } from '#sdk'
import { runGitForUser } from '#sdk/node/git'

export type GitSettings = Map<string, string[]>

/** Each takes a run of Git. */
export const MAX_KEYS = 400
const MAX_VALUES = 8

/** They run no program and send the code nowhere. */
export const HARMLESS =
  /^(branch\..+\.(merge|rebase|description|[\w-]+-merge-base)|user\.(name|email)|pull\.(rebase|ff)|push\.(default|autosetupremote)|fetch\.prune|core\.(autocrlf|eol|filemode|quotepath|sparsecheckout|sparsecheckoutcone)|index\.sparse|extensions\.worktreeconfig)$/
/** These may also hold an address. */
export const NAMES_A_REMOTE = /^(branch\..+\.(push)?remote|remote\.pushdefault)$/

export function changesBetween(old: GitSettings, now: GitSettings): GitSetting[] {
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((key) => !isDeepStrictEqual(old.get(key), now.get(key)))
    .map((key) => ({ key, values: now.get(key) ?? [] }))
}

export class GitConfigEditor {
  constructor(
    private readonly draft: string,
    private readonly subprocess: Subprocess,
  ) {}

  /** The text is Latin-1, which keeps the bytes of any encoding. */
  async parse(text: string): Promise<GitSettings> {
    await writeFile(this.draft, text, 'latin1')
    const settings: GitSettings = new Map()
    for (const entry of (await this.git('--list', '-z')).split('\0').slice(0, -1)) {
      const [, key = '', value = 'true'] = /^([^\n]*)(?:\n(.*))?$/s.exec(entry)!
      settings.set(key, [...(settings.get(key) ?? []), value])
    }
    return settings
  }

  /** Under Git's own lock. */
  async save(file: string, changes: GitSetting[]): Promise<void> {
    await writeFile(`${file}.lock`, '', { flag: 'wx' })
    try {
      const present = await this.parse(await readFile(file, 'latin1'))
      for (const { key, values } of changes) {
        if (present.has(key)) await this.git('--unset-all', '--', key)
        for (const value of values.slice(-MAX_VALUES)) await this.git('--add', '--', key, value)
      }
      await overwrite(file, await readFile(this.draft))
    } finally {
      await rm(`${file}.lock`, { force: true })
    }
  }

  private git(...args: string[]): Promise<string> {
    return runGitForUser({ root: '/', subprocess: this.subprocess }, ['config', '--file', this.draft, ...args])
  }
}

/** In place: a new file would be free of the mounts that lock it for the commands that are running. */
async function overwrite(file: string, bytes: Buffer): Promise<void> {
  const handle = await open(file, constants.O_WRONLY | constants.O_NOFOLLOW)
  try {
    await handle.writeFile(bytes)
    await handle.truncate(bytes.length)
  } finally {
    await handle.close()
  }
}
