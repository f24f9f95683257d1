// Two repositories that no mount can lock: one that appears while a process runs, and one whose config another program
// replaces meanwhile, which takes the mount away.
import { type FSWatcher, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { Confinement, Context, GitSetting } from '#sdk'
import { join } from '#sdk/node/paths'
import { realLocationOf } from './disk.ts'
import { changesBetween, GitConfigEditor, HARMLESS, MAX_KEYS, NAMES_A_REMOTE } from './git-config-editor.ts'
import { gitControlsIn } from './git-controls.ts'
import { accessAt, type Layout } from './layout.ts'
import { watchFolder } from './replaced-paths.ts'
import { blockedNameOf } from './set-aside.ts'
import { isSingleFile, namesIn, stampOf, statsOf, textOf } from './small-files.ts'

/** What `git init`, `clone`, `submodule` and `remote add` write. None runs a program. */
const ORDINARY =
  /^(core\.(repositoryformatversion|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|worktree)|extensions\.(objectformat|refstorage|partialclone|worktreeconfig)|remote\..+\.(url|fetch|tagopt|mirror|promisor|partialclonefilter|gh-resolved)|submodule\.(.+\.)?(url|active)|lfs\.repositoryformatversion)$/

interface LockedConfig {
  stamp?: string
  text: string
  /** When it changed, each time. */
  changes: (number | undefined)[]
}

export class UnlockedGit {
  private readonly locked: Map<string, LockedConfig>
  private readonly watchers: FSWatcher[]
  /** The text in which nothing was found, for each new config. */
  private readonly cleared = new Map<string, string>()

  constructor(
    private readonly confinement: Confinement,
    private readonly layout: Layout,
    private readonly ctx: Context,
  ) {
    this.locked = new Map(
      layout.gitConfigs.map((file) => [file, { stamp: stampOf(file), text: textOf(file, 'latin1'), changes: [] }]),
    )
    this.watchers = [...this.locked].flatMap(([file, { changes }]) =>
      watchFolder(dirname(file), (name) => name === basename(file) && changes.push(statsOf(file)?.ctimeMs)),
    )
  }

  made(): string[] {
    return madeControls(this.confinement.writable, this.layout)
  }

  /** A file of a new repository that could run a program. Nothing is changed. */
  async firstSuspect(): Promise<string | undefined> {
    const made = this.made()
    const [hook] = made.flatMap(hooksIn)
    if (hook) return hook
    for (const file of made.filter(isConfig)) {
      const text = textOf(file, 'latin1')
      if (this.cleared.get(file) === text) continue
      const suspects = await this.withEditor((editor) => suspectsIn(file, '', editor)).catch(() => undefined)
      if (suspects?.length !== 0) return file
      this.cleared.set(file, text)
    }
    return undefined
  }

  /** Takes out what could run a program, once the process has ended. It deletes nothing. */
  async screen(): Promise<void> {
    const replaced = [...this.locked].filter(([file, { stamp }]) => (stampOf(file) ?? stamp) !== stamp)
    // The watchers may have more to tell.
    if (replaced.length > 0) await setTimeout(20)
    for (const watcher of this.watchers) watcher.close()

    const made = this.made()
    for (const hook of made.flatMap(hooksIn)) this.setAside(hook)
    // A command cannot make the first replacement itself. So if that was the only change, the config is the user's.
    const changedAgain = replaced.filter(([file, { changes }]) => !isDeepStrictEqual(changes, [statsOf(file)?.ctimeMs]))
    for (const file of [...made.filter(isConfig), ...changedAgain.map(([each]) => each)])
      await this.withEditor((editor) => this.screenConfig(file, editor)).catch(() => this.setAside(file))
  }

  private async screenConfig(file: string, editor: GitConfigEditor): Promise<void> {
    const before = this.locked.get(file)?.text ?? ''
    const suspects = await suspectsIn(file, before, editor)
    if (suspects.length === 0) return
    const old = await editor.parse(before)
    // They may be the user's own.
    writeFileSync(blockedNameOf(file), textOf(file, 'latin1'), { encoding: 'latin1', flag: 'wx' })
    await editor.save(
      file,
      suspects.map(({ key }) => ({ key, values: old.get(key) ?? [] })),
    )
    this.confinement.onGitSettingsBlocked?.(file, suspects)
  }

  private setAside(path: string): void {
    const renamed = blockedNameOf(path)
    renameSync(path, renamed)
    this.confinement.onSetAside?.(path, renamed)
  }

  private async withEditor<Result>(work: (editor: GitConfigEditor) => Promise<Result>): Promise<Result> {
    const folder = `${this.confinement.temp}.git`
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const draft = join(folder, crypto.randomUUID())
    return work(new GitConfigEditor(draft, this.ctx.get('subprocess')!)).finally(() => rm(draft, { force: true }))
  }
}

/** The configs and hook folders of the repositories that have appeared. */
export function madeControls(writable: string[], { rules, gitControls }: Layout): string[] {
  return [...new Set(writable.flatMap(gitControlsIn))].filter(
    (path) =>
      !gitControls.includes(path) &&
      /^(config|hooks)$/.test(basename(path)) &&
      realLocationOf(dirname(path)) === dirname(path) &&
      accessAt(rules, path) === 'write' &&
      stampOf(path) &&
      // Not a folder of the working tree that `core.hooksPath` names.
      stampOf(join(dirname(path), 'HEAD')),
  )
}

export function isOrdinarySetting(key: string): boolean {
  return [HARMLESS, NAMES_A_REMOTE, ORDINARY].some((kind) => kind.test(key))
}

export function isConfig(control: string): boolean {
  return basename(control) === 'config'
}

/** Git's samples, and hooks that were set aside, have a dot in their names. */
export function hooksIn(control: string): string[] {
  if (isConfig(control)) return []
  if (statsOf(control)?.isSymbolicLink()) return [control]
  return namesIn(control).flatMap((name) => (name.includes('.') ? [] : join(control, name)))
}

/** Throws if the file cannot be judged. */
async function suspectsIn(file: string, before: string, editor: GitConfigEditor): Promise<GitSetting[]> {
  const text = textOf(file, 'latin1')
  if (!isSingleFile(file) || !text) throw new Error('It is not a small, plain file.')
  const suspects = changesBetween(await editor.parse(before), await editor.parse(text)).filter(
    ({ key, values }) => values.length > 0 && !isOrdinarySetting(key),
  )
  if (suspects.length > MAX_KEYS) throw new Error('It has too many settings.')
  return suspects
}
