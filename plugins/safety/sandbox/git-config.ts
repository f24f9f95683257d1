// A command changes a copy of a repository's config. What cannot run a program or send the code elsewhere is then
// brought into the real file, so tracking branches work.
import { lstatSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import type { Confinement, GitSetting, Subprocess } from '#sdk'
import { join } from '#sdk/node/paths'
import { changesBetween, GitConfigEditor, HARMLESS, MAX_KEYS, NAMES_A_REMOTE } from './git-config-editor.ts'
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
      const editor = new GitConfigEditor(join(folder, 'draft'), subprocess)
      for (const each of all) {
        const blocked = await merge(each, editor).catch(() => undefined)
        if (blocked?.length !== 0) onBlocked?.(each.file, blocked ?? [])
      }
      await rm(folder, { recursive: true, force: true }).catch(() => undefined)
    },
  }
}

/** Gives what was left out. */
async function merge({ file, copy, before }: GitConfigCopy, editor: GitConfigEditor): Promise<GitSetting[]> {
  if (lstatSync(copy).isSymbolicLink()) throw new Error('The copy has become a link.')
  const after = textOf(copy, 'latin1')
  if (after === before) return []

  const old = await editor.parse(before)
  const changes = changesBetween(old, await editor.parse(after))
  const isRemote = (name: string): boolean => name === '.' || old.has(`remote.${name}.url`)
  const kept = changes
    .filter(({ key, values }) => HARMLESS.test(key) || (NAMES_A_REMOTE.test(key) && values.every(isRemote)))
    .slice(0, MAX_KEYS)
  if (kept.length > 0) await editor.save(file, kept)
  return changes.filter((change) => !kept.includes(change))
}
