import type { editor } from 'monaco-editor/editor.js'
import { createStore } from 'zustand'
import { BridleError, codeOf, type Disposer, type FileContent, type FilePlace, messageOf, type TextForm } from '#sdk'
import { createBatch } from '#sdk/shared'
import { createModel, type KernelClient, loadMonaco, type UiState } from '#sdk/ui'
import { createQueue } from '#sdk/shared/promises'
import { backupKey } from './backup-key.ts'
import type { Merge } from './merge.ts'
import { t } from './messages.ts'
import { replaceText } from './replace-text.ts'

const BACKUP_MS = 100

export interface OpenFileState {
  /** Absent until it has been read. */
  disk?: FileContent
  /** Present while there is text to show: the file's, or unsaved text that has outlived it. */
  model?: editor.ITextModel
  dirty: boolean
  /** The file has changed on disk in a way that could not be merged with the unsaved text. */
  conflict: boolean
  /** The lines of that conflict. Absent if it is about the whole file. */
  overlaps?: Merge['overlaps']
  /** A save was refused until the guessed encoding is confirmed. */
  unsure?: boolean
  error?: string
}

/** `base` is the text that the edits started from. */
interface Backup {
  text: string
  base: string
  form?: TextForm
}

/** A file in a tab: its text, kept in step with the disk, and backed up for as long as it is unsaved. */
export class OpenFile {
  readonly state = createStore<OpenFileState>(() => ({ dirty: false, conflict: false }))
  viewState: editor.ICodeEditorViewState | null = null
  /** Settles once the unsaved text of an earlier run, if any, is back. */
  readonly restored: Promise<void>
  private base = ''
  /** The encoding that the user has chosen for it. */
  private encoding?: string
  /** As it was last read, for saving it after it has been deleted. */
  private form?: TextForm
  private closed = false
  private reloading = false
  /** What was typed here has yet to be backed up. */
  private typed = false
  /** Reads and saves take turns, so that a save is never mistaken for someone else's change. */
  private readonly inTurn = createQueue()
  private readonly edits = createBatch<void>(BACKUP_MS, () => this.backUp(this.place))
  /** Loaded once there is something to merge. */
  private merging?: typeof import('./merge.ts')
  private readonly fail = (error: unknown): void => this.state.setState({ error: messageOf(error) })
  private readonly unwatch: Disposer
  private readonly unfollow: Disposer

  constructor(
    readonly place: FilePlace,
    private readonly kernel: KernelClient,
    private readonly memory: UiState,
  ) {
    const { fail } = this
    this.restored = this.inTurn(() => this.restore()).catch(fail)
    this.unfollow = memory.follow<Backup>(backupKey(place), (backup, first) => {
      if (!first) this.inTurn(() => this.mirror(backup)).catch(fail)
    })
    this.unwatch = kernel.watch(
      'files.version',
      place,
      (version) => void this.inTurn(() => this.refresh(version)).catch(fail),
      fail,
    )
  }

  keepView(viewState: OpenFile['viewState']): void {
    this.viewState = viewState
  }

  readonly isReloading = (): boolean => this.reloading

  readonly edit = (text: string): void => {
    const { model } = this.state.getState()
    if (model) replaceText(model, text)
  }

  /** In a conflict it takes `overwrite`. */
  save(overwrite = false): Promise<void> {
    return this.inTurn(async () => {
      const seen = this.state.getState().disk
      await this.refresh()
      const { model, disk, dirty, conflict } = this.state.getState()
      if (!model || !disk || !dirty) return
      if (conflict && !(overwrite && disk.version === seen?.version))
        throw new BridleError('FS_STALE', t('notSaved', { ...this.place }))
      const text = model.getValue()
      const version = await this.kernel
        .call('files.save', {
          ...this.place,
          text,
          version: disk.version,
          encoding: this.encoding,
          form: this.form,
        })
        .catch((error: unknown) => {
          if (codeOf(error) !== 'FS_ENCODING_UNSURE') throw error
          this.state.setState({ unsure: true })
          throw new BridleError('FS_ENCODING_UNSURE', t('unsureEncoding', { ...this.place }))
        })
      this.base = text
      this.state.setState({
        disk: { kind: 'text', text, version, encoding: 'UTF-8', ...this.form },
      })
      this.compare()
    })
  }

  /** Reads it again, and saves it from now on, in this encoding. Without one it is guessed. */
  reopenIn(encoding: string | undefined): Promise<void> {
    this.encoding = encoding
    this.state.setState({ unsure: false })
    this.memory.set(encodingKey(this.place), encoding ?? null)
    return this.inTurn(() => this.refresh())
  }

  /** Gives up the unsaved text. */
  discard(): Promise<void> {
    return this.inTurn(() => this.takeDisk())
  }

  /** Gives up the unsaved text where it is in conflict, and keeps the rest. */
  discardConflicting(): Promise<void> {
    return this.inTurn(async () => {
      const { disk, overlaps } = this.state.getState()
      const merge = overlaps && this.merged()
      await (merge && disk?.kind === 'text' ? this.show(merge.theirs, disk.text) : this.takeDisk())
    })
  }

