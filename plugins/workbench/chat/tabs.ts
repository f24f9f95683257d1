import type { Disposer, SessionRow } from '#sdk'
import type { ActionArguments, Tab, Workbench } from '#sdk/ui'

export const CHAT_VIEW = 'chat'

function sessionOf(tab: Tab | undefined): string | undefined {
  return tab?.params?.sessionId as string | undefined
}

/** Which tab shows which conversation. */
export class ChatTabs {
  private lastInFront?: string
  private sessions: readonly SessionRow[] = []

  constructor(private readonly workbench: Workbench) {}

  open({ sessionId, newTab, seq }: ActionArguments['chat.open']): void {
    const showing = this.all().find((tab) => sessionOf(tab) === sessionId)
    const tab = showing ?? (newTab ? undefined : this.front())
    this.show(tab?.id ?? `chat:${crypto.randomUUID()}`, sessionId, seq)
  }

  /** The new conversation has become a session. It stays where it is, unless the user has moved on. */
  adopt(tabId: string, sessionId: string): void {
    if (this.all().some((tab) => tab.id === tabId && !sessionOf(tab))) this.show(tabId, sessionId)
  }

  /** Titles the tabs and closes those of deleted sessions, which it returns. */
  update(sessions: readonly SessionRow[]): SessionRow[] {
    const ids = new Set(sessions.map(({ id }) => id))
    const deleted = this.sessions.filter(({ id }) => !ids.has(id))
    this.sessions = sessions
    for (const tab of this.all()) if (deleted.some(({ id }) => id === sessionOf(tab))) this.workbench.close(tab.id)
    this.retitle()
    return deleted
  }

  /** Keeps the workbench's `sessionId` true, and gives a folder without tabs a new conversation. */
  follow(): Disposer {
    const { state } = this.workbench
    return state.subscribe((_, before) => {
      const { cwd, tabs, activeTab, sessionId } = state.getState()
      if (cwd && tabs.length === 0) return this.open({})
      if (this.all().some(({ id }) => id === activeTab)) this.lastInFront = activeTab
      if (sessionOf(this.front()) !== sessionId) state.setState({ sessionId: sessionOf(this.front()) })
      if (cwd !== before.cwd) this.retitle()
    })
  }

  titleOf(sessionId: string | undefined): string | undefined {
    return this.sessions.find(({ id }) => id === sessionId)?.title
  }

  folderOf(sessionId: string | undefined): string | undefined {
    return this.sessions.find(({ id }) => id === sessionId)?.cwd
  }

  noteInSight(sessionId: string): Disposer {
    const { state } = this.workbench
    state.setState(({ sessionsInSight = [] }) => ({ sessionsInSight: [...sessionsInSight, sessionId] }))
    return () =>
      state.setState(({ sessionsInSight }) => ({ sessionsInSight: sessionsInSight?.filter((id) => id !== sessionId) }))
  }

  private show(id: string, sessionId: string | undefined, seq?: number): void {
    // A second jump to the same row is a jump too.
    const jump = seq && Date.now()
    this.workbench.open({ id, view: CHAT_VIEW, params: { sessionId, seq, jump }, title: this.titleOf(sessionId) })
  }

  private retitle(): void {
    for (const tab of this.all()) {
      const title = this.titleOf(sessionOf(tab))
      if (title) this.workbench.update(tab.id, { title })
    }
  }

  private all(): Tab[] {
    return this.workbench.state.getState().tabs.filter(({ view }) => view === CHAT_VIEW)
  }

  private front(): Tab | undefined {
    return this.all().find(({ id }) => id === this.lastInFront) ?? this.all().at(-1)
  }
}
