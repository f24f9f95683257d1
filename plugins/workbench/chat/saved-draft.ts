// Keeps one draft, what is stored of it and other windows' copies alike.
import type { UiState } from '#sdk/ui'
import type { DraftFile } from './attachments.ts'
import { FileContents, type FileRef, type ListedFile, merged, presentIn, refOf, relisted } from './draft-files.ts'
import { type Draft, type DraftState, type Outgoing, putBack } from './draft.ts'
import { t } from './messages.ts'

interface SavedText extends Pick<DraftState, 'text' | 'choices'> {
  /** Drafts that were saved before the files had a list of their own. */
  fileIds?: string[]
}

type SavedOutgoing = Omit<Outgoing, 'files'> & { files: FileRef[] }

/** Settles a message that was on its way when its window closed, and says whether it had arrived. */
export type SettleInterrupted = (message: Pick<Outgoing, 'id' | 'sessionId' | 'opensSession'>) => Promise<boolean>

function heldBy({ files, sending = [] }: DraftState): DraftFile[] {
  return [...files, ...sending.flatMap((message) => message.files)]
}

function without<Ref extends FileRef>(files: readonly Ref[], others: readonly FileRef[]): Ref[] {
  return files.filter(({ id }) => !others.some((other) => other.id === id))
}

export class SavedDraft {
  /** What was saved is in the draft. */
  readonly restored: Promise<void>
  private readonly contents: FileContents
  private list: ListedFile[] = []
  /** While another window's change is put into the draft. */
  private hearing = false
  /** Ends the lock that is held while a message is on its way. */
  private unlock?: () => void

  constructor(
    readonly draft: Draft,
    private readonly key: string,
    private readonly memory: UiState,
    private readonly settle: SettleInterrupted,
    private readonly report: (error: unknown) => void,
  ) {
    this.contents = new FileContents(memory, key)
    this.restored = this.followText().then(() => this.followFiles())
  }

  /** Resolves once the messages that are on their way would outlast the app. */
  async sendingSaved(): Promise<void> {
    await this.restored
    await this.memory.saved(`${this.key}:sending`)
  }

  async forget(): Promise<void> {
    await this.restored
    this.draft.setState({ text: '', files: [], choices: {} }, true)
    this.memory.set(`${this.key}:files`, null)
  }

  private hear(change: Partial<DraftState>): void {
    this.hearing = true
    this.draft.setState(change)
    this.hearing = false
  }

  private followText(): Promise<void> {
    const { draft, key, memory } = this
    const save = ({ text, choices }: DraftState): void =>
      memory.set(key, text || Object.keys(choices).length > 0 ? ({ text, choices } satisfies SavedText) : null)
    return new Promise((resolve) => {
      memory.follow<SavedText>(key, (saved, first) => {
        const { text = '', choices = {}, fileIds = [] } = saved ?? {}
        if (!first) return this.hear({ text, choices })
        draft.setState((now) => ({ text: text + now.text, choices: { ...choices, ...now.choices } }))
        if (fileIds.length > 0)
          memory.set(
            `${key}:files`,
            relisted(
              [],
              fileIds.map((id) => ({ id })),
            ),
          )
        save(draft.getState())
        draft.subscribe((now, before) => {
          if (!this.hearing && (now.text !== before.text || now.choices !== before.choices)) save(now)
        })
        resolve()
      })
    })
  }

  /** One list is taken in at a time, as each may have files to fetch. */
  private followFiles(): Promise<void> {
    let taking = Promise.resolve()
    return new Promise((resolve) => {
      this.memory.follow<ListedFile[]>(`${this.key}:files`, (list = [], first) => {
        taking = taking
          .then(() => (first ? this.restoreFiles(list) : this.takeIn(list)))
          .catch(this.report)
          .then(resolve)
      })
    })
  }

