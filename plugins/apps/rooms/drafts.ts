import { createStore, type StoreApi } from 'zustand'
import type { UiState } from '#sdk/ui'

/** It has the id of its message, so sending it twice says it once. */
export interface Draft {
  text: string
  messageId: string
}

const EMPTY: Draft = { text: '', messageId: '' }
const keyOf = (roomId: string): string => `room-draft:${roomId}`

/** What is being written to each room. It outlives the tab, and the app. */
export class Drafts {
  private readonly drafts = new Map<string, StoreApi<Draft>>()
  private roomIds: string[] = []

  constructor(private readonly memory: UiState) {}

  /** Usable at once. What was saved arrives a moment later, in front of anything typed meanwhile. */
  of(roomId: string): StoreApi<Draft> {
    let draft = this.drafts.get(roomId)
    if (!draft) {
      draft = createStore(() => EMPTY)
      this.drafts.set(roomId, draft)
      this.follow(keyOf(roomId), draft)
    }
    return draft
  }

  write(roomId: string, text: string): void {
    this.of(roomId).setState({ text, messageId: crypto.randomUUID() })
  }

  /** Forgets the drafts of the rooms that have gone since the last call. */
  keepOnly(roomIds: string[]): void {
    for (const id of this.roomIds) if (!roomIds.includes(id)) this.memory.set(keyOf(id), null)
    this.roomIds = roomIds
  }

  private follow(key: string, draft: StoreApi<Draft>): void {
    this.memory.follow<Draft>(key, (saved = EMPTY, first) => {
      if (first) draft.subscribe((now) => this.memory.set(key, now.text ? now : null))
      draft.setState((now) => (first && now.text ? { ...now, text: saved.text + now.text } : saved))
    })
  }
}
