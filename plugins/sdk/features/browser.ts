import type { Agent } from '../agent.ts'
import type { Awaitable } from '../messages.ts'

/** What the browser gets for an address that Bridle serves itself. */
export interface PageFile {
  bytes: Uint8Array
  mediaType: string
  /** More headers of the response, such as a content security policy. */
  headers?: Record<string, string>
}

declare module '@deepseek-ai/cordis' {
  interface Events {
    /**
     * Serial. The agent has opened `card:ID` in the browser, which wants this path of it: '' for the page itself.
     * A listener throws to say why it cannot be had.
     */
    'browser/card-file'(agent: Agent, id: string, path: string): Awaitable<PageFile | undefined>
  }
}
