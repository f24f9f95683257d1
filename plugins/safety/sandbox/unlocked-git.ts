// Two repositories that no mount can lock: one that a command makes, and one whose config another program replaces
// while the command runs, which takes the mount away. They are looked over when it ends.
import { lstatSync, mkdirSync, renameSync, watch, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { Confinement, Subprocess } from '#sdk'
import { realLocationOf } from '#sdk/node'
import { changesBetween, GitConfigEditor, HARMLESS, MAX_KEYS, NAMES_A_REMOTE } from './git-config-editor.ts'
import { gitControlsIn } from './git-controls.ts'
import { accessAt, type Layout } from './layout.ts'
import { blockedNameOf } from './set-aside.ts'
import { namesIn, statsOf, textOf } from './small-files.ts'

/** What `git init`, `clone`, `submodule` and `remote add` write. None runs a program. */
const ORDINARY =
  /^(core\.(repositoryformatversion|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|worktree)|extensions\.(objectformat|refstorage|partialclone|worktreeconfig)|remote\..+\.(url|fetch|tagopt|mirror|promisor|partialclonefilter|gh-resolved)|submodule\.(.+\.)?(url|active)|lfs\.repositoryformatversion)$/

/** Gives the function that takes what could run a program out of those repositories. It deletes nothing. */
export function watchUnlockedGit(
  { writable, temp, onSetAside, onGitSettingsBlocked }: Confinement,
  { rules, gitConfigs, gitControls }: Layout,
): (subprocess: Subprocess) => Promise<void> {
  const locked = new Map(gitConfigs.map((file) => [file, { stamp: stampOf(file), text: textOf(file, 'latin1') }]))

  // A command cannot make the first replacement itself. So if that was the only change, the config is the user's.
  const changes = new Map<string, (number | undefined)[]>(gitConfigs.map((file) => [file, []]))
  const watchers = gitConfigs.flatMap((file) => {
    const note = (_: string, name: string | null): unknown =>
      name === 'config' && changes.get(file)!.push(statsOf(file)?.ctimeMs)
    try {
      return watch(dirname(file), { persistent: false }, note).on('error', () => {})
    } catch {
      return []
    }
  })
  const isUsers = (file: string): boolean => isDeepStrictEqual(changes.get(file), [statsOf(file)?.ctimeMs])

  function setAside(path: string): void {
    const renamed = blockedNameOf(path)
    renameSync(path, renamed)
    onSetAside?.(path, renamed)
  }

  async function screen(file: string, before: string, editor: GitConfigEditor): Promise<void> {
    const text = textOf(file, 'latin1')
    if (!lstatSync(file).isFile() || !text) return setAside(file)
    const old = await editor.parse(before)
    const suspect = changesBetween(old, await editor.parse(text)).filter(
      ({ key, values }) => values.length > 0 && ![HARMLESS, NAMES_A_REMOTE, ORDINARY].some((kind) => kind.test(key)),
    )
    if (suspect.length === 0) return
    if (suspect.length > MAX_KEYS) return setAside(file)
    // They may be the user's own.
    writeFileSync(blockedNameOf(file), text, { encoding: 'latin1', flag: 'wx' })
    await editor.save(
      file,
      suspect.map(({ key }) => ({ key, values: old.get(key) ?? [] })),
    )
    onGitSettingsBlocked?.(file, suspect)
  }

  return async (subprocess) => {
    const replaced = [...locked].filter(([file, { stamp }]) => (stampOf(file) ?? stamp) !== stamp)
    // The watchers may have more to tell.
    if (replaced.length > 0) await setTimeout(20)
    for (const watcher of watchers) watcher.close()

    const made = [...new Set(writable.flatMap(gitControlsIn))].filter(
      (path) => !gitControls.includes(path) && realLocationOf(dirname(path)) === dirname(path) && stampOf(path),
    )
    const named = (name: string): string[] =>
      made.filter((path) => basename(path) === name && accessAt(rules, path) === 'write' && isOfNewStore(path))
    for (const hooks of named('hooks')) {
      if (lstatSync(hooks).isSymbolicLink()) setAside(hooks)
      else for (const name of namesIn(hooks)) if (!name.includes('.')) setAside(join(hooks, name))
    }

    const files = [...named('config'), ...replaced.map(([file]) => file).filter((file) => !isUsers(file))]
    if (files.length === 0) return
    mkdirSync(`${temp}.git`, { recursive: true, mode: 0o700 })
    const draft = join(`${temp}.git`, crypto.randomUUID())
    for (const file of files) {
      await screen(file, locked.get(file)?.text ?? '', new GitConfigEditor(draft, subprocess)).catch(() =>
        setAside(file),
      )
    }
    await rm(draft, { force: true })
  }
}

/** Not a folder of the working tree that `core.hooksPath` names. */
function isOfNewStore(control: string): boolean {
  return stampOf(join(dirname(control), 'HEAD')) !== undefined
}

/** A file system may give a freed inode's number to the next file. */
function stampOf(path: string): string | undefined {
  const stats = statsOf(path)
  return stats && `${stats.ino} ${stats.birthtimeMs}`
}