  private async restoreFiles(list: ListedFile[]): Promise<void> {
    const { draft, contents } = this
    // What an open window is still sending was not interrupted.
    await navigator.locks?.request(`${this.key}:sending`, () => {})
    const [sending = [], unread = []] = await Promise.all([
      this.memory.get<SavedOutgoing[]>(`${this.key}:sending`),
      this.memory.get<string[]>(`${this.key}:reading`),
    ])
    const arrived = await Promise.all(sending.map(this.settle))
    const unsent = sending.filter((_, index) => !arrived[index])
    const wanted = [...presentIn(list), ...unsent.flatMap(({ files }) => files)]
    const found = await contents.read(wanted)
    const among = (refs: FileRef[]): DraftFile[] => refs.flatMap(({ id }) => found.find((file) => file.id === id) ?? [])

    draft.setState((now) => ({ files: [...among(presentIn(list)), ...now.files] }))
    for (const message of unsent.toReversed()) putBack(draft, { ...message, files: among(message.files) }, t('unsent'))
    const lost = [...new Set([...without(wanted, found).flatMap(({ name }) => name ?? []), ...unread])].map((name) =>
      t('unsaved', { name }),
    )
    if (lost.length > 0) draft.setState(({ problem }) => ({ problem: [problem ?? [], lost].flat().join('\n') }))

    this.list = list
    const now = draft.getState()
    contents.add(heldBy(now))
    if (sending.length > 0 || now.sending) this.saveSending(now)
    if (wanted.length > 0 || now.files.length > 0) this.saveList(now)
    contents.remove(
      without(
        sending.flatMap(({ files }) => files),
        heldBy(now),
      ),
    )
    if (unread.length > 0 || now.reading?.length) this.saveReading(now)
    draft.subscribe((next, before) => {
      this.saveFiles(next, before)
      if (next.reading !== before.reading) this.saveReading(next)
    })
  }

  private async takeIn(theirs: ListedFile[]): Promise<void> {
    const fetched = await this.contents.read(presentIn(theirs))
    const before = this.draft.getState()
    const known = [...before.files, ...fetched]
    this.list = merged(theirs, this.list)
    const present = presentIn(this.list)
    this.hear({ files: present.flatMap(({ id }) => known.find((file) => file.id === id) ?? []) })
    this.contents.release(without(known, heldBy(this.draft.getState())))
    // They wrote it before they knew of a change that was made here.
    if (String(present.map(({ id }) => id)) !== String(presentIn(theirs).map(({ id }) => id)))
      this.memory.set(`${this.key}:files`, this.list)
  }

  /** Nothing names a file that is not stored. */
  private saveFiles(now: DraftState, before: DraftState): void {
    if (this.hearing || (now.files === before.files && now.sending === before.sending)) return
    this.contents.add(heldBy(now))
    if (now.sending !== before.sending) this.saveSending(now)
    if (now.files.length + before.files.length > 0 && now.files !== before.files) this.saveList(now)
    this.contents.remove(without(heldBy(before), heldBy(now)))
  }

  private saveList({ files }: DraftState): void {
    this.list = relisted(this.list, files)
    this.memory.set(`${this.key}:files`, this.list)
  }

  private saveReading({ reading = [] }: DraftState): void {
    this.memory.set(`${this.key}:reading`, reading.length > 0 ? reading.map(({ name }) => name) : null)
  }

  private saveSending({ sending = [] }: DraftState): void {
    const saved = sending.map((message): SavedOutgoing => ({ ...message, files: message.files.map(refOf) }))
    const key = `${this.key}:sending`
    const { unlock } = this
    if (saved.length > 0 && !unlock) {
      const sent = new Promise<void>((resolve) => (this.unlock = resolve))
      void navigator.locks?.request(key, { mode: 'shared' }, () => sent)
    }
    this.memory.set(key, saved.length > 0 ? saved : null)
    if (saved.length > 0) return
    this.unlock = undefined
    void this.memory.saved(key).then(unlock)
  }
}
