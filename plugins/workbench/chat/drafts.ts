import { createStore, type StoreApi } from 'zustand'
import type { SessionChoices } from '#sdk'
import type { UiState } from '#sdk/ui'
import type { DraftFile } from './attachments.ts'

export interface DraftState {
  text: string
  files: readonly DraftFile[]
  /** What was chosen for a session that does not exist yet. */
  choices: SessionChoices
  /** Why the last thing that the user tried was refused. It is not saved. */
  problem?: string
  /** How many lots of files are still being read, and how many messages with files are on their way. Neither is saved. */
  reading?: number
  uploading?: number
}

export type Draft = StoreApi<DraftState>

/** A session, or the next new session in a folder. */
export interface DraftOwner {
  cwd: string
  sessionId?: string
}

export const EMPTY_DRAFT: DraftState = { text: '', files: [], choices: {} }

export function appendText(draft: Draft, addition: string): void {
  const gap = addition.includes('\n') ? '\n' : ' '
  draft.setState(({ text }) => ({ text: /\S$/.test(text) ? text + gap + addition : text + addition }))
}

/** Each file is saved under a key of its own, so that a keystroke never writes an image again. */
interface SavedDraft extends Pick<DraftState, 'text' | 'choices'> {
  fileIds: string[]
}

/** What is being written in each composer. It outlives the tab, and the app, and every window shows the same. */
export class Drafts {
  private readonly drafts = new Map<string, { draft: Draft; restored: Promise<void> }>()

  constructor(
    private readonly memory: UiState,
    private readonly report: (error: unknown) => void,
  ) {}

  /** Usable at once. What was saved arrives a moment later, in front of anything typed meanwhile. */
  of(owner: DraftOwner): Draft {
    return this.entry(owner).draft
  }

  async forget(owner: DraftOwner): Promise<void> {
    const { draft, restored } = this.entry(owner)
    await restored
    draft.setState(EMPTY_DRAFT, true)
  }

  private entry({ cwd, sessionId }: DraftOwner): { draft: Draft; restored: Promise<void> } {
    const key = `draft:${sessionId ?? cwd}`
    let entry = this.drafts.get(key)
    if (!entry) {
      const draft = createStore(() => EMPTY_DRAFT)
      entry = { draft, restored: this.restore(key, draft) }
      this.drafts.set(key, entry)
    }
    return entry
  }

  /** Resolves once what was saved is in the draft. */
  private restore(key: string, draft: Draft): Promise<void> {
    let newest: SavedDraft | undefined
    let savedFiles: readonly DraftFile[] | undefined
    return new Promise((resolve) => {
      const show = async (saved: SavedDraft | undefined): Promise<void> => {
        newest = saved
        const before = draft.getState()
        const theirs = await this.read(key, saved, before.files)
        const restored = savedFiles !== undefined
        // What came, or was typed here, while their files were being fetched is newer.
        if (saved !== newest || (restored && draft.getState() !== before)) return
        savedFiles = theirs.files
        if (restored) return draft.setState(theirs)
        draft.subscribe((now) => {
          this.save(key, now, savedFiles!)
          savedFiles = now.files
        })
        draft.setState((now) => ({
          text: theirs.text + now.text,
          files: [...theirs.files, ...now.files],
          choices: { ...theirs.choices, ...now.choices },
        }))
        resolve()
      }
      this.memory.follow<SavedDraft>(key, (saved) => void show(saved).catch((error) => (this.report(error), resolve())))
    })
  }

  private async read(key: string, saved: SavedDraft | undefined, known: readonly DraftFile[]): Promise<DraftState> {
    const { text = '', choices = {}, fileIds = [] } = saved ?? {}
    const reading = fileIds.map(
      async (id) => known.find((file) => file.id === id) ?? this.memory.get<DraftFile>(`${key}:${id}`),
    )
    return { text, choices, files: (await Promise.all(reading)).filter((file) => file !== undefined) }
  }

  private save(key: string, { text, files, choices }: DraftState, savedFiles: readonly DraftFile[]): void {
    for (const file of files) if (!savedFiles.includes(file)) this.memory.set(`${key}:${file.id}`, file)
    const empty = !text && files.length === 0 && Object.keys(choices).length === 0
    this.memory.set(key, empty ? null : ({ text, choices, fileIds: files.map(({ id }) => id) } satisfies SavedDraft))
    for (const file of savedFiles) if (!files.includes(file)) this.memory.set(`${key}:${file.id}`, null)
  }
}
