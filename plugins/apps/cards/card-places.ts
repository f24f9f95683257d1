import { createContext, use } from 'react'
import { createStore } from 'zustand'
import type { CardFile, CardRef, Disposer, OutputOf, RpcFeeds } from '#sdk'
import {
  type Box,
  currentLanguage,
  downloadText,
  type Frames,
  type Tab,
  type TabPlace,
  type WindowServices,
} from '#sdk/ui'
import { type Board, BOARD_VIEW, keyOf } from './board.ts'

export const CARD_VIEW = 'card'
/** A card that is older than this when it is first drawn is part of the history. */
const NEW_MS = 30_000
const ROOM_FOR_TWO_PX = 1000

export type ShownCard = OutputOf<RpcFeeds['cards.get']>
export type Where = 'chat' | 'tab' | 'board'
export type Destination = { to: 'chat' } | { to: 'tab'; place: TabPlace } | { to: 'board'; box?: Box }

/** Enough of a card to move it and to find it. `seq` is that of its row in the chat. */
export interface CardHandle extends CardRef {
  title: string
  seq?: number
}

interface CardPlacesState {
  /** These two are by a card's key. */
  reloads: Record<string, number>
  inSight: Record<string, boolean>
  /** The key of a card that is to take the focus once it is drawn. */
  called?: string
  /** The card that the user was last at. */
  used?: CardHandle
  dialog?: { kind: 'library' } | { kind: 'source' | 'versions' | 'export'; card: CardRef }
}

export function tabIdOf(ref: CardRef): string {
  return `card:${keyOf(ref)}`
}

/** Where the window's cards are. A card is in its tab, or else on the board, or else in the chat. */
export class CardPlaces {
  readonly state = createStore<CardPlacesState>(() => ({ reloads: {}, inSight: {} }))
  /** By key, as they were last drawn, so that a row that scrolls back into sight has its height at once. */
  readonly known = new Map<string, ShownCard>()
  private readonly greeted = new Set<string>()
  private readonly loadedFiles = new Map<string, Set<string>>()

  constructor(
    private readonly window: Pick<WindowServices, 'kernel' | 'workbench' | 'actions'>,
    readonly frames: Frames,
    readonly board: Board,
  ) {}

  whereIs(ref: CardRef): Where {
    return this.tabOf(ref) ? 'tab' : this.board.find(ref) ? 'board' : 'chat'
  }

  move(card: CardHandle, destination: Destination): void {
    const { workbench } = this.window
    const { sessionId, id, title } = card
    this.state.setState({ used: card })
    if (destination.to === 'board') {
      this.board.put(card, destination.box)
      this.openBoard()
    } else this.board.remove((pin) => keyOf(pin) === keyOf(card))
    if (destination.to === 'tab')
      workbench.open({ id: tabIdOf(card), view: CARD_VIEW, params: { sessionId, id }, title }, destination.place)
    else workbench.close(tabIdOf(card))
    if (destination.to === 'chat') this.show(card)
    else this.state.setState({ called: keyOf(card) })
  }

  /** Opens a card that has just been made among the documents, once, and leaves the focus where it is. */
  openBeside({ sessionId, id, title }: CardHandle, madeAt: number): void {
    const ref = { sessionId, id }
    if (this.greeted.has(keyOf(ref)) || Date.now() - madeAt > NEW_MS) return
    this.greeted.add(keyOf(ref))
    if (innerWidth >= ROOM_FOR_TWO_PX && this.whereIs(ref) === 'chat')
      this.window.workbench.open({ id: tabIdOf(ref), view: CARD_VIEW, params: ref, title })
  }

  /** Brings it into sight, wherever it is. */
  show(card: CardHandle): void {
    const { workbench, actions } = this.window
    const tab = this.tabOf(card)
    if (tab) workbench.open(tab)
    else if (this.board.find(card)) this.openBoard()
    else {
      // A jump draws the conversation anew, which a row that is there already can do without.
      const drawn = document.querySelector(`[data-card-row="${CSS.escape(keyOf(card))}"]`)
      if (drawn) requestAnimationFrame(() => drawn.scrollIntoView({ block: 'nearest' }))
      else actions.run('chat.open', { sessionId: card.sessionId, seq: card.seq })
      if (!drawn) return
    }
    this.state.setState({ called: keyOf(card) })
  }

  openBoard(): void {
    this.window.workbench.open({ id: BOARD_VIEW, view: BOARD_VIEW })
  }

  reload(ref: CardRef): void {
    this.state.setState(({ reloads }) => ({ reloads: { ...reloads, [keyOf(ref)]: (reloads[keyOf(ref)] ?? 0) + 1 } }))
  }

  loadedFilesOf(ref: CardRef): Set<string> {
    if (!this.loadedFiles.has(keyOf(ref))) this.loadedFiles.set(keyOf(ref), new Set())
    return this.loadedFiles.get(keyOf(ref))!
  }

  async loadFile(ref: CardRef, path: string): Promise<CardFile> {
    const file = await this.window.kernel.call('cards.file', { ...ref, path })
    this.loadedFilesOf(ref).add(path)
    return file
  }

  async export({ sessionId, id, title }: CardHandle, only?: string[]): Promise<void> {
    const theme = document.documentElement.dataset.theme === 'dark' ? 'dark' : 'light'
    const wanted = { sessionId, id, theme, language: currentLanguage(), only } as const
    downloadText(`${title}.html`, await this.window.kernel.call('cards.export', wanted))
  }

  /** What a command means: the card whose tab is in front, the one last used, or the conversation's newest. */
  async current(): Promise<CardHandle | undefined> {
    const { tabs, activeTab, sessionId } = this.window.workbench.state.getState()
    const tab = tabs.find(({ id, view }) => id === activeTab && view === CARD_VIEW)
    if (tab) {
      const ref = tab.params as unknown as CardRef
      return { ...ref, title: tab.title ?? '', seq: this.known.get(keyOf(ref))?.versions[0] }
    }
    const { used, inSight } = this.state.getState()
    if (used && inSight[keyOf(used)]) return used
    if (!sessionId) return undefined
    const latest = await this.window.kernel.call('cards.latest', { sessionId })
    return latest ? { sessionId, id: latest.id, title: latest.title, seq: latest.versions[0] } : undefined
  }

  /** Each folder has its board, and a deleted session takes its cards along. */
  follow(): Disposer {
    const { kernel, workbench } = this.window
    let sessions: string[] = []
    this.board.load(workbench.state.getState().cwd)
    const unsubscribe = workbench.state.subscribe(({ cwd }, before) => cwd !== before.cwd && this.board.load(cwd))
    const unwatch = kernel.watch('sessions.list', {}, (rows) => {
      const now = new Set(rows.map(({ id }) => id))
      const deleted = sessions.filter((id) => !now.has(id))
      sessions = [...now]
      this.board.remove(({ sessionId }) => deleted.includes(sessionId))
      for (const { id, view, params } of workbench.state.getState().tabs)
        if (view === CARD_VIEW && deleted.includes(params?.sessionId as string)) workbench.close(id)
    })
    return () => {
      unsubscribe()
      unwatch()
    }
  }

  private tabOf(ref: CardRef): Tab | undefined {
    return this.window.workbench.state.getState().tabs.find(({ id }) => id === tabIdOf(ref))
  }
}

export const CardPlacesContext = createContext<CardPlaces | undefined>(undefined)

export function useCardPlaces(): CardPlaces {
  return use(CardPlacesContext)!
}
