import { createStore } from 'zustand'
import type { UiState } from '#sdk/ui'
import { type Draft, type DraftOwner, EMPTY_DRAFT } from './draft.ts'
import { SavedDraft, type SettleInterrupted } from './saved-draft.ts'

/** What is being written in each composer. It outlives the tab, and the app, and every window shows the same. */
export class Drafts {
  private readonly drafts = new Map<string, SavedDraft>()

  constructor(
    private readonly memory: UiState,
    private readonly settle: SettleInterrupted,
    private readonly report: (error: unknown) => void,
  ) {}

  /** Usable at once. What was saved arrives a moment later, in front of anything typed meanwhile. */
  of(owner: DraftOwner): Draft {
    return this.saved(owner).draft
  }

  saved({ cwd, sessionId }: DraftOwner): SavedDraft {
    const key = `draft:${sessionId ?? cwd}`
    let saved = this.drafts.get(key)
    if (!saved) {
      saved = new SavedDraft(
        createStore(() => EMPTY_DRAFT),
        key,
        this.memory,
        this.settle,
        this.report,
      )
      this.drafts.set(key, saved)
    }
    return saved
  }
}
