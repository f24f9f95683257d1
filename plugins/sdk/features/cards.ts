import type { Agent } from '../agent.ts'
import type { Awaitable, Json, JsonObject } from '../messages.ts'
import type { Disposer } from '../registry.ts'
import type { Session } from '../session.ts'

export interface CardContent {
  title: string
  /** Either the page itself, or the `kind` whose plugin has it. */
  html?: string
  kind?: string
  data?: Json
  /** The files and folders of the workspace that its page may load, by the relative paths that the agent named. */
  files?: string[]
}

/** A card, as the log has it. */
export interface Card extends CardContent {
  id: string
  /** The seq of each event that gave it a page, oldest first. */
  versions: number[]
  /** The seq of its latest `card/update`. */
  updated?: number
  /** The seq of the latest update that named its files, which reloads it. */
  filesNamed?: number
  /** What its page saved last. */
  state?: Json
  /** Of the present version. */
  errors: string[]
}

export interface CardRef {
  sessionId: string
  id: string
}

export interface CardFile {
  mediaType: string
  base64: string
}

/** A page that runs with no window around it, so that nothing it sends, saves or calls goes anywhere. */
export interface StandalonePage extends Pick<Card, 'title' | 'data' | 'state'> {
  html: string
  theme: 'light' | 'dark'
  language: 'en' | 'zh'
  /** Its files by path, or `served` if it can request them from its own folder. */
  files: Record<string, CardFile> | 'served'
}

export interface FramePages {
  /** One HTML file. */
  standalone(page: StandalonePage): Promise<string>
}

/** A card that the user has kept, for any session. */
export interface LibraryEntry {
  key: string
  title: string
  savedAt: number
}

/** The kind of a card that is an MCP App. Its `data` has the `input` and `result` of the tool call that it shows. */
export const MCP_APP_KIND = 'mcp-app'

/** A card whose page and rules are a plugin's own. */
export interface CardKind {
  id: string
  /** It is used for many turns, so a new one opens beside the chat, where it does not scroll away. */
  opensBeside?: boolean
  html(card: Card): Awaitable<string>
  /** Answers the page's `card.call`. `attested` says whether the user had just done something in it. */
  call(input: {
    agent: Agent
    card: Card
    name: string
    args: JsonObject
    attested: boolean
  }): Awaitable<Json | undefined>
}

export interface Cards {
  register(kind: CardKind): Disposer
  list(session: Session): Card[]
  /** Returns its id. */
  create(session: Session, content: CardContent): string
  update(session: Session, id: string, changes: Partial<Omit<CardContent, 'kind'>>): void
  /** Wakes the agent with a message that is marked as the card's. Only on the heels of an attested gesture. */
  act(agent: Agent, id: string, text: string, summary?: string): void
}

declare module '../rpc.ts' {
  interface RpcMethods {
    'cards.save'(input: CardRef & { state: Json }): void
    'cards.act'(input: CardRef & { text: string }): void
    'cards.call'(input: CardRef & { name: string; args: JsonObject; attested: boolean }): Json
    'cards.fail'(input: CardRef & { message: string }): void
    /** One of its `files`, or one in them. */
    'cards.file'(input: CardRef & { path: string }): CardFile
    /** One HTML file with all its files, or `only` these. */
    'cards.export'(input: CardRef & Pick<StandalonePage, 'theme' | 'language'> & { only?: string[] }): string
    /** Its scripts have run. */
    'cards.loaded'(input: CardRef): void
    /** Makes the page of one of its `versions` the newest. */
    'cards.restore'(input: CardRef & { seq: number }): void
    /** Puts its page and data into the library. */
    'cards.keep'(input: CardRef): void
    'cards.insert'(input: { sessionId: string; key: string }): void
    'cards.discard'(input: { key: string }): void
    'cards.latest'(input: { sessionId: string }): Pick<Card, 'id' | 'title' | 'versions'> | null
  }
  interface RpcFeeds {
    /** With its page, whoever has it. */
    'cards.get'(input: CardRef): Card & Pick<CardKind, 'opensBeside'> & { html: string }
    'cards.lastUpdated'(input: { sessionId: string }): Pick<Card, 'id' | 'title' | 'versions' | 'updated'> | null
    /** Newest first. */
    'cards.library'(input: Record<string, never>): LibraryEntry[]
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    cards: Cards
    framePages: FramePages
  }
}
