export interface WebPage {
  /** After any redirects. */
  url: string
  title?: string
  markdown: string
}

export interface WebResult {
  title: string
  url: string
  snippet: string
}

export interface WebRequest {
  signal: AbortSignal
  /** Asked before each connection, redirects included. It throws to refuse. `isPrivate` is judged by the address. */
  permit(this: void, host: string, isPrivate: boolean): Promise<void>
}

export interface Web {
  fetch(url: string, request: WebRequest): Promise<WebPage>
  /** The host that a search would go to, or nothing while no back end is set up. */
  searchHost(): string | undefined
  search(query: string, request: Pick<WebRequest, 'signal'>): Promise<WebResult[]>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    web: Web
  }
}