  /** Unsaved text stays in the backup, under the file's new place if it has `movedTo` one. */
  close(movedTo?: FilePlace): void {
    this.unwatch()
    this.unfollow()
    this.edits.drop()
    const { model, dirty } = this.state.getState()
    if (dirty) this.backUp(movedTo ?? this.place)
    if (movedTo) this.memory.set(backupKey(this.place), null)
    if (movedTo && this.encoding) this.memory.set(encodingKey(movedTo), this.encoding)
    this.closed = true
    this.state.setState({ model: undefined })
    model?.dispose()
  }

  private async restore(): Promise<void> {
    const [backup, encoding] = await Promise.all([
      this.memory.get<Backup>(backupKey(this.place)),
      this.memory.get<string>(encodingKey(this.place)),
    ])
    this.encoding = encoding ?? undefined
    if (!backup) return
    this.form = backup.form
    await this.show(backup.base)
    await this.show(backup.text, backup.base)
  }

  /** Shows what another window has typed in this file, or that it has saved or discarded that. */
  private async mirror(backup: Backup | undefined): Promise<void> {
    const disk = backup ? undefined : await this.kernel.call('files.read', { ...this.place, encoding: this.encoding })
    if (this.closed || this.typed) return
    if (backup) {
      await this.show(backup.text, backup.base)
      // One of the two windows has yet to hear of a change on disk.
      return this.state.getState().conflict ? this.refresh() : undefined
    }
    this.state.setState({ disk })
    await this.takeDisk()
  }

  private async refresh(version?: string | null): Promise<void> {
    if (version !== undefined && version === this.state.getState().disk?.version) return
    const disk = await this.kernel.call('files.read', { ...this.place, encoding: this.encoding })
    if (this.state.getState().dirty && disk.kind === 'text' && disk.text !== this.base)
      this.merging ??= await import('./merge.ts')
    if (disk.kind === 'text') this.form = { encoding: disk.encoding, hasBom: disk.hasBom, hasCrlf: disk.hasCrlf }
    this.state.setState({ disk, error: undefined })
    const { model, dirty } = this.state.getState()
    if (!dirty || (disk.kind === 'text' && disk.text === model?.getValue())) return this.takeDisk()
    const merge = this.merged()
    this.state.setState({ overlaps: merge?.overlaps })
    if (merge) await this.show(merge.mine, merge.base)
    else this.compare()
  }

  private merged(): Merge | undefined {
    const { model, disk } = this.state.getState()
    if (!model || disk?.kind !== 'text' || disk.text === this.base) return undefined
    return this.merging?.mergeTexts(this.base, model.getValue(), disk.text)
  }

  private async takeDisk(): Promise<void> {
    const { disk, model } = this.state.getState()
    if (disk?.kind === 'text') return this.show(disk.text)
    this.state.setState({ model: undefined })
    model?.dispose()
    this.compare()
  }

  private async show(text: string, base = text): Promise<void> {
    let { model } = this.state.getState()
    if (!model) {
      model = createModel(await loadMonaco(), this.place.path, text)
      model.onDidChangeContent((event) => {
        this.typed ||= !this.reloading
        const { conflict, overlaps } = this.state.getState()
        this.compare()
        if (overlaps && !this.reloading && event.changes.some(changesLines))
          this.state.setState({ overlaps: this.merged()?.overlaps })
        // What was in conflict has been undone, so the text on disk is the one to show.
        if (conflict && !this.reloading && !this.state.getState().dirty)
          this.inTurn(() => this.refresh()).catch(this.fail)
      })
      this.state.setState({ model })
    }
    this.base = base
    this.reloading = true
    replaceText(model, text)
    this.reloading = false
    this.compare()
  }

  private compare(): void {
    const { model, disk, dirty: was } = this.state.getState()
    const dirty = model !== undefined && (model.getValueLength() !== this.base.length || model.getValue() !== this.base)
    const conflict = dirty && disk !== undefined && (disk.kind !== 'text' || disk.text !== this.base)
    this.state.setState({ dirty, conflict, ...(!conflict && { overlaps: undefined }) })
    if (dirty) this.edits.push()
    else if (was) this.backUp(this.place)
  }

  private backUp(place: FilePlace): void {
    // A read or a save that ends after the close finds no text, and would take that for nothing unsaved.
    if (this.closed) return
    this.typed = false
    const { model, dirty } = this.state.getState()
    this.memory.set(
      backupKey(place),
      model && dirty ? { text: model.getValue(), base: this.base, form: this.form } : null,
    )
  }
}

/** Whether it moves the lines below it. */
function changesLines({ range, text }: editor.IModelContentChange): boolean {
  return range.startLineNumber !== range.endLineNumber || text.includes('\n')
}

function encodingKey({ cwd, path }: FilePlace): string {
  return `encoding:${JSON.stringify([cwd, path])}`
}
